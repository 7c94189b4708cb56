import type { Value } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { ByteWriter } from './byte-writer.ts'
import { unicodeEscape } from '../support/text.ts'
import { escapeControls } from './escape.ts'
import type { Printer } from './printer.ts'

interface Column {
  readonly name: string
  values(record: LayerRecord): readonly Value[]
}

export interface FieldsLayout {
  readonly hasHeader: boolean
  readonly separator: string
  /** Which values of a repeated field are shown. */
  readonly occurrence: 'first' | 'last' | 'all'
  readonly aggregator: string
  /** `needed` puts double quotes only around a cell that would fall apart without them. */
  readonly quote: 'double' | 'single' | 'never' | 'needed'
}

const NUMBER = /^-?\d+(\.\d+)?(e[-+]\d+)?$/
/** A spreadsheet runs a cell that starts like this. */
const FORMULA = /^\s*[-+=@\uff0d\uff0b\uff1d\uff20]/

/** tshark's `-T fields`: a line for each record, and a cell for each column. */
export class FieldsPrinter implements Printer {
  isEmpty = true

  constructor(
    private readonly out: ByteWriter,
    private readonly columns: readonly Column[],
    private readonly layout: FieldsLayout,
  ) {}

  lead(): void {
    this.header()
    this.isEmpty = false
  }

  body(record: LayerRecord): void {
    this.line(this.columns.map((column) => this.cell(column.values(record))))
  }

  end(): void {
    this.header()
  }

  /**
   * Prints the header line. This waits for the first record, so that nothing is printed if the capture cannot be
   * opened.
   */
  private header(): void {
    if (this.isEmpty && this.layout.hasHeader)
      this.line(this.columns.map(({ name }) => enclose(escapeControls(name), 'needed', this.layout.separator)))
  }

  private line(cells: readonly string[]): void {
    this.out.text(`${cells.join(this.layout.separator)}\n`)
  }

  private cell(values: readonly Value[]): string {
    if (values.length === 0) return ''
    const { occurrence, aggregator, quote, separator } = this.layout
    const shown = occurrence === 'all' ? values : occurrence === 'first' ? values.slice(0, 1) : values.slice(-1)
    const texts = shown.map((value) =>
      escapeControls(typeof value === 'object' ? JSON.stringify(value) : String(value).replaceAll('\\', '\\\\')),
    )
    const text = texts.join(aggregator)
    const isFormula = FORMULA.test(text) && !texts.every((item) => NUMBER.test(item))
    return enclose(isFormula ? `'${text}` : text, quote, separator)
  }
}

function enclose(text: string, quote: FieldsLayout['quote'], separator: string): string {
  switch (quote) {
    case 'double':
      return quoted(text, '"')
    case 'single': {
      // A spreadsheet does not know these quotes, and starts a new cell at the separator.
      const parts = text.split(separator)
      const hidesFormula = parts.slice(1).some((part) => FORMULA.test(part.replace(/^"/, '')) && !NUMBER.test(part))
      return quoted(hidesFormula ? parts.join(unicodeEscape(separator)) : text, "'")
    }
    case 'never':
      return text.replaceAll(separator, unicodeEscape).replace(/^"/, unicodeEscape)
    case 'needed': {
      const hasQuote = separator === '\t' ? text.startsWith('"') : text.includes('"')
      return hasQuote || text.includes(separator) ? quoted(text, '"') : text
    }
  }
}

function quoted(text: string, mark: string): string {
  return mark + text.replaceAll(mark, mark + mark) + mark
}
