// What changed, by subject, in a few lines.
import { isObject, type Value } from '../../../model/json.ts'
import { parseJson } from '../../../support/parse-json.ts'
import { count, cut } from '../../../support/text.ts'
import type { Difference, FieldChange } from '../difference.ts'
import { isKey, joinSteps, stepsOf } from '../rules/names.ts'
import type { Rules } from '../rules/rules.ts'
import { describeField, describeKind } from './lines.ts'

const MOST_LINES = 15
const LONGEST_LINE = 240

/** What people call the thing that a packet brings. */
const NOUNS: Readonly<Record<string, string>> = {
  text: 'chat line',
  modal_form_request: 'form',
  disconnect: 'kick',
  add_entity: 'mob',
  command_output: 'command output',
  level_chunk: 'chunk',
}

interface Headline {
  /** The line, given the number of subjects. */
  readonly opening: (amount: number) => string
  /** An entry of a table or a place counts once, however many players were sent it. */
  readonly subjects: Set<string>
  /** The differences that have no such subject. */
  others: number
  example: string
}

export class Headlines {
  private readonly headlines = new Map<string, Headline>()
  /** The packet names whose changes were all in entries of tables. */
  private readonly tables = new Set<string>()

  constructor(private readonly rules: Rules) {}

  add(difference: Difference): void {
    const { name, change, place, counts, fields } = difference
    if (counts !== undefined) return this.addShape(difference, counts)
    if (place !== undefined) {
      const noun = place.y === null ? 'chunk' : 'sub-chunk'
      const verb = (amount: number): string =>
        change === 'changed' ? `differ${amount === 1 ? 's' : ''}` : `only in ${change === 'added' ? 'B' : 'A'}`
      const at = `(${[place.x, place.y ?? [], place.z].flat().join(', ')})`
      const example = (): string =>
        fields.length === 0 ? at : `${at}, ${describeField(fields.at(-1) as FieldChange)[0]}`
      return this.note(`${noun} ${change}`, (amount) => `${count(amount, noun)} ${verb(amount)}`, at, example)
    }
    const rest = fields.filter((field) => !this.addEntry(name, field))
    if (fields.length > 0 && rest.length === 0) this.tables.add(name)
    else if (fields.length > 0 || change !== 'changed' || !this.tables.has(name)) this.addPacket(difference, rest)
  }

  /** The subjects with the fewest differences come first, since thousands of differences are seldom the news. */
  lines(): string[] {
    const amountOf = ({ subjects, others }: Headline): number => subjects.size + others
    const sorted = [...this.headlines.values()].sort((first, second) => amountOf(first) - amountOf(second))
    const lines = sorted.slice(0, MOST_LINES).map((headline) => {
      const { opening, example } = headline
      const amount = amountOf(headline)
      return cut(opening(amount) + (example && `${amount === 1 ? ':' : ', such as'} ${example}`), LONGEST_LINE)
    })
    return sorted.length > MOST_LINES ? [...lines, `and ${count(sorted.length - MOST_LINES, 'more subject')}`] : lines
  }

  private note(key: string, opening: Headline['opening'], subject: string | null, example: () => string): void {
    const headline = this.headlines.get(key) ?? { opening, subjects: new Set(), others: 0, example: '' }
    this.headlines.set(key, headline)
    if (subject === null) headline.others++
    else headline.subjects.add(subject)
    headline.example ||= example()
  }

  private addShape(difference: Difference, { a, b }: NonNullable<Difference['counts']>): void {
    const times = (Math.max(a, b) / Math.min(a, b)).toFixed(1)
    const trend =
      a === 0
        ? 'is new'
        : b === 0
          ? 'no longer comes'
          : b > a
            ? `comes ${times} times as often`
            : `came ${times} times as often before`
    const kind = describeKind(difference)
    this.note(
      `shape of ${kind} ${difference.change}`,
      () => `${kind} ${trend} (${a} → ${b})`,
      '',
      () => '',
    )
  }

  /** Notes a change in an entry of a table. Returns false if the field is in no table. */
  private addEntry(name: string, field: FieldChange): boolean {
    const steps = stepsOf(field.label ?? field.path)
    let rule = this.rules.of(name).root
    let depth = 0
    while (depth < steps.length && !isKey(steps[depth])) rule = rule.child(steps[depth++])
    const { table } = rule
    if (table === null || table.noun === null || depth === steps.length) return false
    const within = steps.length === depth + 1 ? '' : joinSteps(steps.slice(depth + 1))
    const verb =
      within === ''
        ? field.a === undefined
          ? 'added'
          : 'removed'
        : table.keys.includes(within)
          ? 'renamed'
          : 'changed'
    const value = field.a ?? field.b
    const key = typeof value === 'string' && within === '' ? value : steps[depth].slice(1, -1)
    const example = (): string => {
      if (verb === 'renamed') return `${key} → ${field.b_name ?? field.b}`
      return verb === 'changed' ? `${key}, ${describeField({ ...field, label: within })[0]}` : key
    }
    const { noun } = table
    this.note(`${noun} ${verb}`, (amount) => `${count(amount, noun)} ${verb}`, `${steps[0]} ${key}`, example)
    return true
  }

  private addPacket({ name, change, request, subject }: Difference, fields: readonly FieldChange[]): void {
    const noun = Object.hasOwn(NOUNS, name) ? NOUNS[name] : `${name} packet`
    const verb = change === 'removed' ? 'missing' : change
    const [field] = name === 'modal_form_request' ? fields.flatMap(formChanges) : fields
    const example = (): string => {
      if (field === undefined) return request === undefined ? '' : `the answer to ${request}`
      const [line] = describeField(field)
      if (request === undefined) return subject === undefined ? line : `${subject}, ${line}`
      const label = field.label ?? field.path
      return `the ${name === 'text' ? 'reply to' : `${noun} of`} ${request} has another ${label}${line.slice(line.startsWith(label) ? label.length : 0)}`
    }
    this.note(`${name} ${change}`, (amount) => `${count(amount, noun)} ${verb}`, null, example)
  }
}

/** A form is JSON in a text. This names the keys of it that differ. */
function formChanges(change: FieldChange): FieldChange[] {
  const [a, b] = [change.a, change.b].map((text) => (typeof text === 'string' ? parseJson<Value>(text) : null))
  if (change.path !== 'data' || !isObject(a) || !isObject(b)) return [change]
  const keys = Object.keys({ ...a, ...b }).filter((key) => JSON.stringify(a[key]) !== JSON.stringify(b[key]))
  return keys.length === 0 ? [change] : keys.map((key) => ({ path: key, a: a[key], b: b[key] }))
}
