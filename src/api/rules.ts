// The rules of `check` and `diff`, from a call's options or a command's flags, and from the rules file that they name.
import { mergeRules } from '../analysis/rules-file/rule-table.ts'
import { parseRulesFile, TABLES, validRules, type Command, type RulesOf } from '../analysis/rules-file/rules-file.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { readTextFile } from '../input/files/whole-file.ts'
import { createRegistry, PROBLEM_KINDS } from '../protocols/registry.ts'
import { READ_OPTIONS, type OptionKinds } from './arguments.ts'

/** Every option of the command's library call. `rulesOf` validates the values of the rules. */
export function optionKindsOf<Options>(command: Command): OptionKinds<Options> {
  const rules = Object.fromEntries(Object.keys(TABLES[command]).map((key) => [key, 'anything']))
  return { ...READ_OPTIONS, ...rules, rules: 'a string' } as OptionKinds<Options>
}

/** Validates the rules among these options, and adds them to the rules of the file. */
export function rulesOf<C extends Command>(
  command: C,
  options: RulesOf[C] & { readonly rules?: string | undefined },
  reading: ReadingOptions,
): RulesOf[C] {
  const known = { registry: createRegistry(reading), problemKinds: PROBLEM_KINDS }
  const given = Object.fromEntries(Object.entries(options).filter(([key]) => key in TABLES[command]))
  const { rules: path } = options
  const file = path === undefined ? {} : parseRulesFile(readTextFile(path), path, command, known)
  return mergeRules(file, validRules(given, command, known))
}
