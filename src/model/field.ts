import { memoised } from '../support/memoised.ts'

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
  /** What a group may hold, or the forms that a list's items take. A name occurs once for each form it has. */
  readonly children: readonly Field[]
  /** The capture chooses the names and types below this field, as in NBT and a token's claims. */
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
