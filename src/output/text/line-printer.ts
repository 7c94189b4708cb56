import type { ConnectionView } from '../../model/connection.ts'
import type { Stamp } from '../../model/origin.ts'
import type { LayerRecord } from '../../model/record.ts'
import { ByteWriter } from '../byte-writer.ts'
import type { Printer } from '../printer.ts'
import { FoldedRuns } from './folded-runs.ts'
import { lineOf, ListColumns, problemTag, type ListLine } from './list-columns.ts'
import { createSummariser } from './summary.ts'
import { TextPrinter, type TextOptions } from './text-printer.ts'
import { fitted, widthOf, wrap } from './width.ts'

/** The indent of a problem that does not fit on its record's line. */
const PROBLEM_MARGIN = 6

/** The text list where a line depends on the terminal's width or on its neighbours. TextPrinter is the quick one. */
export class LinePrinter implements Printer {
  isEmpty = true
  private readonly columns: ListColumns
  private readonly summaryOf = createSummariser()
  private readonly runs: FoldedRuns | null
  private readonly introduced = new WeakSet<ConnectionView>()
  private hadAddresses: boolean | null = null
  private previous: Stamp | undefined
  private details = ''
  private readonly detailsOut = new ByteWriter((bytes) => (this.details += bytes.toString()))
  private readonly detailsPrinter: TextPrinter

  /** `isGameOnly` drops the indentation, and folds runs unless each record has a tree or bytes to show. */
  constructor(
    private readonly out: ByteWriter,
    private readonly options: TextOptions,
    isGameOnly: boolean,
  ) {
    this.columns = new ListColumns(options.palette, options.timeFormat, options.palette.columns)
    this.columns.isNested = !isGameOnly
    this.detailsPrinter = new TextPrinter(this.detailsOut, options)
    this.runs = isGameOnly && !options.withTree && !options.withHex ? new FoldedRuns((line) => this.write(line)) : null
  }

  lead(): void {
    this.isEmpty = false
  }

  body(record: LayerRecord): void {
    const line = lineOf(record, this.summaryOf(record))
    line.previous = this.previous
    this.previous = record.origin.stamp
    if (this.runs !== null) return this.runs.add(line)
    this.write(line)
    this.detailsPrinter.details(record)
    this.detailsOut.flush()
    // A value that is shown in full stays on one line, to be copied.
    this.out.text(this.options.isFull ? this.details : fitted(this.details, this.columns.columns))
    this.details = ''
  }

  /** Marks that records are left out here, as grep does. */
  separate(): void {
    this.end()
    this.out.text(`${this.options.palette.faint('--')}\n`)
  }

  /** Writes the run that is still open. More records may follow. */
  end(): void {
    this.runs?.close()
  }

  private write(line: ListLine): void {
    const { columns } = this
    const { palette, withTree } = this.options
    columns.measure(line)
    if (columns.hasAddresses !== this.hadAddresses) this.out.text(`${palette.strong(columns.heading())}\n`)
    this.hadAddresses = columns.hasAddresses
    if (!columns.hasAddresses) this.introduce(line)
    const lines = [columns.text(line)]
    for (const problem of withTree ? [] : line.problems) {
      const tag = problemTag(palette, problem)
      if (widthOf(`${lines[lines.length - 1]}  ${tag}`) <= columns.columns) lines[lines.length - 1] += `  ${tag}`
      else lines.push(...wrap(' '.repeat(PROBLEM_MARGIN) + tag, columns.columns, PROBLEM_MARGIN + 1))
    }
    this.out.text(`${lines.join('\n')}\n`)
  }

  /** The addresses that have given way to a connection's number are stated once. */
  private introduce({ origin, side }: ListLine): void {
    if (side === null || this.introduced.has(side.connection) || origin.source.text === '') return
    this.introduced.add(side.connection)
    const isFromFirst = side.direction === null ? side.index === 0 : side.direction === 'c2s'
    const ends = isFromFirst ? [origin.source, origin.destination] : [origin.destination, origin.source]
    const [first, second] = side.direction === null ? 'AB' : 'CS'
    const text = `connection ${side.connection.number}: ${first} is ${ends[0].text}, ${second} is ${ends[1].text}`
    const line = ' '.repeat(PROBLEM_MARGIN) + this.options.palette.faint(text)
    this.out.text(`${fitted(line, this.columns.columns)}\n`)
  }
}
