// The user's own rules: records that must not occur, and records that must.
import type { Filter } from '../../filter/filter.ts'
import type { LayerRecord } from '../../model/record.ts'
import { isWithin, parseInterval } from '../../protocols/game/schema/bounds.ts'
import { USER_PROBLEMS } from '../../rules/user-problems.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { SEVERITIES, type CheckRules, type ProblemGroup, type UserRule } from './result.ts'

/** What each key of a row must look like. */
const FORMS: Readonly<Record<keyof UserRule, readonly [RegExp, string]>> = {
  when: [/\S/, 'a filter'],
  name: [/^[a-z][a-z\d_]*$/, 'a word in lower case, such as no_debug_text'],
  severity: [new RegExp(`^(${SEVERITIES.join('|')})$`, 'i'), `one of ${SEVERITIES.join(', ')}`],
  protocols: [/^(\d+|\d+\.\.\d*|\.\.\d+)$/, 'protocol numbers, such as "898", "898.." or "766..898"'],
  field: [/\S/, "a field's path"],
  effect: [/\S/, 'text'],
  source: [/\S/, 'text'],
}

interface CompiledRule {
  readonly rule: UserRule
  readonly isExpected: boolean
  /** How reports name the filter. */
  readonly label: string
  readonly matches: (record: LayerRecord) => boolean
  /** For a `forbid` rule: the matches, by record name. */
  readonly groups: Map<string, ProblemGroup>
  hasMatched: boolean
}

export class UserRules {
  readonly caveats: string[] = []
  private readonly rules: readonly CompiledRule[]

  /**
   * Throws Trouble for a row with a wrong key or filter. A filter may hold real names and addresses, so an anonymous
   * report gives only its number.
   */
  constructor(
    { forbid = [], expect = [] }: CheckRules,
    compile: (text: string) => Filter | null,
    isAnonymous: boolean,
  ) {
    const compileRule = (given: string | UserRule, index: number, isExpected: boolean): CompiledRule => {
      const rule = validRule(typeof given === 'string' ? { when: given } : given, isExpected ? 'expect' : 'forbid')
      const filter = compile(rule.when) as Filter
      const protocols = rule.protocols === undefined ? null : parseInterval(String(rule.protocols))
      this.caveats.push(...filter.caveats)
      const matches = (record: LayerRecord): boolean =>
        (protocols === null || isWithin(record.side?.connection.protocol ?? NaN, protocols)) && filter.matches(record)
      const label = isAnonymous ? `number ${index + 1}` : rule.when
      return { rule, isExpected, label, matches, groups: new Map(), hasMatched: false }
    }
    this.rules = [
      ...forbid.map((rule, index) => compileRule(rule, index, false)),
      ...expect.map((rule, index) => compileRule(rule, index, true)),
    ]
  }

  get isEmpty(): boolean {
    return this.rules.length === 0
  }

  record(record: LayerRecord): void {
    for (const compiled of this.rules) {
      if ((compiled.isExpected && compiled.hasMatched) || !compiled.matches(record)) continue
      compiled.hasMatched = true
      if (compiled.isExpected) continue
      const { layer, name } = record.type
      const group = compiled.groups.get(name)
      if (group !== undefined) group.count = Number(group.count) + 1
      else {
        const place = {
          layer,
          name,
          frame: record.origin.stamp.number,
          connection: record.side?.connection.number ?? null,
        }
        compiled.groups.set(name, { ...groupOf(compiled, 'this matches the forbidden'), ...place })
      }
    }
  }

  /** An expected record is missing only if the whole input was seen. `frames` is the number of its last frame. */
  problems(frames: number, hasSeenAll: boolean): ProblemGroup[] {
    return this.rules.flatMap((compiled) => {
      if (!compiled.isExpected) return [...compiled.groups.values()]
      return compiled.hasMatched || !hasSeenAll
        ? []
        : { ...groupOf(compiled, 'no record matches the expected'), frame: frames }
    })
  }
}

function groupOf({ rule, isExpected, label }: CompiledRule, finding: string): ProblemGroup {
  const { name, severity = 'error', field = null, effect, source } = rule
  return {
    severity: severity.toLowerCase() as ProblemGroup['severity'],
    code: name === undefined ? USER_PROBLEMS[isExpected ? 'missing' : 'forbidden'].code : `user.${name}`,
    layer: null,
    name: null,
    field,
    count: 1,
    frame: 0,
    connection: null,
    message: `${finding} filter ${label}${effect ? `; ${effect}` : ''}${source ? ` (${source})` : ''}`,
  }
}

function validRule(rule: UserRule, list: string): UserRule {
  for (const [key, value] of Object.entries({ when: undefined, ...(rule as object) })) {
    if (!Object.hasOwn(FORMS, key))
      throw new Trouble(`a row of ${list} has no key "${key}"${suggestion(key, Object.keys(FORMS))}`)
    const [pattern, form] = FORMS[key as keyof UserRule]
    const isText = typeof value === 'string' || (key === 'protocols' && typeof value === 'number')
    if (value === undefined && key !== 'when') continue
    if (!isText || !pattern.test(String(value))) throw new Trouble(`in a row of ${list}, "${key}" must be ${form}`)
  }
  return rule
}
