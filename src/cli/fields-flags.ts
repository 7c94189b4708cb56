// The flags of `-T fields`.
import { Trouble } from '../support/trouble.ts'
import type { FieldsLayout } from '../output/fields-printer.ts'
import { oneOf, repeatable } from './flags.ts'

export const FIELDS_FLAGS = {
  e: repeatable({ describe: 'A name to print as a column of -T fields' }),
  E: repeatable({ describe: 'For -T fields: header=y, separator=, quote=d|s|n, occurrence=f|l|a, aggregator=' }),
} as const

const DEFAULTS: FieldsLayout = {
  hasHeader: false,
  separator: '\t',
  occurrence: 'all',
  aggregator: ',',
  quote: 'needed',
}
const OCCURRENCES = { f: 'first', l: 'last', a: 'all' } as const
const QUOTES = { d: 'double', s: 'single', n: 'never' } as const
const SPACES: ReadonlyMap<string, string> = new Map([
  ['/t', '\t'],
  ['\\t', '\t'],
  ['/s', ' '],
])
/** A separator is one character that cannot be confused with a word, a quote or an escape. */
const SEPARATOR = /^(\t|[^\p{C}\w"'\\])$/u

export function fieldsLayout(settings: readonly string[]): FieldsLayout {
  const given = [...new Set(settings)].map((setting) => setting.split('=')[0].toLowerCase())
  const twice = given.find((key, index) => given.indexOf(key) !== index)
  if (twice !== undefined) throw new Trouble(`-E ${twice}= is given twice`)
  return settings.reduce((layout, setting) => ({ ...layout, ...parseSetting(setting) }), DEFAULTS)
}

function parseSetting(setting: string): Partial<FieldsLayout> {
  const [key, ...rest] = setting.split('=')
  const value = rest.join('=')
  const character = SPACES.get(value) ?? value
  switch (oneOf('-E', key, ['header', 'separator', 'quote', 'occurrence', 'aggregator'])) {
    case 'header':
      return { hasHeader: oneOf('-E header=', value, ['y', 'n']) === 'y' }
    case 'quote':
      return { quote: QUOTES[oneOf('-E quote=', value, ['d', 's', 'n'])] }
    case 'occurrence':
      return { occurrence: OCCURRENCES[oneOf('-E occurrence=', value, ['f', 'l', 'a'])] }
    case 'separator':
      if (SEPARATOR.test(character)) return { separator: character }
      throw new Trouble(`-E separator= takes one mark such as a comma, /t for a tab or /s for a space; not "${value}"`)
    case 'aggregator':
      if (/^(\t|\P{C}+)$/u.test(character)) return { aggregator: character }
      throw new Trouble(`-E aggregator= takes a mark such as a comma, or /s for a space; not "${value}"`)
  }
}
