import { memoised } from '../support/memoised.ts'
import type { Value } from './json.ts'

/** How a value is stored on the tape and shown. `long` is any integer of more than 32 bits. */
export type Kind =
  | 'group'
  | 'list'
  | 'integer'
  | 'long'
  | 'float'
  | 'double'
  | 'bool'
  | 'enum'
  | 'flags'
  | 'text'
  | 'bytes'
  | 'null'
  | 'masked'

/** The kind of thing that an id identifies. An entity has a runtime id and a unique id, which are separate. */
export type NamedId = 'block' | 'item' | 'biome' | 'packet' | 'runtime' | 'unique'

interface Flag {
  readonly name: string
  /** The flag is set when all these bits are. */
  readonly mask: bigint
}

/** A field is declared once. The tree, JSON, filters, `-e` and diff all read this declaration. */
export interface Field {
  /** Index into the printer's cache of JSON keys. Copies of a field share it. */
  readonly serial: number
  /** Empty for the items of a list, and for rows that take their name from the capture. */
  readonly name: string
  readonly kind: Kind
  /** The type's name as it is printed: `varint`, `uuid`, `nbt short`. */
  readonly type: string
  readonly labels: ReadonlyMap<number, string>
  readonly flags: readonly Flag[]
  /**
   * The members of a group, or the possible types of a list's items. A member with several types is listed once for
   * each.
   */
  readonly children: readonly Field[]
  /** True if the names and types below this field come from the capture, as in NBT and a token's claims. */
  readonly open: boolean
  /** A `suspect` text is secret if it looks like a credential, and so are the names in a `suspect` group. */
  readonly secrecy: 'public' | 'secret' | 'suspect'
  /** Set on an id. If the id has a known name, the next row holds that name. */
  readonly idOf: NamedId | null
  /** The value was looked up from another field, as an id's name is. diff does not compare it. */
  readonly derived: boolean
}

type FieldOptions = Partial<Omit<Field, 'serial' | 'name' | 'kind'>>

const NO_LABELS: ReadonlyMap<number, string> = new Map()
let declared = 0

export function field(name: string, kind: Kind, options: FieldOptions = {}): Field {
  const { type = kind, labels = NO_LABELS, flags = [], children = [], open = false, secrecy = 'public' } = options
  const { idOf = null, derived = false } = options
  return { serial: declared++, name, kind, type, labels, flags, children, open, secrecy, idOf, derived }
}

export function holdsCredential({ secrecy, children }: Field): boolean {
  return secrecy !== 'public' || children.some(holdsCredential)
}

export function group(name: string, children: readonly Field[]): Field {
  return field(name, 'group', { children })
}

export function list(name: string, item: Field): Field {
  return field(name, 'list', { children: [item] })
}

export function enumeration(name: string, labels: Readonly<Record<number, string>>): Field {
  const entries = Object.entries(labels).map(([value, label]): [number, string] => [Number(value), label])
  return field(name, 'enum', { labels: new Map(entries) })
}

export function flagSet(name: string, masks: Readonly<Record<string, number>>): Field {
  const flags = Object.entries(masks).map(([flag, mask]) => ({ name: flag, mask: BigInt(mask) }))
  return field(name, 'flags', { flags })
}

type Namer = (bits: number | string) => readonly string[]

const REMEMBERED_VALUES = 256

// A packet sets the same few combinations tick after tick, and testing a hundred bigint masks takes microseconds.
const namers = new WeakMap<Field, Namer>()

/** The names of the flags that are set, then `bit_N` for each set bit that has none. */
export function flagNames(field: Field, bits: number | string): readonly string[] {
  return (namers.get(field) ?? newNamer(field))(bits)
}

function newNamer(field: Field): Namer {
  const namer: Namer = memoised(REMEMBERED_VALUES, (bits) => nameBits(field, BigInt(bits)))
  namers.set(field, namer)
  return namer
}

function nameBits(field: Field, bits: bigint): string[] {
  const set = field.flags.filter(({ mask }) => mask !== 0n && (bits & mask) === mask)
  const names = set.map(({ name }) => name)
  let unnamed = set.reduce((rest, { mask }) => rest & ~mask, bits)
  for (let bit = 0; unnamed > 0n; bit++, unnamed >>= 1n) {
    if (unnamed & 1n) names.push(`bit_${bit}`)
  }
  return names
}

/** The root of the tree. */
export const ROOT = 0
/** What a search returns when there is no such row. */
export const ABSENT = -1
/** The value of a credential in a masked view. */
export const MASKED = '[masked]'

/** A record's fields, as a tree. A field is identified by its row: its index in reading order, from ROOT. */
export interface Fields {
  readonly rows: number
  /** The row's declaration. */
  field(row: number): Field
  /** The name of a group's child. In NBT and tokens it comes from the capture. */
  name(row: number): string
  /** The value as JSON has it, including its children. The caller may keep it. */
  value(row: number): Value
  object(group?: number): { [name: string]: Value }
  /** The number behind an integer, float, bool, enum or flags, or a game list's stated count. NaN if a double cannot hold it exactly. */
  number(row: number): number
  /** The bytes of a text or bytes field, without their length prefix. Null if they are masked or not in the record. */
  bytes(row: number): Buffer | null
  /** Extra text that is not part of the value: an NBT root's name, or a masked credential's digest. Otherwise empty. */
  detail(row: number): string
  /** Where the field starts and ends in the bytes that it was read from. */
  start(row: number): number
  end(row: number): number

  /** The first row after this row's subtree: its next sibling, if it has one. */
  next(row: number): number
  children(parent: number): number[]
  childCount(parent: number): number
  /** The child of a group that has this name, or ABSENT. */
  child(name: string, parent?: number): number
  /** The first row with this declaration, from `start` on and at any depth, or ABSENT. */
  find(field: Field, start?: number): number
  /** The first row from `start` on whose number is NaN, or is at least `size` away from 0. ABSENT if there is none. */
  findBeyond(size: number, start: number): number
  /** The number of a group's child, or NaN if there is no such child. */
  numberOf(name: string, parent?: number): number
  /** The value of a group's child as text, or '' if there is no such child. */
  textOf(name: string, parent?: number): string
}

/** The rows at any depth that `isWanted` accepts, in reading order. */
export function rowsWhere(fields: Fields | null, isWanted: (declared: Field, row: number) => boolean): number[] {
  const rows: number[] = []
  for (let row = 0; fields !== null && row < fields.rows; row++) if (isWanted(fields.field(row), row)) rows.push(row)
  return rows
}

/** Visits the outermost rows that `isWanted` accepts. `path` builds a path such as `entries[2].skin` on demand. */
export function eachPath(
  fields: Fields,
  isWanted: (row: number) => boolean,
  visit: (row: number, path: () => string) => void,
  nameOf: (row: number) => string = (row) => fields.name(row),
): void {
  const steps: (string | number)[] = []
  const path = (): string =>
    steps.map((step, at) => (typeof step === 'number' ? `[${step}]` : at ? `.${step}` : step)).join('')
  const search = (parent: number): void => {
    const isList = fields.field(parent).kind === 'list'
    for (let row = parent + 1, index = 0; row < fields.next(parent); row = fields.next(row), index++) {
      const isFound = isWanted(row)
      if (!isFound && fields.next(row) === row + 1) continue
      steps.push(isList ? index : nameOf(row))
      if (isFound) visit(row, path)
      else search(row)
      steps.pop()
    }
  }
  search(ROOT)
}

/** Returns a function that finds the row at a path of `eachPath`, or ABSENT. The function caches the items of lists. */
export function pathFinder(fields: Fields): (path: string) => number {
  const lists = new Map<number, number[]>()
  const step = (row: number, name: string): number => {
    if (!name.endsWith(']')) return fields.child(name, row)
    if (!lists.has(row)) lists.set(row, fields.children(row))
    return lists.get(row)?.[parseInt(name)] ?? ABSENT
  }
  return (path) => path.split(/[.[]/).reduce(step, ROOT)
}

export function isFloat({ kind }: Field): boolean {
  return kind === 'float' || kind === 'double'
}
