import type { Cursor } from '../../../model/cursor.ts'
import { ABSENT, field, list, type Field, type Fields } from '../../../model/field.ts'
import { memoised } from '../../../support/memoised.ts'
import { cut } from '../../../support/text.ts'

const LINE = field('', 'text', { type: 'usage' })
const USAGE = list('usage', LINE)

export const COMMAND_CONTENT: readonly Field[] = [USAGE]

/** By a parameter's `enum_type`: the list that its `value_type` points into. With any other, it is a basic type. */
const LISTS: ReadonlyMap<number, string> = new Map([
  [0x30, 'enums'],
  [0x410, 'dynamic_enums'],
  [0x100, 'suffixes'],
  [0x810, 'chained_subcommands'],
])
/** An enum with more values than this is shown by its name. */
const MOST_CHOICES = 8
/** Many parameters can point at one long text. */
const LONGEST_WORD = 64

/** Writes a line for each overload of `available_commands`: `/paint <colour: red|green> [note: string]`. */
export function writeUsage({ tape }: Cursor, fields: Fields): void {
  const lists = new Map([...LISTS.values(), 'enum_values'].map((name) => [name, fields.children(fields.child(name))]))
  const word = memoised(Infinity, (row: number | undefined) =>
    row === undefined || row === ABSENT ? '?' : cut(String(fields.value(row)), LONGEST_WORD),
  )
  const choices = new Map<number, string>()
  const choice = (list: string, row: number): string => {
    const values = fields.children(fields.child('values', row))
    if (list === 'chained_subcommands' || values.length === 0 || values.length > MOST_CHOICES) {
      return word(fields.child('name', row))
    }
    return values
      .map((value) => word(list === 'enums' ? lists.get('enum_values')?.[fields.number(value)] : value))
      .join('|')
  }

  const typeOf = (parameter: number): string => {
    const type = fields.child('value_type', parameter)
    const list = LISTS.get(fields.numberOf('enum_type', parameter))
    if (list === undefined) return typeof fields.value(type) === 'number' ? `type ${fields.number(type)}` : word(type)
    const row = lists.get(list)?.[fields.number(type)]
    if (row === undefined) return `missing ${list}[${fields.number(type)}]`
    if (list === 'suffixes') return `int + ${word(row)}`
    if (!choices.has(row)) choices.set(row, choice(list, row))
    return choices.get(row) ?? ''
  }

  tape.open(USAGE, 0)
  for (const command of fields.children(fields.child('command_data'))) {
    const name = `/${word(fields.child('name', command))}`
    const overloads = fields.children(fields.child('overloads', command))
    if (overloads.length === 0) tape.addText(LINE, 0, 0, name)
    for (const overload of overloads) {
      const isBare = fields.field(overload).kind === 'list'
      const parameters = fields.children(isBare ? overload : fields.child('parameters', overload)).map((parameter) => {
        const text = `${word(parameter + 1)}: ${typeOf(parameter)}`
        return fields.numberOf('optional', parameter) ? `[${text}]` : `<${text}>`
      })
      tape.addText(LINE, 0, 0, [name, ...parameters].join(' '))
    }
  }
  tape.close(0)
}
