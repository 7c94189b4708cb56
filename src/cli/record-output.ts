// The flags that choose which records are printed and how. The list and `decode` share them.
import { DEFAULT_LAYERS, LAYERS, type Layer } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import { Trouble } from '../support/trouble.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { compileColumn } from '../filter/column.ts'
import type { Filter } from '../filter/filter.ts'
import { Grep } from '../analysis/grep.ts'
import { FieldsPrinter } from '../output/fields-printer.ts'
import { JsonPrinter } from '../output/json/json-printer.ts'
import type { Printer } from '../output/printer.ts'
import { LinePrinter } from '../output/text/line-printer.ts'
import { TextPrinter } from '../output/text/text-printer.ts'
import type { TimeFormat } from '../output/text/time-column.ts'
import { FIELDS_FLAGS, fieldsLayout } from './fields-flags.ts'
import { createVocabulary } from '../api/filter.ts'
import { FILTER_FLAG, chosenFormat, COLOR_FLAG, formatFlags, oneOf, repeatable, single } from './flags.ts'
import type { Terminal } from './terminal.ts'

const FORMATS = ['text', 'json', 'ndjson', 'fields'] as const

export const RECORD_FLAGS = {
  ...FILTER_FLAG,
  grep: single({ describe: 'Only records with this text in the Info column, a name or a value, in any letter case' }),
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
  readonly grep?: string | undefined
  readonly g?: boolean | undefined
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
  filter: Filter | null,
  outlet: Outlet,
): (record: LayerRecord) => boolean {
  const grep = flags.grep ? new Grep(flags.grep) : null
  const layers = new Set(namedLayers(flags) ?? (filter?.namesDatagrams ? LAYERS : DEFAULT_LAYERS))
  for (const caveat of filter?.caveats ?? []) outlet.say(caveat)
  return (record) =>
    layers.has(record.type.layer) && (filter?.matches(record) ?? true) && (grep?.matches(record) ?? true)
}

/** The layers that `-g` or `--layer` asks for, or null. */
export function namedLayers({ g, layer }: RecordFlags): Layer[] | null {
  const named = layer?.flatMap((names) => names.split(',')).map((name) => oneOf('--layer', name.trim(), LAYERS))
  if (g && named?.some((name) => name !== 'game')) throw new Trouble('-g shows only game packets: leave out --layer')
  return g ? ['game'] : (named ?? null)
}

export function hasSearch({ filter, grep }: RecordFlags): boolean {
  return Boolean(filter?.trim() || grep)
}

/** `hasGroups` says that the text will be told where records are left out. */
export function createPrinter(
  flags: RecordFlags,
  options: DissectorOptions,
  outlet: Outlet,
  timeFormat: TimeFormat | null,
  hasGroups: boolean = false,
): Printer {
  const format = chosenFormat(flags, FORMATS)
  const hasColumns = flags.e !== undefined || flags.E !== undefined
  if (format === 'fields' || (hasColumns && format === 'text' && flags.format === undefined)) {
    return createFieldsPrinter(flags, options, outlet)
  }
  if (hasColumns) throw new Trouble(`-e and -E are for -T fields, not ${format}`)
  const withHex = flags.x ?? false
  const isFiltered = hasSearch(flags)
  const isFull = flags.full ?? false
  if (format !== 'text')
    return new JsonPrinter(outlet.out, {
      isArray: format === 'json',
      withHex,
      isFiltered,
      isFull,
      isRevealed: options.reveal,
    })
  const palette = outlet.palette(flags.color)
  const text = { palette, timeFormat, withTree: flags.V ?? isFull, withHex, isFull }
  const isPlain = palette.columns === Infinity && !flags.g && !hasGroups
  return isPlain ? new TextPrinter(outlet.out, text) : new LinePrinter(outlet.out, text, flags.g ?? false)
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
