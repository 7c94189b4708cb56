import type { LayerRecord } from '../../model/record.ts'
import { INTRODUCTIONS } from '../../protocols/game/names/ids.ts'
import { NO_PARTNER } from './align/stretch.ts'
import type { AlignedPair } from './alignment.ts'
import { pairConversations, type Conversation, type Sequence } from './conversation.ts'
import {
  both,
  type Both,
  type Change,
  type Coverage,
  type Difference,
  type DiffStream,
  type FieldChange,
  type Observer,
  type Which,
} from './difference.ts'
import { FieldComparer } from './field-changes.ts'
import { IdMap } from './id-map.ts'
import { subjectOf } from './naming.ts'
import { placeChanges } from './place-changes.ts'
import { comparePlaces, NO_PLACES, type PlaceMatch } from './place-matching.ts'
import { Headlines } from './reports/headlines.ts'
import type { Rules } from './rules/rules.ts'
import { SequenceAligner, type AlignedSequence } from './sequences.ts'
import { compareShapes, NO_ENTITY, relativePace, type Tally } from './shape.ts'
import type { Transcript } from './transcript.ts'
import type { SentPlace } from './world.ts'

/** A run with no chunks at all differs from one with this many, however many places may be unmatched. */
const FEWEST_ONE_SIDED = 4

/** One side of a comparison. */
export interface PacketSource {
  readonly transcript: Transcript
  /** Makes the records of these packets available, which may take another pass over the input. */
  fetch(packets: Iterable<number>): Promise<void>
  record(packet: number): LayerRecord
}

/** One direction of one pair of connections. */
interface PairedStream extends AlignedSequence {
  readonly stream: DiffStream
  readonly sequence: Sequence
  readonly conversations: Both<Conversation>
  readonly comparer: FieldComparer
  readonly places: PlaceMatch
}

export interface ComparisonResult {
  readonly differences: number
  /** What changed, by subject. */
  readonly changes: readonly string[]
  readonly coverage: Coverage
  /** The places that both runs have, and those that only one has. */
  readonly places: { readonly matched: number; readonly unmatched: number }
  /** The packets at the edges of a run that the other run does not have. */
  readonly excused: number
}

/** Matches two sides by their hashes, fetches the packets that differ, and tells the observer. */
export class CaptureComparison {
  private readonly transcripts: Both<Transcript>
  private readonly streams: PairedStream[]
  private readonly headlines: Headlines
  private readonly wanted = both(() => new Set<number>())
  private readonly totals = { differences: 0, exact: 0, shape: 0, excused: 0, shown: 0 }
  private readonly shownByName = new Map<string, number>()
  /** For each name of a registry: which two were compared last, and how they differ. */
  private readonly registryChanges = new Map<string, { readonly key: string; readonly changes: FieldChange[] }>()
  private mostShownOfName = Infinity

  constructor(
    private readonly sources: Both<PacketSource>,
    private readonly rules: Rules,
    private readonly isRevealed: boolean,
    private readonly observer: Observer,
  ) {
    this.transcripts = both((which) => sources[which].transcript)
    for (const transcript of Object.values(this.transcripts)) transcript.useRules(rules)
    this.headlines = new Headlines(rules)
    const pairs = pairConversations(both((which) => this.transcripts[which].conversations.values()))
    this.streams = pairs.flatMap((pair) => this.match(pair))
    this.chooseWanted()
  }

  /** The packets whose records `run` will need. */
  packetsWanted(which: Which): ReadonlySet<number> {
    return this.wanted[which]
  }

  async run(): Promise<ComparisonResult> {
    const { sources, streams, totals } = this
    await sources.a.fetch(this.wanted.a)
    await sources.b.fetch(this.wanted.b)
    const sum = (amount: (places: PlaceMatch) => number): number =>
      streams.reduce((all, { places }) => all + amount(places), 0)
    const places = {
      matched: sum(({ matched }) => matched),
      unmatched: sum(({ unmatched }) => unmatched.a.length + unmatched.b.length),
    }
    for (const paired of streams) {
      this.observer.stream?.(paired.stream)
      for (const step of paired.pairs) this.reportPair(paired, step)
      this.reportPlaces(paired, places.unmatched > (this.rules.given.unmatched_places ?? 0))
      this.reportShapes(paired)
    }
    const { differences, exact, shape, excused } = totals
    const none = this.transcripts.a.size + this.transcripts.b.size - exact - shape
    return { differences, changes: this.headlines.lines(), coverage: { exact, shape, none }, places, excused }
  }

  private match(conversations: Both<Conversation>): PairedStream[] {
    const { transcripts, rules, isRevealed } = this
    const { a, b } = conversations
    const { tolerance, isStrict } = rules
    const idMap = new IdMap(rules.matchesEntitiesByType ? both((which) => conversations[which].entityNames) : undefined)
    const isAcrossVersions = a.protocol !== b.protocol
    const comparer = new FieldComparer(transcripts, { idMap, tolerance, isStrict, isAcrossVersions, isRevealed })
    const aligned = new SequenceAligner(transcripts, conversations, rules, idMap).align()
    return [...aligned].flatMap(([sequence, alignedSequence]) => {
      const places =
        sequence === 's2c'
          ? comparePlaces(
              transcripts,
              both((which) => conversations[which].world),
              rules,
            )
          : NO_PLACES
      const isEmpty = ({ sequences, shapes }: Conversation): boolean =>
        sequences[sequence].length === 0 && !shapes.get(sequence)?.parts.size
      if (isEmpty(a) && isEmpty(b) && places.sendings === 0) return []
      this.totals.exact += places.packets
      const direction = sequence === 'c2s' || sequence === 's2c' ? sequence : null
      const stream = { a: a.number, b: b.number, player: a.player ?? b.player, direction }
      return { ...alignedSequence, stream, sequence, conversations, comparer, places }
    })
  }

  /** Chooses the packets to fetch. Where the hashes prove a difference, its packets are fetched only if it will be shown. */
  private chooseWanted(): void {
    const { observer, wanted } = this
    const certain = new Map<string, AlignedPair[]>()
    const want = ({ a, b }: Both<number>): void => {
      if (a !== NO_PARTNER) wanted.a.add(a)
      if (b !== NO_PARTNER) wanted.b.add(b)
    }
    for (const paired of this.streams) {
      for (const step of paired.pairs) {
        if ((step.isEqual && !step.isMoved) || (!step.isMoved && paired.edges.excuses(step))) continue
        if (!this.isCertain(paired, step)) want(step)
        else {
          const name = this.nameOf(step)
          const steps = certain.get(name) ?? []
          if (steps.length < observer.shown) certain.set(name, steps).get(name)?.push(step)
        }
      }
      for (const places of paired.places.unequal) {
        for (const which of ['a', 'b'] as const) {
          const pieces = paired.conversations[which].world.piecesOf(places[which]) ?? [places[which]]
          for (const { packet } of pieces) wanted[which].add(packet)
        }
      }
    }
    // Each packet name gets an equal share of the report, so that thousands of moves do not hide a kick.
    const shownWith = (most: number): number =>
      [...certain.values()].reduce((all, steps) => all + Math.min(most, steps.length), 0)
    let most = observer.shown
    while (most > 1 && most < Infinity && shownWith(most) > observer.shown) most--
    this.mostShownOfName = most
    for (const steps of certain.values()) {
      for (const step of steps.slice(0, most)) {
        if (!step.isMoved && (observer.showsPackets || (step.a !== NO_PARTNER && step.b !== NO_PARTNER))) want(step)
      }
    }
  }

  private isCertain({ comparer }: PairedStream, step: AlignedPair): boolean {
    if (step.isMoved || step.a === NO_PARTNER || step.b === NO_PARTNER) return true
    const { a, b } = this.transcripts
    if (!comparer.isExact || (a.withBlockEntities.has(step.a) && b.withBlockEntities.has(step.b))) return false
    if (a.table.content(step.a) !== b.table.content(step.b)) return true
    const [first, second] = [a.table.idsOf(step.a), b.table.idsOf(step.b)]
    return first.length === 1 && second.length === 1 && comparer.idMap.areDifferent(first[0].id, second[0].id)
  }

  private reportPair(paired: PairedStream, step: AlignedPair): void {
    const { sources, transcripts, wanted, totals } = this
    const which = step.a === NO_PARTNER ? 'b' : 'a'
    const { name, root, method } = transcripts[which].ruleOf(step[which])
    const isPair = step.a !== NO_PARTNER && step.b !== NO_PARTNER
    if (!step.isEqual && paired.edges.excuses(step)) return void (totals.excused += isPair ? 2 : 1)
    if (method === 'sequence') totals.exact += isPair ? 2 : 1
    const isFetched = !step.isEqual && wanted[which].has(step[which]) && (!isPair || wanted.b.has(step.b))
    const records = isPair && isFetched ? both((side) => sources[side].record(step[side])) : null
    const changes = records === null ? [] : this.fieldChanges(paired.comparer, records, step)
    // If the entity has another type, its ids are bound to differ too, so they are not reported.
    const hasOtherType = changes.some(({ path }) => path === 'entity_type')
    const fields = hasOtherType ? changes.filter(({ path }) => root.child(path).id === null) : changes
    if (!step.isMoved && (step.isEqual || (records !== null && fields.length === 0))) {
      return this.observer.equal?.({ name, a: transcripts.a.table.frame(step.a), b: transcripts.b.table.frame(step.b) })
    }
    const subject = records === null ? undefined : subjectOf(records.a)
    const held = !isPair && isFetched ? sources[which].record(step[which]).fields()?.object() : null
    const request = transcripts[which].answers.get(step[which])?.request
    this.report(
      paired,
      step.isMoved ? 'moved' : null,
      step,
      { ...(subject && { subject }), ...(request && { request }), fields },
      held,
    )
  }

  /** A pair of registries is compared only once, unless it holds ids, which each connection numbers in its own way. */
  private fieldChanges(comparer: FieldComparer, records: Both<LayerRecord>, packets: Both<number>): FieldChange[] {
    const { a, b } = this.transcripts
    const { name, root } = a.ruleOf(packets.a)
    const compare = (): FieldChange[] => comparer.compare(records, packets, root)
    const originals = [a.repeats.originalOf(packets.a), b.repeats.originalOf(packets.b)]
    if (originals.includes(undefined) || a.table.idsOf(packets.a).length > 0) return compare()
    const key = `${originals} ${comparer.isAcrossVersions}`
    const last = this.registryChanges.get(name)
    const changes = last?.key === key ? last.changes : compare()
    this.registryChanges.set(name, { key, changes })
    return [...changes]
  }

  private reportPlaces(paired: PairedStream, areUnmatchedTooMany: boolean): void {
    const { conversations, places, comparer } = paired
    const about = (which: Which, { x, y, z, packet }: SentPlace): Pick<Difference, 'subject' | 'place'> => {
      const isWholeChunk = this.transcripts[which].ruleOf(packet).name === 'level_chunk'
      return { subject: `(${(isWholeChunk ? [x, z] : [x, y, z]).join(', ')})`, place: { x, y, z } }
    }
    for (const sent of places.unequal) {
      const sides = both((which) => {
        const source = this.sources[which]
        const record = (packet: number): LayerRecord => source.record(packet)
        return { place: sent[which], world: conversations[which].world, transcript: source.transcript, record }
      })
      const fields = placeChanges(sides, comparer, this.rules)
      if (fields.length > 0)
        this.report(
          paired,
          null,
          both((which) => sent[which].packet),
          { ...about('a', sent.a), fields },
        )
    }
    // Where `until` ends a run, its first chunks may be still to come.
    const isCut = conversations.a.cut !== null || conversations.b.cut !== null
    for (const which of ['a', 'b'] as const) {
      const alone = ({ packet }: SentPlace): AlignedPair => ({
        a: NO_PARTNER,
        b: NO_PARTNER,
        [which]: packet,
        isEqual: false,
      })
      const oneSided = places.oneSided[which].filter((place) => !paired.edges.excuses(alone(place)))
      if (areUnmatchedTooMany) {
        for (const place of places.unmatched[which]) this.report(paired, null, alone(place), about(which, place))
      } else if (!isCut && oneSided.length >= FEWEST_ONE_SIDED) {
        const counts = { a: 0, b: 0, [which]: new Set(places.oneSided[which].map(({ packet }) => packet)).size }
        this.report(paired, null, alone(oneSided[0]), { counts })
      }
    }
  }

  private reportShapes(paired: PairedStream): void {
    const { conversations, sequence } = paired
    const tallies = both((which) => conversations[which].shapes.get(sequence)?.parts ?? new Map<string, Tally>())
    const names = [...new Set([...tallies.a.keys(), ...tallies.b.keys()])]
    const timed = names.filter((name) => this.rules.of(name).method === 'shape')
    for (const name of names) {
      const { method, root } = this.rules.of(name)
      if (method !== 'shape' && method !== 'shape and values') continue
      const others = timed
        .filter((other) => other !== name)
        .map((other) => both((which) => tallies[which].get(other)?.count ?? 0))
      const paces = { a: relativePace(others), b: 1 }
      const sides = both((which) => {
        const { seconds, entityCounts } = conversations[which]
        return { tally: tallies[which].get(name), seconds, pace: paces[which], entities: entityCounts }
      })
      this.totals.shape += (sides.a.tally?.count ?? 0) + (sides.b.tally?.count ?? 0)
      for (const { entity, tallies: counted } of compareShapes(sides, root, INTRODUCTIONS.has(name))) {
        const feature = (counted.a ?? counted.b)?.feature?.label
        this.report(
          paired,
          null,
          both((which) => counted[which]?.firstPacket ?? NO_PARTNER),
          {
            ...(entity !== NO_ENTITY && { subject: entity }),
            ...(feature && { feature }),
            counts: both((which) => counted[which]?.count ?? 0),
          },
        )
      }
    }
  }

  private nameOf({ a, b }: Both<number>): string {
    return (a === NO_PARTNER ? this.transcripts.b.ruleOf(b) : this.transcripts.a.ruleOf(a)).name
  }

  private report(
    { stream }: PairedStream,
    moved: Change | null,
    packets: Both<number>,
    details: Partial<Difference>,
    held?: Parameters<Observer['difference']>[2],
  ): void {
    const { totals, observer } = this
    const name = this.nameOf(packets)
    const { a, b } = both((which) =>
      packets[which] === NO_PARTNER ? null : { frame: this.transcripts[which].table.frame(packets[which]) },
    )
    const change = moved ?? (a === null ? 'added' : b === null ? 'removed' : 'changed')
    const { fields = [], ...about } = details
    const earlier = this.shownByName.get(name) ?? 0
    const isShown = earlier === 0 || (earlier < this.mostShownOfName && totals.shown < observer.shown)
    if (isShown) this.shownByName.set(name, earlier + 1)
    totals.shown += Number(isShown)
    totals.differences++
    const difference = {
      change,
      connection: stream.a ?? stream.b,
      direction: stream.direction,
      name,
      ...about,
      a,
      b,
      fields,
    }
    this.headlines.add(difference)
    observer.difference(difference, isShown, held)
  }
}
