import { isFloat } from '../../../model/field.ts'
import type { RecordType } from '../../../model/record.ts'
import { declaredPaths } from '../../../model/registry.ts'
import { CHUNK_PACKETS } from '../../../protocols/game/content/chunk-packets.ts'
import { ID_FIELDS, INTRODUCTIONS, METADATA_ID_KEYS, METADATA_PACKETS } from '../../../protocols/game/names/ids.ts'
import {
  CLOCK_PACKETS,
  ECHO_FIELDS,
  JOIN_PACKETS,
  ORIGIN_FIELDS,
  REQUESTS,
  SIGN_IN,
  VOLATILE_FIELDS,
  VOLATILE_PACKETS,
  VOLATILE_SIGN_IN,
} from './defaults.ts'
import { FieldRule } from './field-rule.ts'
import { ENTITY_IDS, expandGroups, stepsOf } from './names.ts'
import type { DiffRules } from './options.ts'
import { INDEXES, NBT_TABLES, TABLES } from './tables.ts'

/**
 * How the packets of one name are compared.
 * - `sequence`: one by one, in order or not.
 * - `place`: by the chunks and sub-chunks in them.
 * - `shape`: by the kinds that occur, and how often.
 * - `shape and values`: by shape, and by the values in the kinds that both runs have.
 */
export type Method = 'sequence' | 'place' | 'shape' | 'shape and values' | 'none'

/** `answer` is a `set_time` that answers a command. `placed` is a packet whose chunks could all be given their places. */
export type Variant = 'plain' | 'answer' | 'placed'

export interface PacketRule {
  readonly name: string
  readonly variant: Variant
  /** Two packets can be paired as a change only if they have the same value here. */
  readonly pairsAs: string
  readonly method: Method
  readonly root: FieldRule
  readonly isUnordered: boolean
  /** Of several equal packets, only the first counts. */
  readonly mayRepeat: boolean
  /** Its order counts only among the packets of the same name. */
  readonly isInterleaved: boolean
  /** The weight of the packet's vote on which ids match. A packet with more than 0 votes even when it is not compared. */
  readonly authority: number
  readonly mayHoldFloats: boolean
  /** Two rules with the same signature give a packet the same fingerprint. */
  readonly signature: string
}

export const BLOBS = 'client_cache_miss_response'
/** A rule on one of these fields is about a packet's bytes, so the packet cannot be taken apart into places. */
const CHUNK_BYTES = /^\w+(\.entries)?$|\.(payload|data|blobs|blob_id|x|z|d[xyz]|origin)\b/
/** A request outvotes its answers, so that a wrong id is reported on the answer. */
const REQUEST_AUTHORITY = 16

/** The user's rules and the default rules, as a tree for each packet. */
export class Rules {
  readonly tolerance: number
  readonly isStrict: boolean
  readonly margin: number
  readonly matchesEntitiesByType: boolean
  private readonly unordered: ReadonlySet<string>
  private readonly repeated: ReadonlySet<string>
  private readonly shaped: ReadonlySet<string>
  /** For each `packet` or `packet.path`, what the report calls it. */
  private readonly ignored: ReadonlyMap<string, string>
  private readonly packets: Record<Variant, Map<string, PacketRule>> = {
    plain: new Map(),
    answer: new Map(),
    placed: new Map(),
  }

  /** `layouts` are those that have been seen. Compiling those of every release would double the time of a small comparison. */
  constructor(
    readonly given: DiffRules,
    private readonly layouts: Set<RecordType> = new Set(),
  ) {
    const { ignore = [], shape = [], unordered = [], repeated = [] } = given
    this.tolerance = given.tolerance ?? 0
    this.isStrict = given.strict ?? false
    this.margin = given.margin ?? 0
    this.matchesEntitiesByType = shape.includes(ENTITY_IDS)
    this.shaped = new Set(expandGroups(shape))
    this.repeated = new Set(expandGroups(repeated))
    this.unordered = new Set([...expandGroups(unordered), ...this.repeated])
    const defaults = [
      ...VOLATILE_PACKETS.map((name) => [name, name] as const),
      ...VOLATILE_SIGN_IN.map((path) => [path, SIGN_IN] as const),
    ]
    const chosen = ignore.flatMap((label) => expandGroups([label]).map((name) => [name, label] as const))
    this.ignored = new Map(this.isStrict ? chosen : [...defaults, ...chosen])
  }

  /** Other rules for the same packets. */
  with(given: DiffRules): Rules {
    return new Rules(given, this.layouts)
  }

  /** Must be called for each packet before `of`. A new layout may have fields that the default rules cover. */
  see(layout: RecordType): void {
    if (this.layouts.has(layout)) return
    this.layouts.add(layout)
    for (const rules of Object.values(this.packets)) rules.delete(layout.name)
  }

  of(name: string, variant: Variant = 'plain'): PacketRule {
    let rule = this.packets[variant].get(name)
    if (rule === undefined) this.packets[variant].set(name, (rule = this.build(name, variant)))
    return rule
  }

  /** Whether these packets are compared by place, where their chunks can be placed. */
  isByPlace(name: string): boolean {
    if (this.isStrict || !CHUNK_PACKETS.has(name) || !this.unordered.has(name)) return false
    if (this.namesIn(name).some((rule) => CHUNK_BYTES.test(rule))) return false
    // A blob gets its place from the packets that announce it.
    return name !== BLOBS || (this.isByPlace('level_chunk') && this.isByPlace('subchunk'))
  }

  private methodOf(name: string, variant: Variant): Method {
    if (this.ignored.has(name)) return 'none'
    if (variant === 'placed' && this.isByPlace(name)) return 'place'
    if (variant === 'answer' || !this.shaped.has(name)) return 'sequence'
    return this.repeated.has(name) ? 'shape and values' : 'shape'
  }

  /** The ignored and shaped names that are this packet or a field of it. */
  private namesIn(packet: string): string[] {
    return [...this.ignored.keys(), ...this.shaped].filter((name) => name === packet || name.startsWith(`${packet}.`))
  }

  private build(name: string, variant: Variant): PacketRule {
    const { isStrict } = this
    const method = this.methodOf(name, variant)
    const root = new FieldRule()
    let mayHoldFloats = false
    const fields = [...this.layouts].flatMap((layout) => (layout.name === name ? layout.fields : []))
    for (const [path, forms] of declaredPaths(fields)) {
      const rule = root.at(path.split('.'))
      const isOpen = forms.some((form) => form.open)
      const hasFloat = forms.some(isFloat)
      mayHoldFloats ||= hasFloat || isOpen
      rule.isFloat = hasFloat && !forms.some((form) => form.kind === 'integer')
      if (isStrict && isOpen) rule.hasOrderedKeys = true
      if (!isStrict && variant !== 'answer') applyDefaults(rule, `${name}.${path}`, method)
    }
    if (!isStrict) applyUndeclaredDefaults(root, name)

    // A rule on all the entries of a list comes first, because the rule on one entry starts as a copy of it.
    const names = this.namesIn(name).sort((first, second) => first.split('[').length - second.split('[').length)
    for (const path of names) {
      const steps = stepsOf(path).slice(1)
      for (const rule of root.allAt(steps)) {
        if (this.ignored.has(path)) rule.leftOutAs = this.ignored.get(path) ?? null
        else if (steps.length > 0) rule.strictness = method === 'shape and values' ? 'tally' : 'shape'
      }
    }
    const isClock = !isStrict && CLOCK_PACKETS.includes(name)
    const authority = isStrict ? 0 : REQUESTS.includes(name) ? REQUEST_AUTHORITY : Number(INTRODUCTIONS.has(name))
    return {
      name,
      variant,
      method,
      root,
      authority,
      mayHoldFloats,
      pairsAs: variant === 'answer' ? `${name} answer` : name,
      isUnordered: isClock || this.unordered.has(name),
      mayRepeat: variant !== 'answer' && (isClock || this.repeated.has(name)),
      isInterleaved: this.given.interleaved === true && !JOIN_PACKETS.includes(name),
      signature: [
        method === 'shape and values',
        ...names.filter((path) => path !== name).map((path) => [path, this.ignored.has(path)]),
      ].join(),
    }
  }
}

function applyDefaults(rule: FieldRule, path: string, method: Method): void {
  rule.isEcho = ECHO_FIELDS.test(path)
  rule.leftOutAs = rule.isEcho ? null : (VOLATILE_FIELDS.find(([, pattern]) => pattern.test(path))?.[0] ?? null)
  rule.id = ORIGIN_FIELDS.test(path) ? 'origin' : (ID_FIELDS.find(([, pattern]) => pattern.test(path))?.[0] ?? null)
  rule.table = TABLES.find(([pattern]) => pattern.test(path))?.[1] ?? null
  rule.pointsInto = INDEXES.find(([pattern]) => pattern.test(path))?.[1] ?? null
  // Packets that differ only in the id of a stack or a request are repeats of one value.
  if (method === 'shape and values' && rule.id !== null && rule.id !== 'runtime' && rule.id !== 'unique')
    rule.strictness = 'tally'
}

function applyUndeclaredDefaults(root: FieldRule, name: string): void {
  for (const path of NBT_TABLES) {
    const [packet, ...steps] = path.split('.')
    if (packet === name) root.at(steps).table = TABLES.find(([pattern]) => pattern.test(path))?.[1] ?? null
  }
  if (!METADATA_PACKETS.includes(name)) return
  for (const key of METADATA_ID_KEYS) root.at(['metadata', `[${key}]`, 'value']).id = 'unique'
}
