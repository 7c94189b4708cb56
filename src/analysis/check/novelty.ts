// Finds what is new in a packet, compared with earlier packets of the same name and direction.
import { ROOT, type Field, type Fields } from '../../model/field.ts'
import { pathOfRow } from '../../rules/fields/field-check.ts'

/** A packet with more rows is a registry. It is sent only once, so there is nothing to compare it with. */
const MOST_ROWS = 2000
/** A field with more values than this is a counter or an id, whose values are always new. */
const MOST_VALUES = 64
/** A number or length is new if it is this many times the largest so far, and above the least notable size. */
const [GROWTH_FACTOR, LEAST_NOTABLE_SIZE] = [4, 16]

export interface Novelty {
  readonly field: string
  /** Completes a sentence whose subject is the field. It quotes no text from the capture. */
  readonly fact: string
}

interface SeenValues {
  readonly values: Set<unknown>
  largest: number
}

/** The values seen so far in the packets of one name. */
export class KnownValues {
  private readonly byField = new Map<Field, SeenValues>()

  /** Learns the packet's values, and returns the first that is new. The first packet has nothing to be compared with. */
  learn(fields: Fields): Novelty | null {
    if (fields.rows > MOST_ROWS) return null
    const isFirst = this.byField.size === 0
    let novelty: Novelty | null = null
    for (let row = ROOT + 1; row < fields.rows; row++) {
      const fact = this.learnRow(fields, row)
      if (fact !== null && !isFirst) novelty ??= { field: pathOfRow(fields, row), fact }
    }
    return novelty
  }

  private learnRow(fields: Fields, row: number): string | null {
    const field = fields.field(row)
    if (field.derived) return null
    const known = this.byField.get(field)
    const seen = known ?? { values: new Set(), largest: 0 }
    if (known === undefined) this.byField.set(field, seen)
    const { kind } = field
    const isChoice = kind === 'enum' || kind === 'bool' || field.idOf === 'item' || field.idOf === 'block'
    const isSized = kind === 'text' || kind === 'bytes'
    let fact: string | null = null
    if (isChoice || (kind === 'text' && /(type|name|id|identifier)$/.test(field.name))) {
      const value = fields.value(row)
      const isNew = !seen.values.has(value) && seen.values.size < MOST_VALUES && String(value).length <= MOST_VALUES
      if (isNew) seen.values.add(value)
      if (isNew) fact = isSized ? 'has a new value' : `is ${String(value)} for the first time`
    }
    if (!isChoice && kind !== 'group' && kind !== 'flags') {
      const size = isSized
        ? fields.end(row) - fields.start(row)
        : kind === 'list'
          ? fields.childCount(row)
          : fields.number(row)
      if (Math.abs(size) > Math.max(GROWTH_FACTOR * seen.largest, LEAST_NOTABLE_SIZE)) {
        fact = `is far ${isSized || kind === 'list' ? 'longer' : 'larger'} than ever before`
      }
      if (Math.abs(size) > seen.largest) seen.largest = Math.abs(size)
    }
    return known === undefined ? 'is there for the first time' : fact
  }
}
