import { type Field, MASKED, type Fields } from '../../../model/field.ts'
import type { Scalar } from '../../../model/json.ts'
import { significantTag } from '../../../model/nbt-tags.ts'
import { memoised } from '../../../support/memoised.ts'
import type { Meanings } from '../meanings.ts'
import type { FieldRule } from '../rules/field-rule.ts'
import { hashBytes, hashText, highOf, join, mix } from './hash.ts'

/** A similarity hash: the fewer fields differ, the closer two sketches are. It pairs a changed packet with its original. */
export interface Sketch {
  /** Eight hex digits, each a hash of an eighth of the fields. */
  readonly digits: number
  /** The sum of the packet's numbers. */
  readonly total: number
}

export interface FoundId {
  /** A hash of the id's path in the packet. */
  readonly place: number
  readonly id: number
}

export interface Fingerprint extends Sketch {
  /** A hash of all but the ids. */
  readonly content: number
  /** In the order of their places. */
  readonly ids: readonly FoundId[]
}

const [NUMBER, TEXT, BYTES, CONSTANT, ID, GROUP, LIST] = [1, 2, 3, 4, 5, 6, 7]
const LONG_RUN = 32
const REMEMBERED_NAMES = 4096
const FLOAT = new Float64Array(1)
const FLOAT_WORDS = new Int32Array(FLOAT.buffer)

/** Hashes fields under their rules. The hash is a sum over the values, each mixed with its place, so the order of keys does not count. */
export class Fingerprinter {
  /** What the rules have kept out of the hashes so far, in the report's words. */
  readonly leftOut = new Set<string>()
  /** A masked value without a digest has been hashed. */
  hasSeenMask = false
  /** The random ids of this side's Logins, each with a text that is compared wherever the id appears. */
  readonly loginIds = new Map<string, string>()
  private high = 0
  private low = 0
  private total = 0
  private ids: FoundId[] = []
  private readonly eighths = new Int32Array(8)
  private readonly hashOfName = memoised(REMEMBERED_NAMES, hashText)

  /** The fingerprint of all that was added since the last call. */
  take(): Fingerprint {
    const { eighths, ids, total } = this
    const content = join(this.high, this.low)
    let digits = 0
    for (let at = 0; at < 8; at++) {
      digits = (digits << 4) | (eighths[at] & 0xf)
      eighths[at] = 0
    }
    if (ids.length > 1) ids.sort((first, second) => first.place - second.place)
    this.high = this.low = this.total = 0
    this.ids = []
    return { content, ids, digits, total }
  }

  /** Adds a row and all that it holds, apart from the row `except`. `place` is a hash of its path. */
  add(packet: Meanings, row: number, rule: FieldRule, place: number, except?: number): void {
    if (rule.strictness === 'shape') return this.addText(packet.shapeOf(row, rule), place)
    const { fields } = packet
    const declared = fields.field(row)
    const { kind } = declared
    this.addDetails(fields, row, declared, place)
    if (kind === 'group') {
      this.leaf(place, GROUP, 0, 0)
      for (let at = row + 1, end = fields.next(row), index = 0; at < end; at = fields.next(at)) {
        if (fields.field(at).derived || at === except) continue
        const name = fields.name(at)
        const child = rule.child(name)
        if (this.skips(child)) continue
        this.add(
          packet,
          at,
          child,
          mix(place, (this.hashOfName(name) | 0) + (rule.hasOrderedKeys ? index++ : 0)),
          except,
        )
      }
    } else if (kind === 'list') this.addItems(packet, row, rule, place)
    else if (rule.id === null && rule.pointsInto === null && (kind === 'float' || kind === 'integer')) {
      this.addNumber(fields.number(row), place)
    } else {
      const bytes = kind === 'bytes' ? fields.bytes(row) : null
      if (bytes !== null && bytes.length >= LONG_RUN) this.addHash(hashBytes(bytes), BYTES, place)
      else this.addValue(packet.of(row, rule) ?? (fields.value(row) as Scalar | Scalar[]), rule, place)
    }
  }

  addName(name: string, place: number): void {
    this.addHash(this.hashOfName(name), TEXT, place)
  }

  private addText(text: string, place: number): void {
    this.addHash(hashText(text), TEXT, place)
  }

  private skips(rule: FieldRule): boolean {
    if (rule.leftOutAs !== null) this.leftOut.add(rule.leftOutAs)
    return rule.isSkipped
  }

  private addItems(packet: Meanings, list: number, rule: FieldRule, place: number): void {
    const { fields } = packet
    const { table } = rule
    const needsKey = table?.isState || rule.entries.size > 0
    this.leaf(place, LIST, 0, 0)
    for (let item = list + 1, end = fields.next(list), index = 1; item < end; item = fields.next(item)) {
      const key = needsKey ? packet.keyOf(item, rule) : undefined
      const own = rule.entry(key)
      if (this.skips(own)) continue
      if (table === null) this.add(packet, item, own, mix(place, index++))
      else {
        // The entries of a table share one place. Each is hashed by itself, so that its values stay together.
        const { high, low } = this
        this.high = this.low = 0
        this.add(
          packet,
          item,
          own,
          table.isState && key !== undefined ? mix(place, this.hashOfName(key) | 0) : place + 1,
        )
        const entryHigh = mix(this.high, this.low)
        this.low = (low + mix(this.low, ~this.high)) | 0
        this.high = (high + entryHigh) | 0
      }
    }
  }

  /** Adds a row's NBT type and digest. They stay out of the sketch, so that it still matches a record of format 1, which lacks them. */
  private addDetails(fields: Fields, row: number, declared: Field, place: number): void {
    const tag = significantTag(declared)
    if (tag !== undefined) this.high = (this.high + mix(place, tag)) | 0
    const detail = fields.detail(row)
    if (detail !== '') this.low = (this.low + mix(place, hashText(detail) | 0)) | 0
    this.hasSeenMask ||=
      detail === '' && (declared.kind === 'masked' || (declared.kind === 'text' && isPartlyMasked(fields, row)))
  }

  /** An array is the names of the flags that are set. */
  private addValue(value: Scalar | Scalar[], rule: FieldRule, place: number): void {
    if (value === null || typeof value === 'boolean') return this.leaf(place, CONSTANT, value === null ? 2 : +value, 0)
    if (Array.isArray(value)) return this.addText(value.join(), place)
    const id = rule.idFor(value)
    if (id !== null) {
      this.ids.push({ place, id: hashText(id) })
      this.leaf(place, ID, 0, 0)
    } else if (typeof value === 'number') this.addNumber(value, place)
    else this.addText(this.loginIds.get(value) ?? value, place)
  }

  private addNumber(value: number, place: number): void {
    if (!Number.isFinite(value)) return this.addText(String(value), place)
    // Adding 0 turns -0 into 0, as jq does to a baseline.
    FLOAT[0] = value + 0
    this.total += value
    this.leaf(place, NUMBER, FLOAT_WORDS[0], FLOAT_WORDS[1])
  }

  private addHash(digest: number, type: number, place: number): void {
    this.leaf(place, type, highOf(digest), digest | 0)
  }

  private leaf(place: number, type: number, first: number, second: number): void {
    const low = mix(mix(place + type, first), second)
    this.low = (this.low + low) | 0
    this.high = (this.high + mix(mix(second, place), first + type)) | 0
    this.eighths[place & 7] += low
  }
}

/** Masking gives a text a value that is not in the packet's bytes. */
function isPartlyMasked(fields: Fields, row: number): boolean {
  return fields.number(row) < 0 && String(fields.value(row)).includes(MASKED)
}
