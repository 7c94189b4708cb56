import { ROOT, type Fields } from '../model/field.ts'
import type { ProblemKind } from '../model/problem.ts'
import { quotedName, serverFields, type SessionRule } from './rule.ts'

const UPPER_CASE: ProblemKind = {
  code: 'session.command_name',
  severity: 'error',
  meaning: "A command's name has a capital letter",
  cause: "A plugin's command is sent as it was registered",
  evidence: 'The game crashes: Dragonfly commit 25264a3e',
}
const DANGLING: ProblemKind = {
  code: 'session.command_index',
  severity: 'error',
  meaning: '`available_commands` points past the end of one of its lists, or gives a parameter no type',
  cause: "The server removed entries and kept the old indexes, or mixed up a type's flags",
  evidence: "The game crashes: ViaBedrock's CommandsStorage",
}

/** By a bit of a parameter's `enum_type`, in order of precedence: the list that its `value_type` points into. */
const LIST_BITS: readonly (readonly [number, string])[] = [
  [0x400, 'dynamic_enums'],
  [0x800, 'chained_subcommands'],
  [0x100, 'suffixes'],
  [0x20, 'enums'],
]
const IS_BASIC = 0x10
/** The basic types change with the version, and none has come near this. */
const HIGHEST_BASIC_TYPE = 255
const NO_ALIAS = -1

export const COMMANDS_RULE: SessionRule = {
  problems: [UPPER_CASE, DANGLING],
  packets: ['available_commands'],
  create: () => ({
    see(record) {
      const fields = serverFields(record)
      if (fields === null) return
      const sizes = new Map(fields.children(ROOT).map((row) => [fields.name(row), fields.childCount(row)]))
      const dangling = (list: string, index: number): string | null => {
        const size = sizes.get(list) ?? 0
        return index >= 0 && index < size ? null : `points at ${list}[${index}], and there are ${size}`
      }
      let reported = ROOT
      const report = (subject: number, path: string, row: number, fault: string | null): void => {
        // Each command or enum is reported once, since its name may be long.
        if (fault === null || subject === reported) return
        reported = subject
        const name = quotedName(fields, fields.child('name', subject))
        record.report(DANGLING, `${path} ${name} ${fault}; the game crashes`, fields.start(row), path)
      }
      fields.children(fields.child('enums')).forEach((choice, index) => {
        const values = fields.children(fields.child('values', choice))
        const stray = values.find((row) => dangling('enum_values', fields.number(row)) !== null)
        if (stray !== undefined) report(choice, `enums[${index}]`, stray, dangling('enum_values', fields.number(stray)))
      })
      fields.children(fields.child('command_data')).forEach((command, index) => {
        const path = `command_data[${index}]`
        const name = fields.child('name', command)
        if (/[A-Z]/.test(fields.textOf('name', command))) {
          const message = `the command ${quotedName(fields, name)} is not in lower case; the game crashes`
          record.report(UPPER_CASE, message, fields.start(name), `${path}.name`)
        }
        const alias = fields.numberOf('alias', command)
        if (alias !== NO_ALIAS) report(command, path, fields.child('alias', command), dangling('enums', alias))
        for (const parameter of parametersOf(fields, command)) {
          const [flags, type] = [fields.numberOf('enum_type', parameter), fields.numberOf('value_type', parameter)]
          const list = LIST_BITS.find(([bit]) => flags & bit)?.[1]
          const isBasic = (flags & IS_BASIC) !== 0 && type <= HIGHEST_BASIC_TYPE
          const typeless = `has a parameter of the unknown type 0x${(flags * 0x10000 + type).toString(16)}`
          report(command, path, parameter, list ? dangling(list, type) : isBasic ? null : typeless)
        }
      })
    },
  }),
}

function parametersOf(fields: Fields, command: number): number[] {
  return fields
    .children(fields.child('overloads', command))
    .flatMap((overload) =>
      fields.children(fields.field(overload).kind === 'list' ? overload : fields.child('parameters', overload)),
    )
}
