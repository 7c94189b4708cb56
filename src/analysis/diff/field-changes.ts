import { digestIfUnread } from '../../model/json-record.ts'
import { credentialDigest } from '../../model/masking.ts'
import { tagOf } from '../../model/nbt-tags.ts'
import type { DissectedRecord } from '../../model/record.ts'
import type { Scalar, Value } from '../../model/json.ts'
import { ABSENT, MASKED, ROOT, type Fields } from '../../model/fields.ts'
import { changeCost } from './align/change-cost.ts'
import { alignInOrder } from './align/in-order.ts'
import { NO_PARTNER } from './align/stretch.ts'
import type { Both, Which } from './both.ts'
import type { FieldChange } from './difference.ts'
import type { IdMap } from './id-map.ts'
import type { Fingerprinter } from './fingerprint/fingerprinter.ts'
import { combine, hashText } from './fingerprint/hash.ts'
import { idOf } from '../../protocols/game/ids.ts'
import { entryKey, type Rule } from './rules/rules.ts'

interface Leniency {
  readonly idMap: IdMap
  readonly tolerance: number
  /** A field may be a number in one game version, and a long, which is a string, in another. */
  readonly isAcrossVersions: boolean
  /** With --reveal, a baseline may have a mask where the other side has the credential. */
  readonly isRevealed: boolean
  /** A side is of format 1, which has no NBT types or digests, and which masked empty credentials too. */
  readonly isOldFormat: boolean
}

/** Finds the fields in which two packets differ. */
export class FieldComparer {
  private changes: FieldChange[] = []
  private unknownPaths: readonly string[] = []

  constructor(
    private readonly fingerprinters: Both<Fingerprinter>,
    private readonly leniency: Leniency,
  ) {}

  /** Whether packets whose content hashes differ are sure to differ. */
  get isExact(): boolean {
    const { tolerance, isAcrossVersions, isRevealed, isOldFormat } = this.leniency
    return tolerance === 0 && !isAcrossVersions && !isRevealed && !isOldFormat
  }

  compare(a: DissectedRecord, b: DissectedRecord, rule: Rule): FieldChange[] {
    const [first, second] = [a, b].map((record) => ({ ...record.header, sha256: digestIfUnread(record) ?? undefined }))
    const [bytesA, bytesB] = [first.sha256 ?? a.stored?.wholeSha256, second.sha256 ?? b.stored?.wholeSha256]
    if ((first.sha256 ?? second.sha256) !== undefined && bytesA === bytesB) return []
    this.unknownPaths = [a, b].flatMap(({ stored }) => stored?.unknownPaths ?? [])
    this.changes = []
    const [fieldsA, fieldsB] = [a.fields(), b.fields()]
    if (fieldsA !== null && fieldsB !== null) this.groups({ a: fieldsA, b: fieldsB }, ROOT, ROOT, rule, '')
    // Bytes that fitted format 1's wrong layout may not fit today's. That alone is no difference.
    const wasReadWhole = ({ stored }: DissectedRecord): boolean => stored?.unknownPaths !== undefined && !stored.sha256
    if (a.length === b.length && [a, b].some(wasReadWhole)) first.sha256 = second.sha256
    for (const key of ['sender', 'target', 'sha256'] as const) {
      if (first[key] !== second[key]) this.note(key, first[key], second[key])
    }
    return this.changes
  }

  /** `a` and `b` are rows, of which one may be ABSENT. */
  private rows(fields: Both<Fields>, a: number, b: number, rule: Rule, path: string): void {
    if (this.unknownPaths.length > 0 && this.unknownPaths.includes(path.replace(/\[\d+\]/g, ''))) return
    if (a !== ABSENT && b !== ABSENT) this.nbtDetails(fields, a, b, path)
    const kind =
      a !== ABSENT && b !== ABSENT && fields.a.field(a).kind === fields.b.field(b).kind && fields.a.field(a).kind
    if (kind === 'list') return this.lists(fields, a, b, rule, path)
    if (kind === 'group') return this.groups(fields, a, b, rule, path)
    const [first, second] = [a === ABSENT ? undefined : fields.a.value(a), b === ABSENT ? undefined : fields.b.value(b)]
    if (!isScalar(first) || !isScalar(second) || !this.areEqual(first, second, rule)) this.note(path, first, second)
  }

  private nbtDetails(fields: Both<Fields>, a: number, b: number, path: string): void {
    const [first, second] = [fields.a.field(a), fields.b.field(b)]
    const areTags = tagOf(first) !== undefined && tagOf(second) !== undefined
    if (areTags && first.type !== second.type)
      this.note(`${path} (NBT type)`, first.type.slice(4), second.type.slice(4))
    if (first.kind === 'masked' || second.kind === 'masked' || this.leniency.isOldFormat) return
    if (fields.a.detail(a) !== fields.b.detail(b))
      this.note(`${path} (NBT root name)`, fields.a.detail(a), fields.b.detail(b))
  }

  private groups(fields: Both<Fields>, a: number, b: number, rule: Rule, path: string): void {
    const [first, second] = [comparedChildren(fields.a, a, rule), comparedChildren(fields.b, b, rule)]
    const prefix = path === '' ? '' : `${path}.`
    for (const name of new Set([...first.keys(), ...second.keys()])) {
      const rows = { a: first.get(name) ?? ABSENT, b: second.get(name) ?? ABSENT }
      if (haveOtherDigests(fields, rows, { a, b }))
        this.note(prefix + name, fields.a.value(rows.a), fields.b.value(rows.b))
      else this.rows(fields, rows.a, rows.b, rule.child(name), prefix + name)
    }
    if (!rule.hasOrderedKeys) return
    const orderA = [...first.keys()].filter((name) => second.has(name))
    const orderB = [...second.keys()].filter((name) => first.has(name))
    if (orderA.some((name, at) => name !== orderB[at])) this.note(`${path} (order of keys)`, orderA, orderB)
  }

  /** A path has an item's index in A, or in B if it was added. */
  private lists(fields: Both<Fields>, a: number, b: number, rule: Rule, path: string): void {
    const items = { a: fields.a.children(a), b: fields.b.children(b) }
    const partners = rule.idEntry === null ? this.alignItems(fields, items, rule) : matchEntries(fields, items)
    const paired = new Set(partners)
    items.a.forEach((item, index) => {
      const other = partners[index] === NO_PARTNER ? ABSENT : items.b[partners[index]]
      this.rows(fields, item, other, rule.entry(entryKey(fields.a, item)), `${path}[${index}]`)
    })
    items.b.forEach((item, index) => paired.has(index) || this.rows(fields, ABSENT, item, rule, `${path}[${index}]`))
  }

  private alignItems(fields: Both<Fields>, items: Both<number[]>, rule: Rule): Int32Array | number[] {
    const { fingerprinters } = this
    const { idMap, tolerance } = this.leniency
    if (items.a.length === 1 && items.b.length === 1) return [0]
    const [first, second] = (['a', 'b'] as const).map((which) =>
      items[which].map((item) => {
        fingerprinters[which].add(fields[which], item, rule, 0)
        const { content, ids, left, right, total } = fingerprinters[which].take()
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
    const { idMap, tolerance, isAcrossVersions, isRevealed, isOldFormat } = this.leniency
    if (a === null || b === null || typeof a === 'boolean' || typeof b === 'boolean') return a === b
    if (rule.id !== null) {
      const [first, second] = [idOf(rule.id, a), idOf(rule.id, b)]
      if (first !== null && second !== null) return idMap.areSame(hashText(first), hashText(second))
    }
    if (a === b) return true
    if (a === MASKED || b === MASKED) return a === '' || b === '' ? isOldFormat : isRevealed
    if (typeof a === 'string' && typeof b === 'string') {
      return (this.fingerprinters.a.echoes.get(a) ?? a) === (this.fingerprinters.b.echoes.get(b) ?? b)
    }
    if (typeof a === 'string' || typeof b === 'string') return isAcrossVersions && String(a) === String(b)
    const areFloats = rule.isFloat || !Number.isInteger(a) || !Number.isInteger(b)
    // The margin is for the subtraction's own error: 65.63 - 65.62 is a little over 0.01.
    return areFloats && Math.abs(a - b) <= tolerance * (1 + 1e-6)
  }

  private note(path: string, a: Value | undefined, b: Value | undefined): void {
    this.changes.push(a === undefined ? { path, b: b ?? null } : b === undefined ? { path, a } : { path, a, b })
  }
}

function isScalar(value: Value | undefined): value is Scalar {
  return value === null || (value !== undefined && typeof value !== 'object')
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
  const waiting = new Map<Value | undefined, number[]>()
  for (let index = items.b.length - 1; index >= 0; index--) {
    const key = entryKey(fields.b, items.b[index])
    const indexes = waiting.get(key) ?? []
    waiting.set(key, indexes)
    indexes.push(index)
  }
  return items.a.map((entry) => waiting.get(entryKey(fields.a, entry))?.pop() ?? NO_PARTNER)
}
