import { count } from '../../../support/text.ts'
import { NOISE } from '../../../protocols/game/summary/noise.ts'
import type { JsonRecord } from '../../../model/json.ts'
import type { Change, Difference, DiffOutcome, DiffStream, EqualPacket, Observer } from '../difference.ts'
import { differenceLines, equalLine, SKIPPED, type ReportLine } from './lines.ts'

const DIFFERENCES_SHOWN = 50
const PACKET_TYPES_SHOWN = 20
const CHANGES: readonly Change[] = ['changed', 'removed', 'added', 'moved']
export const TALLY_HEAD = ['Packet', 'Changed', 'Removed', 'Added', 'Moved']

export interface Section {
  readonly stream: DiffStream
  /** The differences that are shown, each between its equal neighbours. */
  readonly lines: ReportLine[]
  differences: number
}

/** What a report for people needs: the first differences, and counts of all. */
export class Summary implements Observer {
  readonly shown = DIFFERENCES_SHOWN
  readonly showsPackets = true
  readonly sections: Section[] = []
  private differences = 0
  private equals = 0
  private noise = 0
  /** The differences that are not shown: all so far, and those before the last that is shown. */
  private hidden = 0
  private hiddenBefore = 0
  /** For each packet name, a count for each of CHANGES. */
  private readonly tallies = new Map<string, number[]>()
  private lastEqual: EqualPacket | null = null
  private equalRun = 0
  private wantsContext = false

  stream(stream: DiffStream): void {
    this.sections.push({ stream, lines: [], differences: 0 })
    this.lastEqual = null
    this.wantsContext = false
  }

  equal(packet: EqualPacket): void {
    this.equals++
    this.equalRun++
    if (this.wantsContext) this.section.lines.push(equalLine(packet))
    else this.lastEqual = packet
    this.wantsContext = false
  }

  difference(difference: Difference, isShown: boolean, packet?: JsonRecord['fields']): void {
    const { section, lastEqual } = this
    const tally = this.tallies.get(difference.name) ?? CHANGES.map(() => 0)
    this.tallies.set(difference.name, tally)
    tally[CHANGES.indexOf(difference.change)]++
    section.differences++
    this.differences++
    // A difference in a place or a shape has no position among the packets, and so no neighbours.
    const isInSequence = difference.place === undefined && difference.counts === undefined
    if (isInSequence && NOISE.has(difference.name)) this.noise++
    this.wantsContext = isShown
    if (!isShown) return void this.hidden++
    if (section.lines.length > 0 && (this.equalRun > 2 || this.hidden > this.hiddenBefore)) section.lines.push(SKIPPED)
    if (lastEqual !== null && isInSequence) section.lines.push(equalLine(lastEqual))
    section.lines.push(...differenceLines(difference, packet))
    this.lastEqual = null
    this.equalRun = 0
    this.hiddenBefore = this.hidden
  }

  get hasDifferences(): boolean {
    return this.differences > 0
  }

  /** The rows under TALLY_HEAD, the most differences first. */
  rows(): [string, ...number[]][] {
    const tallies = [...this.tallies].sort(([, first], [, second]) => sum(second) - sum(first))
    const rest = tallies.splice(PACKET_TYPES_SHOWN)
    const others = CHANGES.map((_, column) => sum(rest.map(([, tally]) => tally[column])))
    if (rest.length > 0) tallies.push([count(rest.length, 'other type'), others])
    return tallies.map(([name, tally]) => [name, ...tally])
  }

  verdict({ gaps, coverage }: DiffOutcome): string {
    const differences = count(this.differences, 'difference')
    if (gaps.length > 0)
      return `Not everything could be compared${this.hasDifferences ? `; ${differences} so far` : ''}.`
    if (!this.hasDifferences)
      return `No differences in ${count(Math.ceil((coverage.exact + coverage.shape) / 2), 'game packet')}.`
    return `${differences}, and ${count(this.equals, 'equal game packet')}.`
  }

  /** Sentences on what is not shown, and on how to get less. */
  advice(): string[] {
    const advice: string[] = []
    const { hidden } = this
    if (hidden > 0) advice.push(`Not shown: ${count(hidden, 'more difference')}. -T ndjson lists them all.`)
    const { noise } = this
    if (noise > 1 && noise > this.differences / 2) {
      advice.push(
        `${noise} differences are in packets that depend on timing. --learn finds the rules for those from runs that should be equal.`,
      )
    }
    return advice
  }

  private get section(): Section {
    return this.sections[this.sections.length - 1]
  }
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((all, number) => all + number, 0)
}
