// The rules of `check` and `diff`. Both commands can read one file: each takes the keys and names that it knows.
import { createRequire } from 'node:module'
import type * as Jsonc from 'jsonc-parser'
import { isObject } from '../../model/json.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { CHECK_RULES } from '../check/options.ts'
import type { CheckRules } from '../check/result.ts'
import { DIFF_RULES, type DiffRules } from '../diff/rules/options.ts'
import { mergeRules, type KnownNames, type RuleKey } from './rule-table.ts'

export interface RulesOf {
  check: CheckRules
  diff: DiffRules
}

export type Command = keyof RulesOf
/** Gives the start of a message about the value at this JSON path. */
type Locate = (path: Jsonc.JSONPath) => string

export const TABLES: Readonly<Record<Command, Readonly<Record<string, RuleKey>>>> = {
  check: CHECK_RULES,
  diff: DIFF_RULES,
}
const COMMANDS = Object.keys(TABLES) as Command[]

/** Reads JSON that may have comments and trailing commas. Errors name the file and the line, and never quote bad JSON. */
export function parseRulesFile<C extends Command>(
  text: string,
  name: string,
  command: C,
  known: KnownNames,
): RulesOf[C] {
  // Loaded here, so that a run without a rules file does not wait for it.
  const jsonc: typeof Jsonc = createRequire(import.meta.url)('jsonc-parser')
  const lineAt = (offset: number): number =>
    text.slice(0, Math.min(offset, text.trimEnd().length)).split(/\r\n?|\n/).length
  const errors: Jsonc.ParseError[] = []
  let tree: Jsonc.Node | undefined
  try {
    tree = jsonc.parseTree(text, errors, { allowTrailingComma: true })
  } catch (error) {
    throw error instanceof RangeError ? new Trouble(`${name}: its brackets are nested too deeply`) : error
  }
  if (tree === undefined || errors.length > 0) {
    const { error, offset } = errors[0]
    const cause = jsonc.printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&')
    throw new Trouble(`${name}: it is not valid JSON (line ${lineAt(offset)}): ${cause.toLowerCase()}`)
  }
  const locate: Locate = (path) => `${name}: line ${lineAt(jsonc.findNodeAtLocation(tree, path)?.offset ?? 0)}: `
  const file = jsonc.getNodeValue(tree)
  if (!isObject(file)) throw new Trouble(`${locate([])}the rules must be a JSON object, such as {"ignore": ["text"]}`)

  const shared = Object.fromEntries(Object.entries(file).filter(([key]) => !Object.hasOwn(TABLES, key)))
  let rules = validate(shared, [command, ...COMMANDS.filter((other) => other !== command)], known, locate)
  for (const section of COMMANDS) {
    const own = file[section] ?? {}
    if (!isObject(own)) throw new Trouble(`${locate([section])}"${section}" must be an object with rules in it`)
    const valid = validate(own, [section], known, (path) => locate([section, ...path]))
    if (section === command) rules = mergeRules(rules, valid)
  }
  return rules
}

/** Validates rules that came as flags or library options. A key whose value is undefined counts as absent. */
export function validRules<C extends Command>(given: object, command: C, known: KnownNames): RulesOf[C] {
  return validate(given, [command], known, () => '')
}

/** Returns the rules of the first command. What only one of the other commands knows is validated and left out. */
function validate(given: object, commands: readonly Command[], known: KnownNames, locate: Locate): object {
  const rules: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue
    const owners = commands.filter((command) => Object.hasOwn(TABLES[command], key))
    const readers = owners.map((command) => TABLES[command][key])
    if (readers.length === 0) {
      const keys = commands.flatMap((command) => Object.keys(TABLES[command]))
      throw new Trouble(`${locate([key])}there is no rule "${key}"${suggestion(key, keys)}`)
    }
    if (!readers[0].fits(value)) throw new Trouble(`${locate([key])}"${key}" must be ${readers[0].form}`)
    const resolveItem = (item: string, index: number): string[] => {
      const results = readers.map((reader) => attempt(() => reader.resolve?.(item, known) ?? item))
      if (typeof results[0] === 'string') return [results[0]]
      if (results.some((result) => typeof result === 'string')) return []
      throw new Trouble(`${locate([key, index])}${key}: ${results[0].message}`)
    }
    const resolved = Array.isArray(value) && readers[0].resolve ? value.flatMap(resolveItem) : value
    if (owners[0] === commands[0]) rules[key] = resolved
  }
  return rules
}

function attempt(resolve: () => string): string | Trouble {
  try {
    return resolve()
  } catch (error) {
    if (error instanceof Trouble) return error
    throw error
  }
}
