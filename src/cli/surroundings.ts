import type { ConnectionView } from '../model/connection.ts'
import type { LayerRecord } from '../model/record.ts'

type Picks = (record: LayerRecord) => boolean

export interface SurroundingsOptions {
  readonly before: number
  readonly after: number
  readonly isMatch: Picks
  /**
   * Which records may be shown around a game packet, and which around any other match. The second set includes the
   * first.
   */
  readonly neighbours: readonly [ofGame: Picks, ofOthers: Picks]
  readonly show: (record: LayerRecord, isMatch: boolean) => void
  /** Called between two groups of records that do not follow each other. */
  readonly separate: () => void
}

/** The context of one connection, for one of the two kinds of match. */
interface Window {
  /** The latest neighbours since the last record that was shown. */
  earlier: LayerRecord[]
  hasSkipped: boolean
  toFollow: number
}

/** Shows each match with the records before and after it in its connection, as grep's -B and -A do with lines. */
export class Surroundings {
  private readonly windows = new WeakMap<ConnectionView, readonly Window[]>()
  /** Undefined until a record has been shown. */
  private lastShown: ConnectionView | null | undefined

  constructor(private readonly options: SurroundingsOptions) {}

  see(record: LayerRecord): void {
    const { before, after, isMatch, neighbours } = this.options
    const connection = record.side?.connection ?? null
    const windows = this.windowsOf(connection)
    const open = windows.filter((_, kind) => neighbours[kind](record))
    if (isMatch(record)) {
      const window = windows[record.type.layer === 'game' ? 0 : 1]
      this.show(window.earlier, connection, windows, window.hasSkipped)
      this.options.show(record, true)
      for (const other of open) other.toFollow--
      window.toFollow = after
    } else if (open.some(({ toFollow }) => toFollow > 0)) {
      this.show([record], connection, windows, false)
      for (const window of open) window.toFollow--
    } else if (connection !== null && open.length > 0) {
      const kept = before > 0 ? record.keep() : record
      for (const window of open) {
        if (window.earlier.push(kept) <= before) continue
        window.earlier.shift()
        window.hasSkipped = true
      }
    }
  }

  private show(
    records: readonly LayerRecord[],
    connection: ConnectionView | null,
    windows: readonly Window[],
    hasSkipped: boolean,
  ): void {
    if (this.lastShown !== undefined && (hasSkipped || this.lastShown !== connection)) this.options.separate()
    this.lastShown = connection
    for (const record of records) this.options.show(record, false)
    for (const window of windows) Object.assign(window, { earlier: [], hasSkipped: false })
  }

  /** A record outside any connection has no neighbours, so its windows are not kept. */
  private windowsOf(connection: ConnectionView | null): readonly Window[] {
    let windows = connection === null ? undefined : this.windows.get(connection)
    if (windows !== undefined) return windows
    windows = this.options.neighbours.map(() => ({ earlier: [], hasSkipped: false, toFollow: 0 }))
    if (connection !== null) this.windows.set(connection, windows)
    return windows
  }
}
