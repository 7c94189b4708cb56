import { hash } from 'node:crypto'
import { fitsBlanked } from '../../credentials/blanked-values.ts'
import { withoutPasswords } from '../../credentials/masked-bytes.ts'
import { digestIfUnread } from '../../records/json-record.ts'
import { credentialDigest } from '../../credentials/masked-fields.ts'
import { tagOf } from '../../model/nbt-tags.ts'
import type { LayerRecord } from '../../model/record.ts'
import type { Scalar, Value } from '../../model/json.ts'
import { ABSENT, MASKED, ROOT, type Fields } from '../../model/field.ts'
import { changeCost, NO_PARTNER } from './align/stretch.ts'
import { pairEqual, type Candidates } from './align/any-order.ts'
import { alignInOrder } from './align/in-order.ts'
import type { Both, FieldChange, PartChange, Which } from './difference.ts'
import { blockChanges, payloadAt, type Payload } from './chunk-changes.ts'
import type { IdMap } from './id-map.ts'
import type { Transcript } from './transcript.ts'
import { combine, hashText } from './fingerprint/hash.ts'
import { idOf } from '../../protocols/game/names/ids.ts'
import { itemName, nameBeside, placeText } from './naming.ts'
import { entryKey, Rule } from './rules/rules.ts'

interface Leniency {
  readonly idMap: IdMap
  readonly tolerance: number
  readonly isStrict: boolean
  /** A field may be a number in one game version, and a long, which is a string, in another. */
  readonly isAcrossVersions: boolean
  /** With --reveal, a baseline may have a mask where the other side has the credential. */
  readonly isRevealed: boolean
}

/** A field's path, and the same with the names of a list's items. */
interface FieldPlace {
  readonly path: string
  readonly label: string
}

const TOP: FieldPlace = { path: '', label: '' }
const NO_RULE = new Rule()
const PARTS_LISTED = 100

/** Finds the fields in which two packets differ. */
export class FieldComparer {
  private changes: FieldChange[] = []
  private records: Both<LayerRecord> | null = null
  private unknownPaths: readonly string[] = []
  /** A record is of format 1, which has no NBT types or digests, and which masked empty credentials too. */
  private isOldFormat = false

  constructor(
    private readonly sides: Both<Transcript>,
    private readonly leniency: Leniency,
  ) {}

  /** Whether packets whose content hashes differ are sure to differ. */
  get isExact(): boolean {
    const { tolerance, isAcrossVersions, isRevealed } = this.leniency
    const lacksValues = Object.values(this.sides).some((side) => side.isOldFormat || side.hasBlanks)
    return tolerance === 0 && !isAcrossVersions && !isRevealed && !lacksValues
  }

  compare(a: LayerRecord, b: LayerRecord, rule: Rule): FieldChange[] {
    const [first, second] = [a, b].map((record) => ({ ...record.header, sha256: digestIfUnread(record) ?? undefined }))
    // An older release may have stored only the digest of a packet that this release reads whole.
    const digestOf = (record: LayerRecord): string => digestIfUnread(record) ?? hash('sha256', withoutPasswords(record))
    if ((first.sha256 ?? second.sha256) !== undefined && digestOf(a) === digestOf(b)) return []
    this.unknownPaths = [a, b].flatMap(({ notes }) => notes?.format1?.unknownPaths ?? [])
    this.isOldFormat = this.sides.a.isOldFormat || this.sides.b.isOldFormat
    this.changes = []
    this.records = { a, b }
    const [fieldsA, fieldsB] = [a.fields(), b.fields()]
    if (fieldsA !== null && fieldsB !== null) this.groups({ a: fieldsA, b: fieldsB }, ROOT, ROOT, rule, TOP)
    for (const key of ['sender', 'target', 'sha256'] as const) {
      if (first[key] !== second[key]) this.note(below(TOP, key), first[key], second[key])
    }
    return this.changes
  }

  /** `a` and `b` are rows, of which one may be ABSENT. */
  private rows(fields: Both<Fields>, a: number, b: number, rule: Rule, at: FieldPlace): void {
    if (this.unknownPaths.length > 0 && this.unknownPaths.includes(at.path.replace(/\[\d+\]/g, ''))) return
    if (a !== ABSENT && b !== ABSENT) {
      this.nbtDetails(fields, a, b, at)
      const { kind } = fields.a.field(a)
      if (kind === 'list' && fields.b.field(b).kind === kind) return this.lists(fields, a, b, rule, at)
      if (kind === 'group' && fields.b.field(b).kind === kind) return this.groups(fields, a, b, rule, at)
      if (kind === 'flags' && fields.b.field(b).kind === kind) return this.flags(fields, a, b, at)
    }
    const [first, second] = [a === ABSENT ? undefined : fields.a.value(a), b === ABSENT ? undefined : fields.b.value(b)]
    if (!isScalar(first) || !isScalar(second)) return this.note(at, first, second)
    if (first === second && haveOtherPasswords(fields, a, b)) return this.note(at, first, second, true)
    if (this.areEqual(first, second, rule)) return
    if (!this.isBlankOf('a', fields.a, a, second) && !this.isBlankOf('b', fields.b, b, first))
      this.note(at, first, second)
  }

  /** Whether one side has asterisks where the other has `other`. */
  private isBlankOf(which: Which, fields: Fields, row: number, other: Scalar): boolean {
    const isBlanked = this.records?.[which].notes?.isBlanked
    return isBlanked === true && fields.field(row).kind === 'text' && fitsBlanked(fields.value(row), other)
  }

  private nbtDetails(fields: Both<Fields>, a: number, b: number, at: FieldPlace): void {
    if (this.isOldFormat) return
    const [first, second] = [fields.a.field(a), fields.b.field(b)]
    if (tagOf(first) !== undefined && tagOf(second) !== undefined && first.type !== second.type) {
      this.note(below(at, ' (NBT type)'), first.type.replace('nbt ', ''), second.type.replace('nbt ', ''))
    }
    if ([first, second].some(({ kind }) => kind === 'masked' || kind === 'text')) return
    const [rootA, rootB] = [fields.a.detail(a), fields.b.detail(b)]
    if (rootA !== rootB) this.note(below(at, ' (NBT root name)'), rootA, rootB)
  }

  private groups(fields: Both<Fields>, a: number, b: number, rule: Rule, at: FieldPlace): void {
    const { changes } = this
    const [first, second] = [comparedChildren(fields.a, a, rule), comparedChildren(fields.b, b, rule)]
    for (const name of new Set([...first.keys(), ...second.keys()])) {
      const rows = { a: first.get(name) ?? ABSENT, b: second.get(name) ?? ABSENT }
      const place = below(at, at.path === '' ? name : `.${name}`)
      const before = changes.length
      if (haveOtherDigests(fields, rows, { a, b }))
        this.note(place, fields.a.value(rows.a), fields.b.value(rows.b), true)
      else this.rows(fields, rows.a, rows.b, rule.child(name), place)
      if (changes[before]?.path !== place.path) continue
      const explained = this.explain(fields, { a, b }, rows, name)
      if (explained === null) changes.pop()
      else changes[before] = { ...changes[before], ...explained }
    }
    if (!rule.hasOrderedKeys) return
    const orderA = [...first.keys()].filter((name) => second.has(name))
    const orderB = [...second.keys()].filter((name) => first.has(name))
    if (orderA.some((name, index) => name !== orderB[index])) this.note(below(at, ' (order of keys)'), orderA, orderB)
  }

  /** What the two values of a changed field mean. Null if they are payloads that mean the same. */
  private explain(
    fields: Both<Fields>,
    groups: Both<number>,
    rows: Both<number>,
    name: string,
  ): Partial<FieldChange> | null {
    const { records } = this
    const isBytes = (which: Which): boolean =>
      rows[which] !== ABSENT && fields[which].field(rows[which]).kind === 'bytes'
    const a = records && isBytes('a') && isBytes('b') ? payloadAt(records.a, groups.a, rows.a) : null
    const b = records && a && payloadAt(records.b, groups.b, rows.b)
    if (a && b) return this.payloads({ a, b })
    const [a_name, b_name] = [nameBeside(fields.a, groups.a, name), nameBeside(fields.b, groups.b, name)]
    return { ...(a_name && { a_name }), ...(b_name && { b_name }) }
  }

  /** Servers write block entities and their tags in the order of a hash map, so only --strict compares that order. */
  private payloads({ a, b }: Both<Payload>): Partial<FieldChange> | null {
    const parts: PartChange[] = []
    let count = 0
    const add = (change: () => PartChange): void => void (count++ < PARTS_LISTED && parts.push(change()))
    blockChanges({ a, b }, add)
    const inner = new FieldComparer(this.sides, this.leniency)
    const [first, second] = [byPosition(a.blockEntities), byPosition(b.blockEntities)]
    const entities = { a: a.blockEntities, b: b.blockEntities }
    for (const key of new Set([...first.keys(), ...second.keys()])) {
      inner.rows(
        entities,
        first.get(key) ?? ABSENT,
        second.get(key) ?? ABSENT,
        NO_RULE,
        below(TOP, `block entity ${key}`),
      )
    }
    for (const { path, label = path, ...values } of inner.changes) add(() => ({ label, ...values }))
    if (count > 0) return { parts, part_count: count }
    return !this.leniency.isStrict && a.terrain.equals(b.terrain) ? null : {}
  }

  /** Flags differ as the lists of their names do. */
  private flags(fields: Both<Fields>, a: number, b: number, at: FieldPlace): void {
    const [first, second] = [fields.a.value(a), fields.b.value(b)] as string[][]
    const note = (index: number, ...names: [Value | undefined, Value | undefined]): void =>
      this.note(below(at, `[${index}]`), ...names)
    if (first.length === 1 && second.length === 1 && first[0] !== second[0]) return note(0, first[0], second[0])
    first.forEach((name, index) => second.includes(name) || note(index, name, undefined))
    second.forEach((name, index) => first.includes(name) || note(index, undefined, name))
  }

  /** A path has an item's index in A, or in B if it was added. */
  private lists(fields: Both<Fields>, a: number, b: number, rule: Rule, at: FieldPlace): void {
    const items = { a: fields.a.children(a), b: fields.b.children(b) }
    const partners = rule.idEntry === null ? this.alignItems(fields, items, rule) : matchEntries(fields, items)
    const paired = new Set(partners)
    const place = (which: Which, index: number): FieldPlace =>
      below(at, `[${index}]`, `[${itemName(fields[which], items[which][index]) ?? index}]`)
    items.a.forEach((item, index) => {
      const other = partners[index] === NO_PARTNER ? ABSENT : items.b[partners[index]]
      this.rows(fields, item, other, rule.entry(entryKey(fields.a, item)), place('a', index))
    })
    items.b.forEach((item, index) => paired.has(index) || this.rows(fields, ABSENT, item, rule, place('b', index)))
  }

  private alignItems(fields: Both<Fields>, items: Both<number[]>, rule: Rule): Int32Array | number[] {
    const { idMap, tolerance } = this.leniency
    if (items.a.length === 1 && items.b.length === 1) return [0]
    const [first, second] = (['a', 'b'] as const).map((which) =>
      items[which].map((item) => {
        const { fingerprinter } = this.sides[which]
        fingerprinter.add(fields[which], item, rule, 0)
        const { content, ids, left, right, total } = fingerprinter.take()
        const idHash = idMap.hash(which, ids)
        return { key: combine(content, idHash), idHash, left, right, total }
      }),
    )
    const keys = { a: new Float64Array(first.map(({ key }) => key)), b: new Float64Array(second.map(({ key }) => key)) }
    return alignInOrder(keys, (atA, atB) => {
      if (keys.a[atA] === keys.b[atB]) return 0
      return changeCost(first[atA], second[atB], first[atA].idHash === second[atB].idHash, tolerance)
    })
  }

  private areEqual(a: Scalar, b: Scalar, rule: Rule): boolean {
    const { idMap, tolerance, isAcrossVersions, isRevealed } = this.leniency
    if (a === null || b === null || typeof a === 'boolean' || typeof b === 'boolean') return a === b
    if (rule.id !== null) {
      const [first, second] = [idOf(rule.id, a), idOf(rule.id, b)]
      if (first !== null && second !== null) return idMap.areSame(hashText(first), hashText(second))
    }
    if (a === b) return true
    if (a === MASKED || b === MASKED) return a === '' || b === '' ? this.isOldFormat : isRevealed
    if (typeof a === 'string' && typeof b === 'string') {
      return (this.sides.a.fingerprinter.echoes.get(a) ?? a) === (this.sides.b.fingerprinter.echoes.get(b) ?? b)
    }
    if (typeof a === 'string' || typeof b === 'string') return isAcrossVersions && String(a) === String(b)
    const areFloats = rule.isFloat || !Number.isInteger(a) || !Number.isInteger(b)
    // The margin is for the subtraction's own error: 65.63 - 65.62 is a little over 0.01.
    return areFloats && Math.abs(a - b) <= tolerance * (1 + 1e-6)
  }

  private note({ path, label }: FieldPlace, a: Value | undefined, b: Value | undefined, masked?: true): void {
    const values = { ...(a !== undefined && { a }), ...(b !== undefined && { b }) }
    this.changes.push({ path, ...values, ...(label !== path && { label }), ...(masked && { masked }) })
  }
}

function below({ path, label }: FieldPlace, step: string, named: string = step): FieldPlace {
  return { path: path + step, label: label + named }
}

/** The rows of a payload's block entities. A second one in the same place gets its index too. */
function byPosition(entities: Fields): Map<string, number> {
  const rows = new Map<string, number>()
  entities.children(ROOT + 1).forEach((row, index) => {
    const place = placeText(entities, row)
    rows.set(place === undefined || rows.has(place) ? `${place ?? ''}#${index}` : place, row)
  })
  return rows
}

function isScalar(value: Value | undefined): value is Scalar {
  return value === null || (value !== undefined && typeof value !== 'object')
}

/** A text with a masked password has a digest of it, unless a written file has blanked the password. */
function haveOtherPasswords(fields: Both<Fields>, a: number, b: number): boolean {
  const [first, second] = [fields.a.detail(a), fields.b.detail(b)]
  return fields.a.field(a).kind === 'text' && first !== '' && second !== '' && first !== second
}

/** Whether two credentials are known to differ, although one or both are masked. */
function haveOtherDigests(fields: Both<Fields>, rows: Both<number>, parents: Both<number>): boolean {
  if (rows.a === ABSENT || rows.b === ABSENT) return false
  const isMasked = (which: Which): boolean => fields[which].field(rows[which]).kind === 'masked'
  if (!isMasked('a') && !isMasked('b')) return false
  const [first, second] = (['a', 'b'] as const).map((which) =>
    isMasked(which) ? fields[which].detail(rows[which]) : credentialDigest(fields[which], rows[which], parents[which]),
  )
  return first !== '' && second !== '' && first !== second
}

function comparedChildren(fields: Fields, group: number, rule: Rule): Map<string, number> {
  const children = fields.children(group).map((row): [string, number] => [fields.name(row), row])
  return new Map(children.filter(([name, row]) => !fields.field(row).derived && rule.child(name).leftOutAs === null))
}

/** Entries of entity metadata belong together if they have the same key. */
function matchEntries(fields: Both<Fields>, items: Both<number[]>): number[] {
  const byKey = (which: Which): Candidates => ({
    items: [...items[which].keys()],
    valueOf: (index) => hashText(String(entryKey(fields[which], items[which][index]))),
  })
  const partners = items.a.map(() => NO_PARTNER)
  pairEqual(byKey('a'), byKey('b'), (first, second) => (partners[first] = second))
  return partners
}
