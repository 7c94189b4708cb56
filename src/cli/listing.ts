import type { Filter } from '../filter/filter.ts'
import { DEFAULT_LAYERS } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { ListerFactory } from '../api/parallel/worker.ts'
import { createPalette } from '../output/palette.ts'
import type { Printer } from '../output/printer.ts'
import { LinePrinter } from '../output/text/line-printer.ts'
import { TIME_FORMATS } from '../output/text/time-column.ts'
import { kindOf } from '../protocols/registry.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { Trouble } from '../support/trouble.ts'
import { filterFrom } from '../api/filter.ts'
import { oneOf, single } from './flags.ts'
import {
  createPrinter,
  createSelection,
  hasSearch,
  namedLayers,
  type Outlet,
  type RecordFlags,
} from './record-output.ts'
import { Surroundings } from './surroundings.ts'

export const TIME_FLAG = {
  t: single({
    describe: 'Time: r relative, d delta, dd since the line above, e epoch, a clock, ad with date, u or ud in UTC',
  }),
} as const

export const LISTING_FLAGS = {
  g: { type: 'boolean', describe: 'Only game packets, with runs folded and gaps marked' },
  A: single({ describe: 'Also this many packets after each match, in its connection' }),
  B: single({ describe: 'Also this many before it' }),
  C: single({ describe: 'Also this many on both sides' }),
  ...TIME_FLAG,
} as const

export interface ListFlags extends RecordFlags, Partial<Record<'t' | 'A' | 'B' | 'C', string | undefined>> {}

/** Which records a list shows, and how. The constructor throws Trouble for bad flags. */
export class Listing {
  readonly filter: Filter | null
  readonly isSelected: (record: LayerRecord) => boolean
  readonly printer: Printer
  /** The printer, if its text depends on the terminal's width or on neighbouring lines. Otherwise null. */
  readonly lines: LinePrinter | null
  /** Whether each record can be printed by itself, as a second thread does. */
  readonly isStateless: boolean
  /** Complete each record at once, for input that may pause. */
  isEager = false
  private readonly marksGaps: boolean
  private readonly surroundings: Surroundings | null

  constructor(flags: ListFlags, options: DissectorOptions, outlet: Outlet) {
    const around = packetCount('-C', flags.C ?? '0')
    const [before, after] = (['B', 'A'] as const).map((key) => packetCount(`-${key}`, flags[key] ?? String(around)))
    const hasGroups = before + after > 0
    if (hasGroups && !hasSearch(flags))
      throw new Trouble('-A, -B and -C go around a match: add -Y FILTER or --grep TEXT')
    this.filter = filterFrom(flags.filter, options, true)
    this.isSelected = createSelection(flags, this.filter, outlet)
    this.printer = createPrinter(flags, options, outlet, oneOf('-t', flags.t ?? 'r', TIME_FORMATS), hasGroups)
    this.lines = this.printer instanceof LinePrinter ? this.printer : null
    const needsPrevious = this.filter?.isStateful || flags.e?.some((name) => name.includes('time_delta_displayed'))
    this.isStateless = this.lines === null && !hasGroups && !needsPrevious
    this.marksGaps = this.lines !== null && flags.g === true && !hasGroups
    this.surroundings = hasGroups ? this.surroundingsFor(flags, before, after) : null
  }

  /** Takes every record, and prints those that belong in the list. */
  see(record: LayerRecord): void {
    if (this.surroundings !== null) this.surroundings.see(record)
    else if (this.isSelected(record) || (this.marksGaps && hidesPackets(record))) this.show(record)
  }

  private show(record: LayerRecord): void {
    this.printer.lead(record)
    this.printer.body(record)
    if (this.isEager) this.printer.finishRecord?.()
  }

  private surroundingsFor(flags: ListFlags, before: number, after: number): Surroundings {
    const named = flags.g ? null : namedLayers(flags)
    const ofGame = (record: LayerRecord): boolean =>
      named?.includes(record.type.layer) ?? (record.type.layer === 'game' || hidesPackets(record))
    return new Surroundings({
      before,
      after,
      isMatch: this.isSelected,
      neighbours: [
        ofGame,
        (record) => (flags.g ? ofGame(record) : (named ?? DEFAULT_LAYERS).includes(record.type.layer)),
      ],
      show: (record, isMatch) => {
        // A match is never folded in with its neighbours.
        if (isMatch) this.lines?.end()
        this.show(record)
        if (isMatch) this.lines?.end()
      },
      separate: () => this.lines?.separate(),
    })
  }
}

/** What the second thread needs in order to print the records below the game as this thread would. */
export interface WorkerListSetup {
  readonly flags: ListFlags
  readonly hasColor: boolean
}

export const createWorkerLister: ListerFactory = (setup, options, blocks) => {
  const { flags, hasColor } = setup as WorkerListSetup
  const outlet = { out: blocks.out, palette: () => createPalette(hasColor), say: () => {} }
  const { isSelected, printer } = new Listing(flags, options, outlet)
  return (record) => {
    if (isSelected(record)) blocks.printed(record, () => printer.body(record))
  }
}

/** Whether this lower-layer record marks a place where game packets are missing or undecrypted. */
export function hidesPackets(record: LayerRecord): boolean {
  return record.type.layer !== 'game' && record.problems().some((problem) => kindOf(problem)?.hidesPackets)
}

function packetCount(flag: string, text: string): number {
  if (!/^\d+$/.test(text)) throw new Trouble(`${flag} takes a number of packets; not "${text}"`)
  return Number(text)
}
