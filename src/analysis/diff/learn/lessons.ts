import { safeJson } from '../../../output/escape.ts'
import { mergeRules } from '../../rules-file/rule-table.ts'
import { joinSteps, stepsOf } from '../rules/names.ts'
import type { DiffRules } from '../rules/options.ts'

/** From the weakest step to the strongest. `repeated` stands for the rules `repeated` and `shape` together. */
export const STEPS = ['exact', 'unordered', 'repeated', 'shape', 'ignore'] as const
export type Step = (typeof STEPS)[number]
type Setting = 'interleaved' | 'margin' | 'unmatched_places'

interface Lesson {
  /** An index into STEPS, or the value of a setting. */
  readonly level: number
  readonly reason: string
}

const KEYS_OF_STEP: Readonly<Record<Step, readonly (keyof DiffRules)[]>> = {
  exact: [],
  unordered: ['unordered'],
  repeated: ['repeated', 'shape'],
  shape: ['shape'],
  ignore: ['ignore'],
}
const KEY_ORDER: readonly (keyof DiffRules)[] = [
  ...(['filter', 'until', 'strict', 'tolerance', 'interleaved', 'margin', 'unmatched_places'] as const),
  ...(['unordered', 'repeated', 'shape', 'ignore'] as const),
]

/** The rules that have been learnt, each with its reason. A rule only ever gets stronger. */
export class Lessons {
  /** By the name of a packet or a field. */
  private readonly names = new Map<string, Lesson>()
  private readonly settings = new Map<Setting, Lesson>()

  constructor(private readonly given: DiffRules) {}

  /** The strongest of each rule. */
  static union(given: DiffRules, all: readonly Lessons[]): Lessons {
    const union = new Lessons(given)
    for (const { names, settings } of all) {
      for (const [name, lesson] of names) raise(union.names, name, lesson)
      for (const [setting, lesson] of settings) raise(union.settings, setting, lesson)
    }
    return union
  }

  hasTaken(name: string, step: Step): boolean {
    return (this.names.get(name)?.level ?? 0) >= STEPS.indexOf(step)
  }

  take(name: string, step: Step, reason: string): void {
    raise(this.names, name, { level: STEPS.indexOf(step), reason })
  }

  set(setting: Setting, level: number, reason: string): void {
    if (level > Number(this.given[setting] ?? 0)) raise(this.settings, setting, { level, reason })
  }

  /** The given rules together with the learnt ones. */
  rules(): DiffRules {
    return this.learnt().reduce<DiffRules>(
      (rules, [key, value]) => mergeRules(rules, { [key]: typeof value === 'string' ? [value] : value }),
      this.given,
    )
  }

  /** A rules file. Without a `heading` it has no comments, and is plain JSON. */
  file(heading: readonly string[] | null): string {
    const rules = this.rules()
    const reasons = new Map(this.learnt().map(([key, value, reason]) => [`${key} ${value}`, reason]))
    const comment = (key: string, value: unknown): string =>
      heading === null ? '' : ` // ${reasons.get(`${key} ${value}`) ?? 'given with --learn'}`
    const keys = KEY_ORDER.filter((key) => [rules[key] ?? []].flat().length > 0)
    const comma = (index: number, all: readonly unknown[]): string => (index < all.length - 1 ? ',' : '')
    const members = keys.flatMap((key, index) => {
      const value = rules[key]
      if (!Array.isArray(value)) return `  "${key}": ${safeJson(value)}${comma(index, keys)}${comment(key, value)}`
      const items = [...new Set(value)].map(
        (name, at, all) => `    ${safeJson(name)}${comma(at, all)}${comment(key, name)}`,
      )
      return [`  "${key}": [`, ...items, `  ]${comma(index, keys)}`]
    })
    return [...(heading ?? []).map((line) => `// ${line}`), '{', ...members, '}\n'].join('\n')
  }

  /** Each rule with its key, its name or value, and its reason. A rule that a stronger one covers is left out. */
  private learnt(): [key: keyof DiffRules, value: string | number | boolean, reason: string][] {
    const isCovered = (name: string, step: Step): boolean =>
      stepsOf(name).some((_, length, steps) => length > 0 && this.hasTaken(joinSteps(steps.slice(0, length)), step))
    const names = [...this.names].filter(([name, { level }]) => !isCovered(name, STEPS[level]))
    return [
      ...[...this.settings].map(([key, { level, reason }]) => [key, key === 'interleaved' || level, reason] as const),
      ...names
        .sort(([first], [second]) => (first < second ? -1 : 1))
        .flatMap(([name, { level, reason }]) => KEYS_OF_STEP[STEPS[level]].map((key) => [key, name, reason] as const)),
    ].map((rule) => [...rule])
  }
}

function raise<Key>(lessons: Map<Key, Lesson>, key: Key, lesson: Lesson): void {
  if (lesson.level > (lessons.get(key)?.level ?? 0)) lessons.set(key, lesson)
}
