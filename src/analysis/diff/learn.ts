// Finds the narrowest rules under which runs that should be equal are equal.
import { Trouble } from '../../support/trouble.ts'
import type { Difference } from './difference.ts'
import { mergeRules } from '../rules-file/rule-table.ts'
import type { DiffRules } from './rules/options.ts'

/** Gives all the differences between the runs under these options. */
export type CompareRuns = (options: DiffRules) => Promise<Difference[]>

const KINDS = ['unordered', 'repeated', 'ignore'] as const
type Learnt = Record<(typeof KINDS)[number], Set<string>>

/** What a difference's `path` may be besides a field. */
const WHOLE_PACKET: readonly string[] = ['sha256', 'sender', 'target']

/** Widens the rules until nothing differs, and then takes back each that the others have made needless. */
export async function learnRules(given: DiffRules, compare: CompareRuns): Promise<DiffRules> {
  const learnt: Learnt = { unordered: new Set(), repeated: new Set(), ignore: new Set() }
  const options = (): DiffRules =>
    mergeRules(given, Object.fromEntries(KINDS.map((kind) => [kind, [...learnt[kind]].sort()])))
  for (let found; (found = await compare(options())).length > 0;) {
    const names = new Set(found.map(({ name }) => name))
    for (const name of names)
      widen(
        learnt,
        name,
        found.filter((difference) => difference.name === name),
      )
  }

  // A field that differed between packets in their own order needs its rule. Any other may have been paired wrongly.
  const reordered = new Set([...learnt.unordered, ...learnt.repeated])
  for (const kind of KINDS) {
    for (const rule of [...learnt[kind]]) {
      if (kind === 'ignore' && !reordered.has(rule.split('.')[0])) continue
      learnt[kind].delete(rule)
      if ((await compare(options())).length > 0) learnt[kind].add(rule)
    }
  }
  return options()
}

/** Takes the smallest step for one packet: any order, then fields, then repeats, and at last the whole packet. */
function widen(learnt: Learnt, name: string, found: readonly Difference[]): void {
  if (name === 'unknown') throw new Trouble('the runs differ in packets that have no name, which no rule can cover')
  const changed = found.filter(({ change }) => change === 'changed')
  const isOneChange = found.length === 1 && changed.length === 1
  const paths = changed.flatMap(({ fields }) => fields.map(({ path }) => path))
  if (!isOneChange && !learnt.unordered.has(name)) learnt.unordered.add(name)
  else if (changed.length > 0) {
    for (const rule of new Set(paths.map((path) => ruleFor(learnt, name, path)))) ignore(learnt, rule)
  } else if (!learnt.repeated.has(name)) learnt.repeated.add(name)
  else ignore(learnt, name)
}

/** A rule cannot name a list's item, or an NBT name with a dot. If a path is still there after its rule, its parent goes. */
function ruleFor({ ignore }: Learnt, name: string, path: string): string {
  if (WHOLE_PACKET.includes(path)) return name
  const steps = [name, ...path.replace(/\[\d*\]| \((NBT type|NBT root name|order of keys)\)$/g, '').split('.')]
  const tried = steps.findIndex((_, last) => ignore.has(steps.slice(0, last + 1).join('.')))
  return steps.slice(0, tried === -1 ? steps.length : tried).join('.')
}

function ignore(learnt: Learnt, rule: string): void {
  for (const other of learnt.ignore) {
    if (rule.startsWith(`${other}.`)) return
    if (other.startsWith(`${rule}.`)) learnt.ignore.delete(other)
  }
  learnt.ignore.add(rule)
  learnt.unordered.delete(rule)
  learnt.repeated.delete(rule)
}
