import type { WorkBudget } from '../../../support/work-budget.ts'
import { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import { COMPUTED, Tape } from '../../../model/tape.ts'
import type { Layout } from '../layout/layout.ts'
import type { PacketDefinition, Release } from '../layout/releases.ts'
import { memoised } from '../../../support/memoised.ts'

/** Decodes a packet without making a record, to learn whether a layout fits it. */
export class Trial {
  private ownCursor: Cursor | undefined
  /** Why the last reading stopped before its last field. */
  private failure: string | null = null

  constructor(private readonly values: WorkBudget | null) {}

  /** Made on first use, since most runs never need a trial and the library's `decode` is a run of one packet. */
  private get cursor(): Cursor {
    return (this.ownCursor ??= new Cursor(new Tape()))
  }

  /** The fields of the last reading, if it reached its last field. Bytes may be left after them. */
  get completeFields(): Tape | null {
    return this.failure === null ? this.cursor.tape : null
  }

  /** Whether the layout, or its alternative, uses the body's bytes exactly. */
  fits(layout: Layout, bytes: Buffer, start: number): boolean {
    return this.read(this.choose(layout, bytes, start), bytes, start)
  }

  /** The releases whose packet of this id fits. Each distinct layout is tried once. */
  fitting(releases: readonly Release[], id: number, bytes: Buffer, start: number): Release[] {
    const fits = memoised(Infinity, (packet: PacketDefinition) => this.fits(packet.layout(), bytes, start))
    return releases.filter(({ packets }) => packets[id] !== undefined && fits(packets[id]))
  }

  /** The layout, or its alternative where only that fits. */
  choose(layout: Layout, bytes: Buffer, start: number): Layout {
    const { alternative } = layout
    return alternative && !this.read(layout, bytes, start) && this.read(alternative, bytes, start)
      ? alternative
      : layout
  }

  /** Whether two readings of the same bytes would print the same. */
  agreesWith(other: Trial): boolean {
    const [ours, theirs] = [this.cursor.tape, other.cursor.tape]
    if (this.failure !== other.failure || this.cursor.offset !== other.cursor.offset || ours.rows !== theirs.rows)
      return false
    for (let row = 1; row < ours.rows; row++) if (!isSameRow(ours, theirs, row)) return false
    return true
  }

  private read(layout: Layout, bytes: Buffer, start: number): boolean {
    const { cursor } = this
    cursor.reset(bytes)
    cursor.offset = start
    this.failure = null
    try {
      layout.read(cursor, null)
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      this.failure = `${fault.name} ${fault.message}`
      cursor.offset = fault.offset
    }
    cursor.tape.closeAll(cursor.offset)
    this.values?.spend(cursor.tape.rows)
    return this.failure === null && cursor.left === 0
  }
}

function isSameRow(ours: Tape, theirs: Tape, row: number): boolean {
  const { name, kind, labels } = ours.fields[row]
  const other = theirs.fields[row]
  const value = ours.values[row]
  if (name !== other.name || kind !== other.kind || !Object.is(value, theirs.values[row])) return false
  if (ours.nexts[row] !== theirs.nexts[row] || ours.ends[row] !== theirs.ends[row]) return false
  if (kind === 'enum') return labels.get(value) === other.labels.get(value)
  const isOutsideRow = kind === 'flags' || Number.isNaN(value) || value === COMPUTED
  return !isOutsideRow || String(ours.value(row)) === String(theirs.value(row))
}
