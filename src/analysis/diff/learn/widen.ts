// The weakest further step that may explain the differences in one packet name.
import { CHUNK_PACKETS } from '../../../protocols/game/content/chunk-packets.ts'
import { Trouble } from '../../../support/trouble.ts'
import type { Difference, FieldChange } from '../difference.ts'
import { isKey, joinSteps, stepsOf } from '../rules/names.ts'
import type { Rules } from '../rules/rules.ts'
import type { Lessons } from './lessons.ts'
import { SCRIPTED_OR_RANDOM, takeChunksByPlace } from './timing.ts'

export interface Evidence {
  readonly name: string
  readonly found: readonly Difference[]
  readonly rules: Rules
  /** The runs are of a live server. */
  readonly isTimed: boolean
  readonly unmatchedPlaces: number
}

/** Packets that differ in one of these fields are different packets, so no rule is learnt for the field. */
const IDENTITY = /^(sha256|sender|target|entity_type)$/
/** With more entries that differ than this, a rule covers the field in all entries of the list. */
const FEW_ENTRIES = 3
/** Another run may differ by more than these two did. */
const HEADROOM = 3

export function widen(lessons: Lessons, evidence: Evidence): void {
  const { name, found, rules, isTimed } = evidence
  if (name === 'unknown') throw new Trouble('the runs differ in packets that have no name, which no rule can cover')
  const { isUnordered, method } = rules.of(name)
  const changed = found.filter(({ change, counts }) => change === 'changed' && counts === undefined)
  const has = (change: Difference['change']): boolean => found.some((difference) => difference.change === change)
  const takeShape = (reason: string): void =>
    lessons.take(name, lessons.hasTaken(name, 'shape') ? 'ignore' : 'shape', reason)

  const inShape = found.filter(({ counts }) => counts !== undefined)
  if (inShape.length > 0) {
    const fields = inShape.map(({ feature }) =>
      feature === undefined ? name : `${name}.${feature.replace(/ [^\]]*$/, '')}`,
    )
    for (const field of new Set(fields))
      lessons.take(firstNotIgnored(lessons, field), 'ignore', 'even its shape differs between the runs')
  } else if (found.some(({ place }) => place !== undefined)) {
    if (changed.length > 0) takeShape('the same places hold other blocks in each run')
    else
      lessons.set(
        'unmatched_places',
        HEADROOM * evidence.unmatchedPlaces,
        `${HEADROOM} times as many as only one of two runs reached`,
      )
  } else if (CHUNK_PACKETS.has(name) && !lessons.hasTaken('chunks', 'unordered')) takeChunksByPlace(lessons)
  else if (isTimed && SCRIPTED_OR_RANDOM.includes(name)) takeShape('differs by chance or timing between the runs')
  else if (!isUnordered && (has('moved') || (has('added') && has('removed')))) takeUnordered(lessons, name)
  else if ((has('added') || has('removed')) && method === 'sequence' && !lessons.hasTaken(name, 'repeated')) {
    lessons.take(name, 'repeated', 'comes a different number of times')
  } else if (changed.length === 0) takeShape('each run has some that the other lacks')
  else {
    const changes = changed.flatMap(({ fields }) => fields)
    const unstable = unstableChanges(changes)
    if (unstable.length === 0 && !isUnordered) return takeUnordered(lessons, name)
    const fields = fieldsToRelax(unstable.length > 0 ? unstable : changes, evidence).map((field) =>
      firstNotIgnored(lessons, field),
    )
    if (fields.includes(name)) return takeShape('each run has some that the other lacks')
    for (const field of new Set(fields)) {
      if (lessons.hasTaken(field, 'shape')) lessons.take(field, 'ignore', 'even its shape differs between the runs')
      else lessons.take(field, 'shape', 'has other values in each run')
    }
  }
}

function takeUnordered(lessons: Lessons, name: string): void {
  lessons.take(name, 'unordered', 'comes in another order')
}

/** A rule cannot name an NBT tag with a dot in its name. If a field differs in spite of its rule, the next rule is on its parent. */
function firstNotIgnored(lessons: Lessons, field: string): string {
  const steps = stepsOf(field)
  const ignored = steps.findIndex(
    (_, last) => last > 0 && lessons.hasTaken(joinSteps(steps.slice(0, last + 1)), 'ignore'),
  )
  return joinSteps(ignored === -1 ? steps : steps.slice(0, ignored))
}

/** Without list indexes, and without a remark such as "(NBT type)". */
function plainPath(path: string): string {
  return path.replace(/\[\d*\]| \((NBT type|NBT root name|order of keys)\)$/g, '')
}

function byPath(changes: readonly FieldChange[]): Map<string, FieldChange[]> {
  const groups = new Map<string, FieldChange[]>()
  for (const change of changes) {
    const path = plainPath(change.path)
    if (groups.get(path)?.push(change) === undefined) groups.set(path, [change])
  }
  return groups
}

/** A field whose values are the same on both sides, only in other packets, differs because the wrong packets were paired. */
function unstableChanges(changes: readonly FieldChange[]): FieldChange[] {
  return [...byPath(changes).values()].flatMap((group) => {
    const [a, b] = (['a', 'b'] as const).map((which) =>
      group
        .map((change) => JSON.stringify(change[which]) ?? '')
        .sort()
        .join(),
    )
    return a === b ? [] : group
  })
}

/** Floats are relaxed first and ids last, since the other fields may be equal once the packets are paired without the floats. */
function fieldsToRelax(changes: readonly FieldChange[], { name, rules, isTimed }: Evidence): string[] {
  const rank = (path: string): number => {
    const rule = stepsOf(path).reduce((parent, step) => parent.child(step), rules.of(name).root)
    return rule.isFloat ? 0 : rule.id !== null || IDENTITY.test(path) ? 2 : 1
  }
  const groups = [...byPath(changes)]
  const first = Math.min(...groups.map(([path]) => rank(path)))
  return groups
    .filter(([path]) => rank(path) === first)
    .flatMap(([path, group]) => {
      if (IDENTITY.test(path)) return [name]
      const entries = new Set(group.map(({ label = path }) => plainPath(label)))
      // An entry is known by its key only while the key stays the same, and what holds for one player holds for all.
      const isKeyChanging = group.some(({ label = '', a }) =>
        stepsOf(label).some((step) => isKey(step) && step === `[${a}]`),
      )
      const paths = entries.size <= FEW_ENTRIES && !isKeyChanging && name !== 'player_list' ? [...entries] : [path]
      // Something that moves along one axis in these runs may move along another in the next.
      return paths.map((own) => `${name}.${isTimed ? own.replace(/\.[xyz]$/, '') : own}`)
    })
}
