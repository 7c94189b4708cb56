// The sources of the manual's look-up tables. fill-tables.ts says how a page uses them.
import { expandGroups } from '../../src/analysis/diff/rules/names.ts'
import { createVocabulary } from '../../src/api/filter.ts'
import { HELP } from '../../src/cli/view/keys.ts'
import { LAYERS } from '../../src/model/json.ts'
import { bundledReleases } from '../../src/protocols/game/layout/releases.ts'
import { createRegistry, PROBLEM_KINDS } from '../../src/protocols/registry.ts'
import { LIMITS } from '../../src/support/limits.ts'
import { helpOf, membersOf, type HelpEntry } from './declarations.ts'
import type { Row, TableSource } from './fill-tables.ts'

export const code = (text: string) => `\`${text}\``
const codes = (names: readonly string[]) => names.map(code).join(', ')
const withFlagsAsCode = (help: string) => help.replace(/(?<=^|[ (])(-T \w+|--?[a-zA-Z][\w-]*)/g, code)

/** Groups the items, in the order in which the groups first appear. */
function grouped<Item>(items: readonly Item[], groupOf: (item: Item) => string): [string, Item[]][] {
  return [...new Set(items.map(groupOf))].map((group) => [group, items.filter((item) => groupOf(item) === group)])
}

/** `problems PREFIX…` */
const problems: TableSource = (prefixes) =>
  PROBLEM_KINDS.filter((kind) => prefixes.includes(kind.code.split('.')[0])).map((kind) => ({
    Code: code(kind.code),
    Severity: kind.severity,
    Hides: kind.hidesPackets ? 'yes' : '',
    Meaning: kind.meaning,
    'Usual cause': kind.cause,
  }))

/** The code does not sort the limits by topic, so the page says which of them a table has. */
const limits: TableSource = (_, listed) =>
  listed.flatMap((cell) =>
    Object.entries(LIMITS)
      .filter(([name]) => code(name) === cell)
      .map(([name, value]) => ({ Limit: cell, Value: limitText(name, value) })),
  )

function limitText(name: string, value: number): string {
  if (name.endsWith('Seconds')) return `${value.toLocaleString('en')} s`
  if (!/Bytes$|^searchDepth$|^baselineLine$/.test(name)) return value.toLocaleString('en')
  const power = [3, 2, 1, 0].find((power) => value % 1024 ** power === 0)!
  return `${value / 1024 ** power} ${['bytes', 'KiB', 'MiB', 'GiB'][power]}`
}

export const commandEntries = () => helpOf('list').filter(({ section }) => section === 'Commands')

const commands: TableSource = () =>
  commandEntries().map(({ name, description }) => ({ Command: code(name), Job: withFlagsAsCode(description) }))

const flagsOf = (command: string) =>
  helpOf(command).filter(({ name }) => name.startsWith('-') && !/--(help|version)$/.test(name))

const isAsInList = ({ name, description }: HelpEntry) =>
  flagsOf('list').some((flag) => flag.name === name && flag.description === description)

/** The flags that the list does not have, or has with another meaning. */
export const ownFlagsOf = (command: string) => flagsOf(command).filter((flag) => !isAsInList(flag))

/** `flags list SECTION`, or `flags COMMAND`, or `flags COMMAND INTERFACE` with the keys of its rules file. */
const flags: TableSource = ([command, detail]) => {
  if (command === 'list') {
    return flagsOf(command)
      .filter(({ section }) => section === detail)
      .map(flagRow)
  }
  const rules = detail === undefined ? [] : membersOf(detail)
  const ruleOf = ({ name }: HelpEntry) => rules.find((rule) => name.endsWith(`--${rule.name.replaceAll('_', '-')}`))
  const isListed = (flag: HelpEntry) => !isAsInList(flag) || ruleOf(flag) !== undefined
  const shared = flagsOf(command).filter((flag) => !isListed(flag))
  return [
    ...flagsOf(command)
      .filter(isListed)
      .map((flag) => ({ flag, rule: ruleOf(flag) }))
      .map(({ flag, rule }) => ({
        ...flagRow(flag),
        'In a rules file': rule ? code(`${rule.name}: ${rule.type}`) : '',
      })),
    {
      Flag: 'Others',
      Meaning: `As in [the list](commands.md#flags): ${codes(shared.map(({ name }) => name.split(',')[0]))}`,
    },
  ]
}

const flagRow = ({ name, description }: HelpEntry): Row => ({
  Flag: codes(name.split(', ')),
  Meaning: withFlagsAsCode(description),
})

/** `keys INTERFACE…` */
const keys: TableSource = (interfaces) =>
  interfaces
    .flatMap(membersOf)
    .map(({ name, type, comment }) => ({ Key: code(name), Type: code(type), Meaning: comment.replace(/\.$/, '') }))

/** The names in filters that are neither a record's name nor one of its fields. */
const filterNames: TableSource = () => {
  const records = createRegistry({}).names()
  const builtIn = createVocabulary({})
    .entries(() => false)
    .filter(({ name }) => !records.includes(name) || (LAYERS as string[]).includes(name))
  const groupOf = ({ name, type }) => {
    if (name.includes('.')) return code(`${name.split('.')[0]}.*`)
    return type === 'records' ? 'Sets of records' : 'Values'
  }
  return grouped(builtIn, groupOf).map(([Group, entries]) => ({ Group, Names: codes(entries.map(({ name }) => name)) }))
}

/** `packetGroups NAME…` */
const packetGroups: TableSource = (names) =>
  names.map((name) => ({ Group: code(name), Packets: codes(expandGroups([name])) }))

const versions: TableSource = () =>
  grouped(bundledReleases(), ({ version }) => version.split('.', 2).join('.')).map(([Series, releases]) => ({
    Series,
    'Releases, with their protocol numbers': releases
      .map(({ version, protocol }) => `${version} (${protocol})`)
      .join(', '),
  }))

const viewKeys: TableSource = () => HELP.map(([keys, Job]) => ({ Keys: codes(keys.split(/ {2,}/)), Job }))

export const SOURCES = { problems, limits, commands, flags, keys, filterNames, packetGroups, versions, viewKeys }
