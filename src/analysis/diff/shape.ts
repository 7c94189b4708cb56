// The shape of a connection's packets: which kinds occur, for which types of entity, with which features, and how often.
import { isFloat, ROOT, type Fields } from '../../model/field.ts'
import type { Both } from './difference.ts'
import { hashText } from './fingerprint/hash.ts'
import { NOT_FINITE, type Meanings } from './meanings.ts'
import type { FieldRule } from './rules/field-rule.ts'
import { joinSteps } from './rules/names.ts'

/** A field that a packet has, a value of an enum or bool, a flag, or a float that is not finite. */
export class Feature {
  readonly label: string
  readonly hash: number
  /** The last packet that had it, so that it counts once in a packet. */
  seenIn = -1
  private readonly children = new Map<string, Feature>()
  private readonly values = new Map<unknown, Feature>()

  constructor(
    readonly steps: readonly string[] = [],
    readonly value?: string,
  ) {
    this.label = steps.length === 0 ? '' : joinSteps(steps) + (value === undefined ? '' : ` ${value}`)
    this.hash = hashText(this.label) | 0
  }

  child(step: string): Feature {
    let child = this.children.get(step)
    if (child === undefined) this.children.set(step, (child = new Feature([...this.steps, step])))
    return child
  }

  withValue(value: unknown): Feature {
    let child = this.values.get(value)
    if (child === undefined) this.values.set(value, (child = new Feature(this.steps, String(value))))
    return child
  }
}

const NO_PARTS: ReadonlyMap<string, Tally> = new Map()

/** A count of packets, which is divided by the type of entity, and then by feature. */
export class Tally {
  count = 0
  /** For a feature that is a float: the range of its values. */
  lowest = Infinity
  highest = -Infinity
  /** Made on first use, since most tallies are those of features, which have no parts. */
  private ownParts: Map<string, Tally> | undefined

  constructor(
    readonly firstPacket: number,
    readonly feature?: Feature,
  ) {}

  get parts(): ReadonlyMap<string, Tally> {
    return this.ownParts ?? NO_PARTS
  }

  include(value: number): void {
    this.lowest = Math.min(this.lowest, value)
    this.highest = Math.max(this.highest, value)
  }

  /** Counts one packet in a part, and returns that part. */
  add(key: string, packet: number, feature?: Feature): Tally {
    const parts = (this.ownParts ??= new Map())
    let part = parts.get(key)
    if (part === undefined) parts.set(key, (part = new Tally(packet, feature)))
    part.count++
    return part
  }
}

const ENTITY_FLAGS = 'metadata[flags].value'
/** Only a server's own code changes these flags of an entity, and never chance. So one packet is evidence enough. */
const DELIBERATE_FLAGS: ReadonlySet<string> = new Set([
  ...['invisible', 'no_ai', 'silent', 'fire_immune', 'can_climb', 'can_fly'],
  ...['can_show_nametag', 'always_show_nametag', 'has_collision', 'affected_by_gravity'],
])
/** Comes before such a flag in the feature of a packet that does not set it. */
const CLEARED = 'not '

const ATTRIBUTE = /^attributes\[[^\]]*\]$/

export const NO_ENTITY = ''
export const PLAYER = 'minecraft:player'

/** Counts the features of packets. */
export class FeatureCounter {
  private readonly root = new Feature()
  private packet = 0
  private stamp = 0
  private kind = 0
  private tally = new Tally(0)

  /** Adds a packet's features to the tally of its type of entity. Returns its kind: a hash of those features. */
  count(meanings: Meanings, rule: FieldRule, tally: Tally, packet: number): number {
    this.packet = packet
    this.tally = tally
    this.kind = 0
    this.stamp++
    this.walk(meanings, ROOT, rule, this.root)
    return this.kind
  }

  private walk(meanings: Meanings, row: number, rule: FieldRule, feature: Feature): void {
    const { fields } = meanings
    const { kind } = fields.field(row)
    if (rule.isEcho) this.note(feature.withValue(meanings.shapeOf(row, rule)))
    else if (kind === 'group' || kind === 'list') {
      for (let at = row + 1, end = fields.next(row); at < end; at = fields.next(at)) {
        if (fields.field(at).derived) continue
        const key = kind === 'list' && rule.table?.isState ? meanings.keyOf(at, rule) : undefined
        const step = kind === 'group' ? fields.name(at) : key && `[${key}]`
        const own = step === undefined ? feature : feature.child(step)
        const part = this.note(own)
        if (isFloat(fields.field(at))) {
          const value = fields.number(at)
          if (Number.isFinite(value)) part?.include(value)
          else this.note(own.withValue(NOT_FINITE))
        }
        this.walk(meanings, at, kind === 'group' ? rule.child(fields.name(at)) : rule, own)
      }
    } else if (kind === 'flags') this.noteFlags(fields.value(row) as string[], feature)
    else if ((kind === 'enum' || kind === 'bool') && rule.id === null && rule.pointsInto === null) {
      this.note(feature.withValue(fields.value(row)))
    }
  }

  private noteFlags(flags: readonly string[], feature: Feature): void {
    for (const flag of flags) this.note(feature.withValue(flag))
    if (feature.label !== ENTITY_FLAGS) return
    for (const flag of DELIBERATE_FLAGS) if (!flags.includes(flag)) this.note(feature.withValue(CLEARED + flag))
  }

  /** Returns the feature's tally, or null if this packet has had the feature already. */
  private note(feature: Feature): Tally | null {
    if (feature.seenIn === this.stamp) return null
    feature.seenIn = this.stamp
    this.kind = (this.kind + feature.hash) | 0
    return this.tally.add(feature.label, this.packet, feature)
  }
}

/** The name beside the packet's first entity id: a type or a player. NO_ENTITY if the packet is about no entity. */
export function entityNameIn(fields: Fields): string {
  for (let row = ROOT + 1; row < fields.rows; row = fields.next(row)) {
    const { idOf } = fields.field(row)
    if (idOf !== 'runtime' && idOf !== 'unique') continue
    return row + 1 < fields.rows && fields.field(row + 1).derived ? String(fields.value(row + 1)) : NO_ENTITY
  }
  return NO_ENTITY
}

/** One side of a comparison of shapes. */
export interface ShapeSide {
  readonly tally: Tally | undefined
  readonly seconds: number
  /** How fast the server ticked, in a unit that means something only beside the other side's. */
  readonly pace: number
  /** How many entities of each type there were. */
  readonly entities: ReadonlyMap<string, number>
}

export interface ShapeChange {
  readonly entity: string
  readonly tallies: Both<Tally | undefined>
}

/** Counts differ if, for one of these, the larger is `ratio` times the smaller, and `sigmas` deviations of chance above it. */
type Thresholds = readonly { readonly ratio: number; readonly sigmas: number }[]

/** A packet that only one run has must come 4 times. */
const OF_PACKETS: Thresholds = [
  { ratio: 2.4, sigmas: 3 },
  { ratio: 3, sigmas: 2 },
]
/** There are many more features than packets, and they come in bursts. One that only one run has must come 9 times. */
const OF_PARTS: Thresholds = [
  { ratio: 2.75, sigmas: 4 },
  { ratio: 100, sigmas: 3 },
]
/** A feature is rare if fewer than this share of the packets have it. */
const RARE_FEATURE = 0.02
/** A type of entity is rare if there are fewer than this many of it, and it is less than this share of all entities. */
const RARE_ENTITY = { count: 4, share: 0.1 }
/** With this many packets in each run, a value that all of one run's have and none of the other's is no chance. */
const FEW_PACKETS = 3
const PACKETS_FOR_PACE = 8

/** The differences between the tallies of one packet name. A difference in a count hides those in its parts. */
export function compareShapes({ a, b }: Both<ShapeSide>, root: FieldRule, addsEntities: boolean): ShapeChange[] {
  const differ = (
    first: Tally | undefined,
    second: Tally | undefined,
    thresholds: Thresholds,
    entity?: string,
  ): boolean => {
    const [inA, inB] = [first?.count ?? 0, second?.count ?? 0]
    // More packets are no difference if the run was longer, faster or had more entities in proportion.
    const scales = [
      1,
      a.seconds / b.seconds,
      a.pace / b.pace,
      addsEntities ? 1 : population(a, entity) / population(b, entity),
    ]
    const verdicts = scales.map((scale) => {
      const usable = scale > 0 && scale < Infinity ? scale : 1
      return trend(inA / Math.max(1, usable), inB * Math.min(1, usable), thresholds)
    })
    return verdicts[0] !== 0 && verdicts.every((verdict) => verdict === verdicts[0])
  }
  const isOfEntities = [a, b].some(({ tally }) => tally && tally.parts.size > Number(tally.parts.has(NO_ENTITY)))
  if (differ(a.tally, b.tally, OF_PACKETS, isOfEntities ? undefined : NO_ENTITY)) {
    return [{ entity: NO_ENTITY, tallies: { a: a.tally, b: b.tally } }]
  }
  if (a.tally === undefined || b.tally === undefined) return []

  return pairedParts(a.tally, b.tally).flatMap(([entity, first, second]): ShapeChange[] => {
    if (first === undefined || second === undefined) {
      if (isRareEntity(a, entity) && isRareEntity(b, entity)) return []
    }
    if (differ(first, second, OF_PARTS, entity)) return [{ entity, tallies: { a: first, b: second } }]
    if (first === undefined || second === undefined) return []
    const renamed = entity === PLAYER ? renamedAttributes(first, second) : []
    const changed = pairedParts(first, second).filter(([label, inA, inB]) => {
      const feature = (inA ?? inB)?.feature
      if (feature === undefined || root.leavesOut(feature.steps)) return false
      if (renamed.includes(label) || isDeliberateChange(feature, first, second)) return true
      const shares = [(inA?.count ?? 0) / first.count, (inB?.count ?? 0) / second.count]
      if (Math.max(...shares) < RARE_FEATURE) return false
      const isAllOrNone = Math.abs(shares[0] - shares[1]) === 1 && Math.min(first.count, second.count) >= FEW_PACKETS
      return isAllOrNone || differ(inA, inB, OF_PARTS, entity)
    })
    // A field that came or went takes its own fields and values with it.
    const fields = new Set(changed.map(([label]) => label))
    const isWithinChanged = ({ steps, value }: Feature): boolean =>
      steps.some(
        (_, last) =>
          (last < steps.length - 1 || value !== undefined) && fields.has(joinSteps(steps.slice(0, last + 1))),
      )
    return changed
      .filter(([, inA, inB]) => !isWithinChanged((inA ?? inB)?.feature ?? new Feature()))
      .map(([, inA, inB]) => ({ entity, tallies: { a: inA, b: inB } }))
  })
}

/**
 * How many times as fast the server ticked in A as in B, going by the counts of other packets that the clock drives.
 * It is their median, or of two medians the one nearer to 1.
 */
export function relativePace(counts: readonly Both<number>[]): number {
  const ratios = counts
    .filter(({ a, b }) => Math.min(a, b) > 0 && Math.max(a, b) >= PACKETS_FOR_PACE)
    .map(({ a, b }) => Math.log(a / b))
  if (ratios.length < 2) return 1
  ratios.sort((first, second) => first - second)
  const [low, high] = [ratios[(ratios.length - 1) >> 1], ratios[ratios.length >> 1]]
  return Math.exp(Math.abs(low) < Math.abs(high) ? low : high)
}

/** Whether only one run ever sets such a flag, or ever clears it, although both send the flags. */
function isDeliberateChange({ label, steps, value = '' }: Feature, a: Tally, b: Tally): boolean {
  if (joinSteps(steps) !== ENTITY_FLAGS || !DELIBERATE_FLAGS.has(value.replace(CLEARED, ''))) return false
  return a.parts.has(ENTITY_FLAGS) && b.parts.has(ENTITY_FLAGS) && a.parts.has(label) !== b.parts.has(label)
}

/**
 * The labels of the attributes that only one run has, if each run has such. A player is sent its attributes as it joins,
 * so chance may add one to a run, but does not exchange one for another.
 */
function renamedAttributes(a: Tally, b: Tally): string[] {
  const onlyIn = (own: Tally, other: Tally): string[] =>
    [...own.parts.keys()].filter((label) => ATTRIBUTE.test(label) && !other.parts.has(label))
  const [lost, gained] = [onlyIn(a, b), onlyIn(b, a)]
  return lost.length > 0 && gained.length > 0 ? [...lost, ...gained] : []
}

function pairedParts(a: Tally, b: Tally): [string, Tally | undefined, Tally | undefined][] {
  return [...new Set([...a.parts.keys(), ...b.parts.keys()])].map((key) => [key, a.parts.get(key), b.parts.get(key)])
}

/** 1 if `b` is clearly more than `a`, -1 if it is clearly less, and otherwise 0. The counts are taken as Poisson variables. */
function trend(a: number, b: number, thresholds: Thresholds): number {
  const [low, high] = [Math.min(a, b), Math.max(a, b)]
  const isClear = thresholds.some(
    ({ ratio, sigmas }) => high >= ratio * low && high - low >= sigmas * Math.sqrt(high + low),
  )
  return isClear ? Math.sign(b - a) : 0
}

/** The entities of one type, or without a type those of all. */
function population({ entities }: ShapeSide, type?: string): number {
  return type === undefined ? [...entities.values()].reduce((sum, count) => sum + count, 0) : (entities.get(type) ?? 0)
}

function isRareEntity(side: ShapeSide, type: string): boolean {
  const count = population(side, type)
  return type !== NO_ENTITY && count < RARE_ENTITY.count && count <= RARE_ENTITY.share * population(side)
}
