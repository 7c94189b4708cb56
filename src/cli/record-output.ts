// The flags that choose which records are printed and how. The list and `decode` share them.
import { DEFAULT_LAYERS, LAYERS } from '../model/layer.ts'
import type { DissectedRecord } from '../model/record.ts'
import { Trouble } from '../support/trouble.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { compileColumn } from '../analysis/filter/column.ts'
import { FieldsPrinter } from '../output/fields-printer.ts'
import { JsonPrinter } from '../output/json/json-printer.ts'
import type { Printer } from '../output/printer.ts'
import { TextPrinter } from '../output/text/text-printer.ts'
import type { TimeFormat } from '../output/text/time-column.ts'
import { FIELDS_FLAGS, fieldsLayout } from './fields-flags.ts'
import { createVocabulary, FILTER_FLAG, filterFrom } from './filter-flag.ts'
import { chosenFormat, COLOR_FLAG, formatFlags, oneOf, repeatable } from './flags.ts'
import type { Terminal } from './terminal.ts'

const FORMATS = ['text', 'json', 'ndjson', 'fields'] as const

export const RECORD_FLAGS = {
  ...FILTER_FLAG,
  ...formatFlags(FORMATS),
  ...FIELDS_FLAGS,
  layer: repeatable({ describe: `Only these, with commas: ${LAYERS.join(', ')} (default: all but udp)` }),
  V: { type: 'boolean', describe: 'Show every field as a tree' },
  x: { type: 'boolean', describe: "Show the bytes; with -V, each field's offset and length" },
  full: {
    type: 'boolean',
    describe: "As -V, with nothing cut short or folded; counts the blocks of a chunk's palettes",
  },
  ...COLOR_FLAG,
} as const

/** Where a printer's bytes and remarks go. */
export type Outlet = Pick<Terminal, 'out' | 'palette' | 'say'>

export interface RecordFlags extends Partial<Record<'format' | 'json' | 'ndjson', unknown>> {
  readonly filter?: string | undefined
  readonly e?: string[] | undefined
  readonly E?: string[] | undefined
  readonly layer?: string[] | undefined
  readonly V?: boolean | undefined
  readonly full?: boolean | undefined
  readonly x?: boolean | undefined
  readonly color?: boolean | undefined
}

export function createSelection(
  flags: RecordFlags,
  options: DissectorOptions,
  outlet: Outlet,
): (record: DissectedRecord) => boolean {
  const named = flags.layer?.flatMap((names) => names.split(',')).map((name) => oneOf('--layer', name.trim(), LAYERS))
  const filter = filterFrom(flags.filter, options)
  const layers = new Set(named ?? (filter?.namesDatagrams ? LAYERS : DEFAULT_LAYERS))
  if (filter === null) return (record) => layers.has(record.type.layer)
  for (const caveat of filter.caveats) outlet.say(caveat)
  return (record) => layers.has(record.type.layer) && filter.matches(record)
}

export function createPrinter(
  flags: RecordFlags,
  options: DissectorOptions,
  outlet: Outlet,
  timeFormat: TimeFormat | null,
): Printer {
  const format = chosenFormat(flags, FORMATS)
  const hasColumns = flags.e !== undefined || flags.E !== undefined
  if (format === 'fields' || (hasColumns && format === 'text' && flags.format === undefined)) {
    return createFieldsPrinter(flags, options, outlet)
  }
  if (hasColumns) throw new Trouble(`-e and -E are for -T fields, not ${format}`)
  const withHex = flags.x ?? false
  const isFiltered = Boolean(flags.filter?.trim())
  const isFull = flags.full ?? false
  if (format !== 'text') return new JsonPrinter(outlet.out, { isArray: format === 'json', withHex, isFiltered, isFull })
  const palette = outlet.palette(flags.color)
  return new TextPrinter(outlet.out, { palette, timeFormat, withTree: flags.V ?? isFull, withHex, isFull })
}

function createFieldsPrinter(flags: RecordFlags, options: DissectorOptions, outlet: Outlet): Printer {
  if (flags.e === undefined) throw new Trouble('-T fields needs a name, such as -e frame; "bedshark fields" lists them')
  if (flags.x) throw new Trouble('-x does not go with -T fields or -e')
  const layout = fieldsLayout(flags.E ?? [])
  const vocabulary = createVocabulary(options)
  const columns = flags.e.map((name) => compileColumn(name, vocabulary))
  for (const caveat of new Set(columns.flatMap(({ caveats }) => caveats))) outlet.say(caveat)
  return new FieldsPrinter(outlet.out, columns, layout)
}
