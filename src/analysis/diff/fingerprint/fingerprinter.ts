import { hash } from 'node:crypto'
import { memoised } from '../../../support/memoised.ts'
import type { Scalar } from '../../../model/json.ts'
import { MASKED, type Field, type Fields } from '../../../model/field.ts'
import { significantTag } from '../../../model/nbt-tags.ts'
import { idOf } from '../../../protocols/game/names/ids.ts'
import { entryKey, type Rule } from '../rules/rules.ts'
import { hashText, highOf, join, mix } from './hash.ts'

/** A similarity hash: the fewer fields differ, the closer two sketches are. It pairs a changed packet with its original. */
export interface Sketch {
  /** Eight bytes, each a hash of an eighth of the fields. */
  readonly left: number
  readonly right: number
  /** The sum of its numbers. */
  readonly total: number
}

export interface FoundId {
  /** A hash of its path. */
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
const HEX = /^[0-9a-f]+$/
const REMEMBERED_NAMES = 4096
const FLOAT = new Float64Array(1)
const FLOAT_WORDS = new Int32Array(FLOAT.buffer)

/**
 * Hashes values as JSON has them, so that a capture and its baseline give the same result. The hash is a sum over the
 * leaves, each mixed with its place, and so the order of keys does not count.
 */
export class Fingerprinter {
  /** What the rules have kept out of the hashes so far, in the summary's words. */
  readonly leftOut = new Set<string>()
  /** It has met a masked value that has no digest. */
  hasSeenMask = false
  /** The random ids of this side's Logins, each with what it stands for. Wherever one recurs, that is compared. */
  readonly echoes = new Map<string, string>()
  private high = 0
  private low = 0
  private total = 0
  private ids: FoundId[] = []
  private readonly eighths = new Int32Array(8)
  private readonly hashOfName = memoised(REMEMBERED_NAMES, (name: string) => hashText(name) | 0)

  /** The fingerprint of all that was added since the last call. */
  take(): Fingerprint {
    const { eighths, ids, total } = this
    const content = join(this.high, this.low)
    let left = 0
    let right = 0
    for (let at = 0; at < 4; at++) {
      left = (left << 8) | (eighths[at] & 0xff)
      right = (right << 8) | (eighths[at + 4] & 0xff)
      eighths[at] = eighths[at + 4] = 0
    }
    if (ids.length > 1) ids.sort((first, second) => first.place - second.place)
    this.high = this.low = this.total = 0
    this.ids = []
    return { content, ids, left, right, total }
  }

  /** Adds a row and all that it holds. `place` is a hash of its path. */
  add(fields: Fields, row: number, rule: Rule, place: number): void {
    const declared = fields.field(row)
    const { kind } = declared
    const end = fields.next(row)
    this.addDetails(fields, row, declared, place)
    if (kind === 'group') {
      this.leaf(place, GROUP, 0, 0)
      for (let at = row + 1, index = 0; at < end; at = fields.next(at)) {
        if (fields.field(at).derived) continue
        const name = fields.name(at)
        const child = rule.child(name)
        if (child.leftOutAs !== null) this.leftOut.add(child.leftOutAs)
        else this.add(fields, at, child, mix(place, this.hashOfName(name) + (rule.hasOrderedKeys ? index++ : 0)))
      }
    } else if (kind === 'list') {
      this.leaf(place, LIST, 0, 0)
      for (let at = row + 1, index = 1; at < end; at = fields.next(at), index++) {
        const key = rule.idEntry === null ? undefined : entryKey(fields, at)
        this.add(fields, at, rule.entry(key), mix(place, key === undefined ? index : hashText(JSON.stringify(key)) | 0))
      }
    } else {
      const bytes = kind === 'bytes' ? fields.bytes(row) : null
      if (bytes !== null && bytes.length >= LONG_RUN) this.addBytes(bytes, place)
      else this.addValue(fields.value(row) as Scalar | Scalar[], rule, place)
    }
  }

  /** Flags are a list of their names, as in a baseline. */
  addValue(value: Scalar | Scalar[], rule: Rule, place: number): void {
    if (!Array.isArray(value)) return this.addScalar(value, rule, place)
    this.leaf(place, LIST, 0, 0)
    value.forEach((item, index) => this.addScalar(item, rule, mix(place, index + 1)))
  }

  /** Format 1 has none of these, so they stay out of the sketch, which must still find such a packet's partner. */
  private addDetails(fields: Fields, row: number, declared: Field, place: number): void {
    const tag = significantTag(declared)
    if (tag !== undefined) this.high = (this.high + mix(place, tag)) | 0
    const detail = fields.detail(row)
    if (detail !== '') this.low = (this.low + mix(place, hashText(detail) | 0)) | 0
    this.hasSeenMask ||=
      detail === '' && (declared.kind === 'masked' || (declared.kind === 'text' && isPartlyMasked(fields, row)))
  }

  private addScalar(value: Scalar, rule: Rule, place: number): void {
    if (value === null || typeof value === 'boolean') return this.leaf(place, CONSTANT, value === null ? 2 : +value, 0)
    if (rule.id !== null) {
      const id = idOf(rule.id, value)
      if (id !== null) return this.addId(hashText(id), place)
    }
    if (typeof value === 'number') {
      // Adding 0 turns -0 into 0, as jq does.
      FLOAT[0] = value + 0
      this.total += value
      return this.leaf(place, NUMBER, FLOAT_WORDS[0], FLOAT_WORDS[1])
    }
    if (value.length >= 2 * LONG_RUN && value.length % 2 === 0 && HEX.test(value)) {
      return this.addBytes(Buffer.from(value, 'hex'), place)
    }
    const text = hashText(this.echoes.get(value) ?? value)
    this.leaf(place, TEXT, highOf(text), text | 0)
  }

  private addId(id: number, place: number): void {
    this.ids.push({ place, id })
    this.leaf(place, ID, 0, 0)
  }

  private addBytes(bytes: Buffer, place: number): void {
    const digest = hashText(hash('sha256', bytes, 'base64'))
    this.leaf(place, BYTES, highOf(digest), digest | 0)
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
