import { hash } from 'node:crypto'
import { fitsBlanked } from '../../credentials/blanked-values.ts'
import { withoutPasswords } from '../../credentials/masked-bytes.ts'
import { digestIfUnread } from '../../records/json-record.ts'
import { credentialDigest } from '../../credentials/masked-fields.ts'
import { tagOf } from '../../model/nbt-tags.ts'
import type { LayerRecord } from '../../model/record.ts'
import type { Scalar, Value } from '../../model/json.ts'
import { ABSENT, MASKED, ROOT, type Fields } from '../../model/field.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { blockChanges, NO_UPDATES, payloadAt, type KnownUpdates, type Payload } from './chunk-changes.ts'
import { both, type Both, type FieldChange, type PartChange, type Which } from './difference.ts'
import { hashText } from './fingerprint/hash.ts'
import type { IdMap } from './id-map.ts'
import { pairItems } from './list-pairs.ts'
import { Meanings } from './meanings.ts'
import { nameBeside, placeText } from './naming.ts'
import { FieldRule } from './rules/field-rule.ts'
import type { Transcript } from './transcript.ts'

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
const PARTS_LISTED = 100

/** Finds the fields in which two packets differ. */
export class FieldComparer {
  private changes: FieldChange[] = []
  private records: Both<LayerRecord> | null = null
  /** Whether a written file has asterisks in place of ids or passwords in what is being compared. */
  private isBlanked = both(() => false)
  /** The two packets that are being compared. */
  private packets!: Both<Meanings>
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

  get isAcrossVersions(): boolean {
    return this.leniency.isAcrossVersions
  }

  get idMap(): IdMap {
    return this.leniency.idMap
  }

  /** `packets` are the indexes of the records. */
  compare({ a, b }: Both<LayerRecord>, packets: Both<number>, rule: FieldRule): FieldChange[] {
    const [first, second] = [a, b].map((record) => ({ ...record.header, sha256: digestIfUnread(record) ?? undefined }))
    // An older release may have stored only the digest of a packet that this release reads whole.
    const digestOf = (record: LayerRecord): string => digestIfUnread(record) ?? hash('sha256', withoutPasswords(record))
    if ((first.sha256 ?? second.sha256) !== undefined && digestOf(a) === digestOf(b)) return []
    this.unknownPaths = [a, b].flatMap(({ notes }) => notes?.format1?.unknownPaths ?? [])
    this.isOldFormat = this.sides.a.isOldFormat || this.sides.b.isOldFormat
    this.changes = []
    this.records = { a, b }
    this.isBlanked = { a: isBlanked(a), b: isBlanked(b) }
    const [fieldsA, fieldsB] = [a.fields(), b.fields()]
    if (fieldsA !== null && fieldsB !== null) {
      this.packets = { a: this.sides.a.meaningsOf(fieldsA, packets.a), b: this.sides.b.meaningsOf(fieldsB, packets.b) }
      this.groups({ a: fieldsA, b: fieldsB }, ROOT, ROOT, rule, TOP)
    }
    for (const key of ['sender', 'target', 'sha256'] as const) {
      if (first[key] !== second[key]) this.note(below(TOP, key), first[key], second[key])
    }
    return this.changes
  }

  /** Compares two groups that are part of their packets. */
  compareGroups(fields: Both<Fields>, rows: Both<number>, rule: FieldRule): FieldChange[] {
    const inner = this.within(fields)
    inner.groups(fields, rows.a, rows.b, rule, TOP)
    return inner.changes
  }

  private within(fields: Both<Fields>): FieldComparer {
    const inner = new FieldComparer(this.sides, this.leniency)
    inner.packets = both((which) => new Meanings(fields[which]))
    return inner
  }

  /** `a` and `b` are rows, of which one may be ABSENT. */
  private rows(fields: Both<Fields>, a: number, b: number, rule: FieldRule, at: FieldPlace): void {
    if (this.unknownPaths.length > 0 && this.unknownPaths.includes(at.path.replace(/\[\d+\]/g, ''))) return
    const { packets } = this
    const isShaped = rule.strictness === 'shape' && a !== ABSENT && b !== ABSENT
    if (isShaped && packets.a.shapeOf(a, rule) === packets.b.shapeOf(b, rule)) return
    if (a !== ABSENT && b !== ABSENT && !isShaped) {
      this.nbtDetails(fields, a, b, at)
      const { kind } = fields.a.field(a)
      if (kind === 'list' && fields.b.field(b).kind === kind) return this.lists(fields, a, b, rule, at)
      if (kind === 'group' && fields.b.field(b).kind === kind) return this.groups(fields, a, b, rule, at)
      if (kind === 'flags' && fields.b.field(b).kind === kind) return this.flags(fields, a, b, at)
    }
    const [first, second] = [a === ABSENT ? undefined : fields.a.value(a), b === ABSENT ? undefined : fields.b.value(b)]
    const [a_name, b_name] = [
      a === ABSENT ? undefined : packets.a.of(a, rule),
      b === ABSENT ? undefined : packets.b.of(b, rule),
    ]
    if (a_name !== undefined || b_name !== undefined) {
      return a_name === b_name
        ? undefined
        : this.note(at, first, second, { ...(a_name && { a_name }), ...(b_name && { b_name }) })
    }
    if (!isScalar(first) || !isScalar(second)) return this.note(at, first, second)
    if (first === second && haveOtherPasswords(fields, a, b)) return this.note(at, first, second, { masked: true })
    if (this.areEqual(first, second, rule)) return
    if (!this.isBlankOf('a', fields.a, a, second) && !this.isBlankOf('b', fields.b, b, first))
      this.note(at, first, second)
  }

  /** Whether one side has asterisks where the other has `other`. */
  private isBlankOf(which: Which, fields: Fields, row: number, other: Scalar): boolean {
    return this.isBlanked[which] && fields.field(row).kind === 'text' && fitsBlanked(fields.value(row), other)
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

  private groups(fields: Both<Fields>, a: number, b: number, rule: FieldRule, at: FieldPlace): void {
    const { changes } = this
    const [first, second] = [comparedChildren(fields.a, a, rule), comparedChildren(fields.b, b, rule)]
    for (const name of new Set([...first.keys(), ...second.keys()])) {
      const rows = { a: first.get(name) ?? ABSENT, b: second.get(name) ?? ABSENT }
      const place = below(at, at.path === '' ? name : `.${name}`)
      const before = changes.length
      if (haveOtherDigests(fields, rows, { a, b }))
        this.note(place, fields.a.value(rows.a), fields.b.value(rows.b), { masked: true })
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
    if (a && b) return this.comparePayloads({ a, b }, records, NO_UPDATES)
    const [a_name, b_name] = [nameBeside(fields.a, groups.a, name), nameBeside(fields.b, groups.b, name)]
    return { ...(a_name && { a_name }), ...(b_name && { b_name }) }
  }

  /**
   * Servers write block entities and their tags in the order of a hash map, so only --strict compares that order.
   * `carriers` are the packets that hold the block entities.
   */
  comparePayloads(
    { a, b }: Both<Payload>,
    carriers: Both<LayerRecord>,
    updates: KnownUpdates,
  ): Partial<FieldChange> | null {
    const parts: PartChange[] = []
    let count = 0
    const add = (change: () => PartChange): void => void (count++ < PARTS_LISTED && parts.push(change()))
    blockChanges({ a, b }, updates, add)
    const [first, second] = [byPosition(a.blockEntities), byPosition(b.blockEntities)]
    const entities = { a: a.blockEntities, b: b.blockEntities }
    const inner = this.within(entities)
    inner.isBlanked = both((which) => isBlanked(carriers[which]))
    for (const key of new Set([...first.keys(), ...second.keys()])) {
      const place = below(TOP, `block entity ${key}`)
      if (!updates.hasSet(key))
        inner.rows(entities, first.get(key) ?? ABSENT, second.get(key) ?? ABSENT, FieldRule.PLAIN, place)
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
  private lists(fields: Both<Fields>, a: number, b: number, rule: FieldRule, at: FieldPlace): void {
    const { packets, sides } = this
    const rows = { a: fields.a.children(a), b: fields.b.children(b) }
    const keyOf = (which: Which, item: number): string | undefined => packets[which].keyOf(item, rule)
    const lists = both((which) => {
      const isCompared = (item: number): boolean => rule.entries.size === 0 || !rule.entry(keyOf(which, item)).isSkipped
      return {
        packet: packets[which],
        fingerprinter: sides[which].fingerprinter,
        items: rows[which].filter(isCompared),
      }
    })
    const pairs = pairItems(lists, rule, this.idMap, this.leniency.tolerance)
    const compare = (which: Which, item: number, first: number, second: number, only?: string): void => {
      const index = firstWhere(rows[which].length, (other) => rows[which][other] >= item)
      const key = keyOf(which, item)
      const [own, place] = [rule.entry(key), below(at, `[${index}]`, `[${key ?? index}]`)]
      if (only === undefined) this.rows(fields, first, second, own, place)
      else if (!own.child(only).isSkipped) this.rows(fields, first, second, own.child(only), below(place, `.${only}`))
    }
    lists.a.items.forEach((item, index) => {
      const pair = pairs[index]
      if (pair?.is === 'equal') return
      const other = pair === undefined ? ABSENT : lists.b.items[pair.partner]
      // Thousands of recipes may have been renamed, so where the key is a field of the entry, nothing else is read.
      const key = pair?.is === 'renamed' ? fields.a.name(packets.a.keyRowOf(item, rule)) : ''
      const keyRows = [fields.a.child(key, item), fields.b.child(key, other)]
      if (keyRows.includes(ABSENT)) compare('a', item, item, other)
      else compare('a', item, keyRows[0], keyRows[1], key)
    })
    const paired = new Set(pairs.map((pair) => pair?.partner))
    lists.b.items.forEach((item, index) => paired.has(index) || compare('b', item, ABSENT, item))
  }

  private areEqual(a: Scalar, b: Scalar, rule: FieldRule): boolean {
    const { idMap, tolerance, isAcrossVersions, isRevealed } = this.leniency
    if (a === null || b === null || typeof a === 'boolean' || typeof b === 'boolean') return a === b
    if (rule.id !== null) {
      const [first, second] = [rule.idFor(a), rule.idFor(b)]
      if (first !== null && second !== null) return idMap.areSame(hashText(first), hashText(second))
    }
    if (a === b) return true
    if (a === MASKED || b === MASKED) return a === '' || b === '' ? this.isOldFormat : isRevealed
    if (typeof a === 'string' && typeof b === 'string') {
      return (this.sides.a.fingerprinter.loginIds.get(a) ?? a) === (this.sides.b.fingerprinter.loginIds.get(b) ?? b)
    }
    if (typeof a === 'string' || typeof b === 'string') return isAcrossVersions && String(a) === String(b)
    const areFloats = rule.isFloat || !Number.isInteger(a) || !Number.isInteger(b)
    // The margin is for the subtraction's own error: 65.63 - 65.62 is a little over 0.01.
    return areFloats && Math.abs(a - b) <= tolerance * (1 + 1e-6)
  }

  private note(
    { path, label }: FieldPlace,
    a: Value | undefined,
    b: Value | undefined,
    more?: Partial<FieldChange>,
  ): void {
    const values = { ...(a !== undefined && { a }), ...(b !== undefined && { b }) }
    this.changes.push({ path, ...values, ...(label !== path && { label }), ...more })
  }
}

function isBlanked({ notes }: LayerRecord): boolean {
  return notes?.isBlanked === true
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

function comparedChildren(fields: Fields, group: number, rule: FieldRule): Map<string, number> {
  const children = fields.children(group).map((row): [string, number] => [fields.name(row), row])
  return new Map(children.filter(([name, row]) => !fields.field(row).derived && !rule.child(name).isSkipped))
}
