import { count, quote } from '../../../support/text.ts'
import { ABSENT, type Field, type Fields } from '../../../model/field.ts'
import type { Describe, SummaryLine } from '../../../model/record.ts'

type Form =
  | 'value'
  | 'known'
  | 'quoted'
  | 'point'
  | 'column'
  | 'items'
  | 'mention'
  | 'item'
  | 'stacks'
  | 'axes'
  | 'members'
  | 'each'

/** One part of a packet's summary. It is left out if the packet lacks the field. */
export interface Fact {
  readonly form: Form
  readonly label: string
  /** The first of these fields that is there counts, since versions name some differently. */
  readonly names: readonly string[]
  /** For `each` and `members`: the names inside that field. */
  readonly inner: readonly string[]
}

export function fact(form: Form, words: string, ...names: string[]): Fact {
  return { form, label: words, names, inner: [] }
}

const CLOSING = ')'
const SHOWN_ITEMS = 4

export function describeBy(allFacts: readonly Fact[], declarations: readonly Field[]): Describe {
  const declared = (name: string): string | [] => declarations.find((field) => field.name === name)?.name ?? []
  const facts = allFacts.map((one): Fact => ({ ...one, names: one.names.flatMap(declared) }))
  return (fields, line) => {
    for (let place = 0; place < facts.length; place++) {
      const next = facts[place]
      let row = ABSENT
      for (let index = 0; index < next.names.length && row === ABSENT; index++) row = fields.child(next.names[index])
      if (row !== ABSENT) show(next, fields, row, line)
    }
    return undefined
  }
}

function show({ form, label, inner }: Fact, fields: Fields, row: number, line: SummaryLine): void {
  switch (form) {
    case 'value':
      if (fields.field(row).kind !== 'text' || fields.value(row) !== '') line.fact().text(label).value(fields, row)
      return
    case 'point':
      return showPoint(label, fields, row, line)
    case 'known':
      if (fields.value(row) !== 'unknown') line.fact().text(label).value(fields, row)
      return
    case 'items':
      if (fields.field(row).kind === 'list') line.fact().text(count(fields.childCount(row), label))
      return
    case 'quoted':
      return void line.fact().text(quote(String(fields.value(row))))
    case 'column':
      return void line.fact().text(label).value(fields, fields.child('x')).fact().value(fields, row).text(CLOSING)
    case 'item':
      return showItem(fields, row, line)
    case 'stacks':
      return showStacks(fields, row, line)
    case 'axes':
      return showAxes(label, fields, line)
    case 'members': {
      const holder = inner.reduce((parent, name) => fields.child(name, parent), row)
      if (holder !== ABSENT) line.fact().text(count(fields.childCount(holder), label))
      return
    }
    case 'each':
      return showEach(inner, fields, row, line)
    case 'mention':
      return void line.fact().text(label)
  }
}

/** "12 minecraft:apple". An item that has no name shows its id. */
function showItem(fields: Fields, item: number, line: SummaryLine): void {
  const id = fields.numberOf('network_id', item)
  if (Number.isNaN(id)) return
  if (id === 0) return void line.fact().text('empty')
  const [name, amount] = [fields.child('network_id_name', item), fields.numberOf('count', item)]
  line.fact()
  if (amount > 1) line.integer(amount).text(' ')
  if (name === ABSENT) line.text(amount > 1 ? 'of item ' : 'item ').integer(id)
  else line.value(fields, name)
}

/** The first few items of a list of slots. Before 1.16.220 a slot wraps its item. */
function showStacks(fields: Fields, list: number, line: SummaryLine): void {
  const items = fields.children(list).map((slot) => Math.max(slot, fields.child('item', slot)))
  const filled = items.filter((item) => fields.numberOf('network_id', item) !== 0)
  for (const item of filled.slice(0, SHOWN_ITEMS)) showItem(fields, item, line)
  if (filled.length > SHOWN_ITEMS) line.fact().text('…')
}

/** A position whose coordinates are fields of the packet itself. One that did not change is not sent, and shows as `~`. */
function showAxes(label: string, fields: Fields, line: SummaryLine): void {
  for (const axis of ['x', 'y', 'z']) {
    const row = fields.child(axis)
    line.fact().text(axis === 'x' ? label : '')
    if (row === ABSENT) line.text('~')
    else line.value(fields, row)
  }
  line.text(CLOSING)
}

/** The values of these names, for the first few groups at any depth that have the first name. */
function showEach(names: readonly string[], fields: Fields, top: number, line: SummaryLine): void {
  for (let group = top, shown = 0; group < fields.next(top); group++) {
    const first = fields.child(names[0], group)
    if (first === ABSENT) continue
    if (shown++ === SHOWN_ITEMS) return void line.fact().text('…')
    line.fact().value(fields, first)
    for (let index = 1; index < names.length; index++) {
      const row = fields.child(names[index], group)
      if (row !== ABSENT) line.text(' ').value(fields, row)
    }
  }
}

function showPoint(label: string, fields: Fields, row: number, line: SummaryLine): void {
  for (let child = row + 1; child < fields.next(row); child = fields.next(child)) {
    line.fact()
    if (child === row + 1) line.text(label)
    line.value(fields, child)
  }
  if (fields.next(row) > row + 1) line.text(CLOSING)
}
