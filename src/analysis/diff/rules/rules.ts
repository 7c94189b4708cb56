import { ABSENT, type Field, type Fields } from '../../../model/field.ts'
import type { Registry } from '../../../model/registry.ts'
import type { Value } from '../../../model/json.ts'
import {
  ID_FIELDS,
  INTRODUCTIONS,
  METADATA_ID_KEYS,
  METADATA_PACKETS,
  type IdKind,
} from '../../../protocols/game/names/ids.ts'
import { CLOCK_PACKETS, SIGN_IN, VOLATILE_FIELDS, VOLATILE_PACKETS, VOLATILE_SIGN_IN } from './defaults.ts'
import { withNoiseSpelledOut, type DiffRules } from './options.ts'

/** How a packet or a field is compared. A list shares its rule with its items. */
export class Rule {
  /** If it is left out: what the summary calls it. */
  leftOutAs: string | null = null
  id: IdKind | null = null
  /** Every number here is a float, even a whole one. */
  isFloat = false
  hasOrderedKeys = false
  /** On entity metadata: the rule for an entry that holds an entity's id. */
  idEntry: Rule | null = null
  readonly children = new Map<string, Rule>()
  /** For the children that have no rule of their own. */
  others: Rule = this

  child(name: string): Rule {
    return this.children.get(name) ?? this.others
  }

  entry(key: unknown): Rule {
    return this.idEntry !== null && METADATA_ID_KEYS.has(key) ? this.idEntry : this
  }
}

/** The key of an entry of entity metadata, which says whether its value is an id. */
export function entryKey(fields: Fields, entry: number): Value | undefined {
  const row = fields.child('key', entry)
  return row === ABSENT ? undefined : fields.value(row)
}

export interface PacketRule {
  readonly name: string
  readonly root: Rule
  readonly isUnordered: boolean
  /** Of several equal packets, only the first counts. */
  readonly mayRepeat: boolean
  /** It helps to match ids even when it is not compared. */
  readonly isIntroduction: boolean
  readonly mayHoldFloats: boolean
  /** Its payloads may differ in their bytes and still be equal. */
  readonly holdsChunks: boolean
}

const PLAIN = new Rule()
const ORDERED = Object.assign(new Rule(), { hasOrderedKeys: true })

/** The user's options and the default rules, as a tree for each packet. */
export class Rules {
  readonly tolerance: number
  readonly isStrict: boolean
  private readonly unordered: ReadonlySet<string>
  private readonly repeated: ReadonlySet<string>
  /** By `packet` or `packet.path`. */
  private readonly leftOut = new Map<string, string>()
  private readonly packets = new Map<string, PacketRule>()

  constructor(
    private readonly registry: Registry,
    { ignore = [], unordered = [], repeated = [], tolerance = 0, strict = false }: DiffRules,
  ) {
    this.tolerance = tolerance
    this.isStrict = strict
    this.repeated = new Set([...withNoiseSpelledOut(repeated), ...(strict ? [] : CLOCK_PACKETS)])
    this.unordered = new Set([...withNoiseSpelledOut(unordered), ...this.repeated])
    if (!strict) {
      for (const name of VOLATILE_PACKETS) this.leftOut.set(name, name)
      for (const path of VOLATILE_SIGN_IN) this.leftOut.set(path, SIGN_IN)
    }
    for (const given of ignore) for (const name of withNoiseSpelledOut([given])) this.leftOut.set(name, given)
  }

  of(name: string): PacketRule {
    let packet = this.packets.get(name)
    if (packet === undefined) this.packets.set(name, (packet = this.build(name)))
    return packet
  }

  private build(name: string): PacketRule {
    const root = newRule(PLAIN)
    let mayHoldFloats = false
    for (const [path, forms] of this.registry.paths(name)) {
      const rule = ruleAt(root, path.split('.'))
      const isOpen = forms.some((form) => form.open)
      const hasFloat = forms.some(isFloat)
      mayHoldFloats ||= hasFloat || isOpen
      rule.isFloat = hasFloat && !forms.some((form) => form.kind === 'integer')
      if (!this.isStrict) applyDefaults(rule, `${name}.${path}`)
      else if (isOpen) Object.assign(rule, { hasOrderedKeys: true, others: ORDERED })
    }
    for (const [path, label] of this.leftOut) {
      const [packet, ...steps] = path.split('.')
      if (packet === name) ruleAt(root, steps).leftOutAs = label
    }
    if (!this.isStrict && METADATA_PACKETS.includes(name)) allowIdEntries(ruleAt(root, ['metadata']))
    const isIntroduction = !this.isStrict && INTRODUCTIONS.has(name)
    const holdsChunks = this.registry.typesNamed(name).some(({ content }) => content !== null)
    const [isUnordered, mayRepeat] = [this.unordered.has(name), this.repeated.has(name)]
    return { name, root, isUnordered, mayRepeat, isIntroduction, mayHoldFloats, holdsChunks }
  }
}

function isFloat({ kind }: Field): boolean {
  return kind === 'float' || kind === 'double'
}

function newRule(others: Rule): Rule {
  return Object.assign(new Rule(), { others, hasOrderedKeys: others.hasOrderedKeys })
}

function ruleAt(root: Rule, steps: readonly string[]): Rule {
  return steps.reduce((parent, step) => {
    const rule = parent.children.get(step) ?? newRule(parent.others)
    parent.children.set(step, rule)
    return rule
  }, root)
}

function applyDefaults(rule: Rule, path: string): void {
  rule.leftOutAs = VOLATILE_FIELDS.find(([, pattern]) => pattern.test(path))?.[0] ?? null
  rule.id = ID_FIELDS.find(([, pattern]) => pattern.test(path))?.[0] ?? null
}

function allowIdEntries(metadata: Rule): void {
  const entry = (metadata.idEntry = newRule(PLAIN))
  for (const [name, rule] of metadata.children) entry.children.set(name, rule)
  const { leftOutAs } = metadata.child('value')
  entry.children.set('value', Object.assign(newRule(PLAIN), { id: 'unique', leftOutAs }))
}
