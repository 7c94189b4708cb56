// The keys that add a test to the filter.
import { compileFilter } from '../../filter/filter.ts'
import { ROOT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { Trouble } from '../../support/trouble.ts'
import type { Browser } from './browser.ts'
import type { Details } from './details.ts'

const PLAIN_NAME = /^[a-z_]\w*$/i
/** A longer value would make the filter unreadable, so only the field's presence is tested. */
const LONGEST_LITERAL = 200

export function hideType(browser: Browser, { record }: Details): void {
  browser.setFilter(narrowed(browser.filterText, `name != ${JSON.stringify(record.type.name)}`))
}

export function filterOnField(browser: Browser, { record, line }: Details): void {
  if (line?.fields === undefined || line.row === undefined)
    throw new Trouble('select a field first: Enter opens the record')
  const { fields, row } = line
  const path = record.type.name + (fields === record.fields() ? '' : '.content') + pathTo(fields, row)
  const value = fields.value(row)
  // A 64-bit number is a string of digits, and a filter takes it without quotes. A group has no value to compare.
  const literals = typeof value === 'object' ? [] : [JSON.stringify(value), String(value)]
  if (fields.field(row).kind === 'long') literals.reverse()
  const tests = [...literals.filter(({ length }) => length <= LONGEST_LITERAL).map((one) => `${path} == ${one}`), path]
  // A record that was jumped to may not pass the filter that is in force.
  const filters = [...tests.map((test) => narrowed(browser.filterText, test)), ...tests]
  const filter = filters.find((text) => matches(browser, text, record))
  if (filter === undefined) throw new Trouble('filters have no name for this line')
  browser.setFilter(filter)
}

function narrowed(filter: string, test: string): string {
  if (filter === '') return test
  return `${/\|\||\bor\b/i.test(filter) ? `(${filter})` : filter} && ${test}`
}

/** The path has no indexes, so it finds the value in any item of a list. */
function pathTo(fields: Fields, row: number): string {
  let path = ''
  for (let parent = ROOT; parent !== row;) {
    const child = fields.children(parent).find((one) => fields.next(one) > row) ?? row
    const name = fields.name(child)
    if (fields.field(parent).kind !== 'list') path += PLAIN_NAME.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`
    parent = child
  }
  return path
}

function matches({ vocabulary }: Browser, filter: string, record: LayerRecord): boolean {
  try {
    return compileFilter(filter, vocabulary).matches(record)
  } catch (error) {
    if (error instanceof Trouble) return false
    throw error
  }
}
