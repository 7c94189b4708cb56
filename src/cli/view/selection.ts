import type { Filter } from '../../analysis/filter/filter.ts'
import { firstWhere } from '../../support/binary-search.ts'
import { CONCERN, type Records } from './records.ts'

/** The records in the list. They are found a few at a time, so that a key never waits for a filter. */
export class Selection {
  /** Indexes of records, ascending. */
  readonly rows: number[] = []
  private scanned = 0
  /** Records that were jumped to before the scan reached them. */
  private readonly jumpTargets = new Set<number>()

  /** Without `showsLower`, a record below the game is listed only if it has a warning or an error. */
  constructor(
    private readonly records: Records,
    readonly filter: Filter | null,
    readonly showsLower: boolean,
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
    if (this.isListed(index) || this.jumpTargets.has(index)) this.rows.push(index)
  }

  /** Lists a record whatever the filter says. */
  include(index: number): void {
    const row = this.rowFrom(index)
    if (index >= this.scanned) this.jumpTargets.add(index)
    else if (this.rows[row] !== index) this.rows.splice(row, 0, index)
  }

  /** The first row whose record has this index or a higher one. */
  rowFrom(index: number): number {
    return firstWhere(this.rows.length, (row) => this.rows[row] >= index)
  }

  private isListed(index: number): boolean {
    const { archive, concerns } = this.records
    const { layer } = archive.typeAt(index)
    const isAskedFor = layer === 'udp' ? this.filter?.namesDatagrams : layer === 'game' || this.showsLower
    if (!isAskedFor && concerns.at(index) < CONCERN.problem) return false
    return this.filter?.matches(archive.get(index)) ?? true
  }
}
