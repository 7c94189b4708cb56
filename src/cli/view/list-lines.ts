import { escapeControls } from '../../output/escape.ts'
import { FoldedRuns } from '../../output/text/folded-runs.ts'
import { lineOf, type ListLine } from '../../output/text/list-columns.ts'
import { createSummariser } from '../../output/text/summary.ts'
import type { Records } from './records.ts'
import type { ListedRun, Selection } from './selection.ts'

const CACHED_LINES = 2000
/** A longer run shows only its first and last summary, since reading all of its records would keep a key waiting. */
const LONGEST_SUMMARISED_RUN = 300

/** The text of the list's rows. */
export class ListLines {
  private readonly summaryOf = createSummariser()
  private readonly lines = new Map<number, ListLine>()
  private readonly runs = new WeakMap<ListedRun, { readonly count: number; readonly line: ListLine }>()

  constructor(private readonly records: Records) {}

  /** The line of the row that starts with this record. */
  at(selection: Selection, index: number): ListLine {
    const run = selection.folded.get(index)
    const line = run === undefined ? this.recordLine(index) : this.runLine(selection, run)
    const above: number | undefined = selection.listed[selection.placeOf(index) - 1]
    const worst = line.problems.find(({ severity }) => severity !== 'note')
    return {
      ...line,
      summary: worst === undefined ? line.summary : `[${escapeControls(worst.code)}]  ${line.summary}`.trimEnd(),
      previous: above === undefined ? undefined : this.recordLine(above).origin.stamp,
    }
  }

  private recordLine(index: number): ListLine {
    let line = this.lines.get(index)
    if (line !== undefined) return line
    const record = this.records.archive.get(index)
    line = lineOf(record, this.summaryOf(record))
    if (this.lines.size >= CACHED_LINES) this.lines.clear()
    this.lines.set(index, line)
    return line
  }

  private runLine(selection: Selection, run: ListedRun): ListLine {
    const { count, bytes } = run
    const cached = this.runs.get(run)
    if (cached?.count === count) return cached.line
    const [first, last] = [this.recordLine(run.first), this.recordLine(run.last)]
    const summary = `${first.summary} … ${last.summary}`
    let line: ListLine = { ...first, length: bytes, suffix: `${first.suffix} ×${count}`, summary }
    if (count <= LONGEST_SUMMARISED_RUN) {
      const folder = new FoldedRuns((folded) => (line = folded))
      for (const index of selection.membersOf(run)) folder.add(this.recordLine(index))
      folder.close()
    }
    this.runs.set(run, { count, line })
    return line
  }
}
