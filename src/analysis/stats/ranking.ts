// `stats --by NAME`: packets and bytes for each value of a name that filters know.
import { compileColumn } from '../../filter/column.ts'
import { mentionsIn } from '../../filter/ids.ts'
import type { Vocabulary } from '../../filter/vocabulary.ts'
import type { Direction, Value } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { LIMITS } from '../../support/limits.ts'
import { cut } from '../../support/text.ts'
/** A longer text or group is ranked by its start. */
const LONGEST_VALUE = 256
export const DIRECTIONS = [
  ['s2c', 'server → client'],
  ['c2s', 'client → server'],
  [null, 'of no known direction'],
] as const

export interface RankedValue {
  readonly direction: Direction | null
  readonly value: Value
  /** For an entity: the player's name or the entity's type. */
  readonly name?: string | undefined
  count: number
  bytes: number
}

export interface RankingReport {
  readonly name: string
  /** What was counted. Records below the game are counted only if no game packet has the name. */
  readonly unit: 'packets' | 'records'
  /**
   * The server's values come first, each direction sorted by count. Sorted by bytes, one skin would outrank all play.
   */
  readonly values: readonly RankedValue[]
  /** How often a value was not counted, because the list was full. */
  readonly unlisted: number
}

export class Ranking {
  readonly caveats: readonly string[]
  private readonly valuesOf: (record: LayerRecord) => readonly Pick<RankedValue, 'value' | 'name'>[]
  private readonly values = new Map<string, RankedValue>()
  private unit: RankingReport['unit'] = 'records'
  private unlisted = 0

  /** Throws Trouble for a name that filters do not know. */
  constructor(
    private readonly name: string,
    vocabulary: Vocabulary,
  ) {
    const { values, caveats } = compileColumn(name, vocabulary)
    this.caveats = caveats
    // A filter gives both ids of an entity, which would rank it twice.
    this.valuesOf =
      name.trim() === 'entity'
        ? (record) => mentionsIn(record).map(({ ids, name }) => ({ value: ids[0] ?? null, name }))
        : (record) => values(record).map((value) => ({ value: shortened(value) }))
  }

  /** A record counts once for each distinct value that it has. */
  add(record: LayerRecord): void {
    const isGame = record.type.layer === 'game'
    if (!isGame && this.unit === 'packets') return
    const found = this.valuesOf(record)
    if (found.length === 0) return
    if (isGame && this.unit === 'records') {
      this.unit = 'packets'
      this.values.clear()
      this.unlisted = 0
    }
    const direction = record.side?.direction ?? null
    const distinct = new Map(found.map((one) => [`${direction} ${one.value} ${one.name}`, one]))
    for (const [key, { value, name }] of distinct) {
      let ranked = this.values.get(key)
      if (ranked === undefined && this.values.size >= LIMITS.rankedValues) {
        this.unlisted++
        continue
      }
      if (ranked === undefined) this.values.set(key, (ranked = { direction, value, name, count: 0, bytes: 0 }))
      ranked.count++
      ranked.bytes += record.length
    }
  }

  report(): RankingReport {
    const ranked = [...this.values.values()].sort((a, b) => b.count - a.count || b.bytes - a.bytes)
    const values = DIRECTIONS.flatMap(([wanted]) => ranked.filter(({ direction }) => direction === wanted))
    return { name: this.name, unit: this.unit, values, unlisted: this.unlisted }
  }
}

function shortened(value: Value): Value {
  if (typeof value === 'string') return cut(value, LONGEST_VALUE)
  return typeof value === 'object' && value !== null ? cut(JSON.stringify(value), LONGEST_VALUE) : value
}
