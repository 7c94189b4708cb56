import { cut } from '../../support/text.ts'
import type { LayerRecord, SummaryLine } from '../../model/record.ts'
import { ROOT, type Fields } from '../../model/field.ts'
import { ByteWriter } from '../byte-writer.ts'
import { nameBeside, valueText } from './tree-lines.ts'

const SHOWN_FIELDS = 3
/** How many bytes the summary shows of a packet with no known layout. */
const SHOWN_BYTES = 8
const LONGEST_VALUE = 60
const LONGEST_SUMMARY = 200
const COMMA = ', '

/** Writes the few facts that the list shows after a record's name. */
export class SummaryWriter implements SummaryLine {
  /** The separator to write before the next fact. */
  private lead: string = COMMA

  constructor(private readonly out: ByteWriter) {}

  /** `lead` comes before the summary if there is one. Returns whether there was. */
  write(record: LayerRecord, lead: string): boolean {
    this.lead = lead
    const fields = record.fields()
    if (fields !== null) {
      const summary = (record.type.describe ?? firstSimpleFields)(fields, this)
      if (summary) this.fact().text(cut(summary, LONGEST_SUMMARY))
      if (record.type.content !== null) record.context?.describeContent(record, this)
    } else if (record.header !== null) {
      const bytes = cut(record.shownBytes().toString('hex', 0, SHOWN_BYTES + 1), 2 * SHOWN_BYTES)
      this.fact().text(`id ${record.header.id}, bytes ${bytes}`)
    }
    return this.lead === COMMA
  }

  fact(): this {
    this.out.text(this.lead)
    this.lead = COMMA
    return this
  }

  text(text: string): this {
    this.out.escaped(text)
    return this
  }

  integer(value: number): this {
    this.out.integer(value)
    return this
  }

  value(fields: Fields, row: number): this {
    const { kind } = fields.field(row)
    const number = fields.number(row)
    if (kind === 'integer' || (kind === 'long' && !Number.isNaN(number))) this.out.integer(number)
    else if (kind === 'float' && Number.isFinite(number)) this.out.float32(number)
    else this.text(cut(String(fields.value(row)), LONGEST_VALUE))
    const name = nameBeside(fields, row)
    return name === null ? this : this.text(' (').text(cut(name, LONGEST_VALUE)).text(')')
  }
}

/** A function that gives a record's summary as a string. */
export function createSummariser(): (record: LayerRecord) => string {
  let summary = ''
  const out = new ByteWriter((bytes) => (summary = bytes.toString()))
  const writer = new SummaryWriter(out)
  return (record) => {
    summary = ''
    writer.write(record, '')
    out.flush()
    return summary
  }
}

/** A function that gives a record's Info column, without its problems. */
export function createInfoText(): (record: LayerRecord) => string {
  const summaryOf = createSummariser()
  return (record) => `${record.type.name}  ${summaryOf(record)}`.trimEnd()
}

/** A list counts as simple, by its length. */
function firstSimpleFields(fields: Fields, line: SummaryLine): undefined {
  for (let row = ROOT + 1, shown = 0; row < fields.rows && shown < SHOWN_FIELDS; row = fields.next(row)) {
    const { kind, derived } = fields.field(row)
    if (kind === 'group' || kind === 'bytes' || derived) continue
    shown++
    line.fact().text(fields.name(row)).text(' ')
    if (kind === 'list') line.text('(').integer(fields.childCount(row)).text(')')
    else if (kind === 'text') line.text(valueText(fields, row, LONGEST_VALUE))
    else if (kind === 'flags') line.text(cut(valueText(fields, row, LONGEST_VALUE), LONGEST_VALUE))
    else line.value(fields, row)
  }
}
