import type { Filter } from '../../filter/filter.ts'
import { SHORTEST_RUN } from '../../output/text/folded-runs.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { CONCERN, type Records } from './records.ts'

/** Consecutive records of the list that `-g` would fold into one line. */
export interface ListedRun {
  /** The indexes of its first and last record. */
  readonly first: number
  last: number
  count: number
  bytes: number
  /** The user has opened it. */
  isOpen: boolean
}

/** The records in the list. They are found a few at a time, so that a key never waits for a filter. */
export class Selection {
  /** Indexes of records, ascending. */
  readonly listed: number[] = []
  /** The same, but a folded run has only its first record here. */
  rows: number[] = []
  /** By the index of the first record. */
  readonly folded = new Map<number, ListedRun>()
  private scanned = 0
  /** Records that were jumped to before the scan reached them. */
  private readonly jumpTargets = new Set<number>()
  /** The run at the end of the list, which may still grow. */
  private growing: ListedRun | null = null

  /** Without `showsLower`, a record below the game is listed only if it has a warning or an error. */
  constructor(
    private readonly records: Records,
    readonly filter: Filter | null,
    readonly showsLower: boolean,
    private readonly foldsRuns: boolean,
  ) {}

  get isComplete(): boolean {
    return this.scanned === this.records.archive.size
  }

  get progress(): number {
    return this.scanned / this.records.archive.size
  }

  /** Tests the next record. */
  step(): void {
    const index = this.scanned++
    const isTarget = this.jumpTargets.has(index)
    if (!isTarget && !this.isListed(index)) return
    this.listed.push(index)
    this.rows.push(index)
    if (this.foldsRuns && !this.showsLower && !isTarget) this.fold(index)
    else this.growing = null
  }

  /** Gives a record a row of its own, whatever the filter says. */
  include(index: number): void {
    if (index >= this.scanned) return void this.jumpTargets.add(index)
    const around = this.folded.get(this.rows[this.rowFrom(index)])
    if (around !== undefined && around.first <= index) this.unfold(around)
    const place = this.placeOf(index)
    if (this.listed[place] === index) return
    if (this.growing !== null && this.growing.first < index) this.growing = null
    this.listed.splice(place, 0, index)
    this.rows.splice(this.rowFrom(index), 0, index)
  }

  /** The first row that holds this index or a higher one. */
  rowFrom(index: number): number {
    const { rows, folded } = this
    return firstWhere(rows.length, (row) => (folded.get(rows[row])?.last ?? rows[row]) >= index)
  }

  /** The first place in `listed` that has this index or a higher one. */
  placeOf(index: number): number {
    return firstWhere(this.listed.length, (place) => this.listed[place] >= index)
  }

  membersOf({ first, count }: ListedRun): number[] {
    const place = this.placeOf(first)
    return this.listed.slice(place, place + count)
  }

  private unfold(run: ListedRun): void {
    const row = this.rowFrom(run.first)
    this.rows = this.rows.slice(0, row).concat(this.membersOf(run), this.rows.slice(row + 1))
    this.folded.delete(run.first)
    run.isOpen = true
  }

  /** Joins the last row to the run before it, if it continues that run. */
  private fold(index: number): void {
    if (this.growing === null || !this.records.areOfOneRun(this.growing.first, index)) {
      this.growing = { first: index, last: index, count: 0, bytes: 0, isOpen: false }
    }
    const run = this.growing
    run.last = index
    run.bytes += this.records.lengths.at(index)
    if (++run.count < SHORTEST_RUN || run.isOpen) return
    while (this.rows.at(-1) !== run.first) this.rows.pop()
    this.folded.set(run.first, run)
  }

  private isListed(index: number): boolean {
    const { archive, concerns } = this.records
    const { layer } = archive.typeAt(index)
    const isAskedFor = layer === 'udp' ? this.filter?.namesDatagrams : layer === 'game' || this.showsLower
    if (!isAskedFor && concerns.at(index) < CONCERN.problem) return false
    return this.filter?.matches(archive.get(index)) ?? true
  }
}
