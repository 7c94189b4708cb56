// Aligns the packets of a pair of connections that are compared one by one.
import { INTRODUCTIONS } from '../../protocols/game/names/ids.ts'
import { changeCost, NO_PARTNER } from './align/stretch.ts'
import { Alignment, type AlignedPair } from './alignment.ts'
import { SEQUENCES, type Conversation, type Sequence } from './conversation.ts'
import { both, otherSide, type Both, type Which } from './difference.ts'
import { Edges } from './edges.ts'
import { combine } from './fingerprint/hash.ts'
import type { IdMap } from './id-map.ts'
import { IntList } from './int-list.ts'
import type { PacketRule, Rules } from './rules/rules.ts'
import type { Transcript } from './transcript.ts'

/** The packets of both sides that are aligned with each other. */
type Lane = Both<number[]>

/** In a lane longer than this, only the first packets with the same ids vote. Two more alignments of all would triple the time. */
const VOTERS = { inLongLane: 4096, withSameIds: 32 }
/** How many packets are searched for one that differs only by its blanks, and the highest cost that such a packet can have. */
const BLANKED = { searched: 256, cost: 1.25 }
const [DIFFERENT, EQUAL, MOVED] = [0, 1, 2]

/** The result of an alignment, in a few bytes for each pair. */
export class AlignedPairs {
  private readonly numbers = new IntList()

  push({ a, b, isEqual, isMoved }: AlignedPair): void {
    this.numbers.push(a)
    this.numbers.push(b * 4 + (isMoved ? MOVED : isEqual ? EQUAL : DIFFERENT))
  }

  *[Symbol.iterator](): Generator<AlignedPair> {
    const numbers = this.numbers.all()
    for (let at = 0; at < numbers.length; at += 2) {
      const packed = numbers[at + 1]
      yield { a: numbers[at], b: packed >> 2, isEqual: (packed & 3) !== DIFFERENT, isMoved: (packed & 3) === MOVED }
    }
  }
}

export interface AlignedSequence {
  readonly pairs: AlignedPairs
  readonly edges: Edges
}

export class SequenceAligner {
  constructor(
    private readonly transcripts: Both<Transcript>,
    private readonly conversations: Both<Conversation>,
    private readonly rules: Rules,
    private readonly idMap: IdMap,
  ) {}

  /** Aligns without the ids, to learn which belong together, and then with them. */
  align(): Map<Sequence, AlignedSequence> {
    const { idMap } = this
    const lanes = new Map(SEQUENCES.map((sequence) => [sequence, this.lanesOf(sequence)]))
    // The server hands out most ids, so its packets count as the first appearance.
    let voters = this.rules.isStrict
      ? []
      : [...lanes.values()]
          .reverse()
          .flat()
          .map((lane) => this.votersIn(lane))
    for (const isLastResort of [false, true]) {
      voters = voters.filter((lane) => !this.alignment(lane).vote(idMap, isLastResort))
      idMap.countVotes()
    }
    idMap.close()
    lanes.delete('not compared')
    return new Map([...lanes].map(([sequence, own]) => [sequence, this.alignLanes(sequence, own)]))
  }

  private votersIn(lane: Lane): Lane {
    if (Math.max(lane.a.length, lane.b.length) <= VOTERS.inLongLane) return lane
    return both((which) => {
      const counts = new Map<unknown, number>()
      return lane[which].filter((packet) => {
        const ids = this.transcripts[which].table.idsOf(packet)
        const earlier = counts.get(ids) ?? 0
        return ids.length > 0 && earlier < VOTERS.withSameIds && counts.set(ids, earlier + 1)
      })
    })
  }

  private alignment(lane: Lane): Alignment {
    const tracks = both((which) => ({ transcript: this.transcripts[which], packets: lane[which] }))
    return new Alignment(tracks, this.rules.tolerance, this.idMap)
  }

  private alignLanes(sequence: Sequence, lanes: readonly Lane[]): AlignedSequence {
    const pairs = new AlignedPairs()
    const edges = new Edges(this.transcripts, this.conversations, sequence, this.rules.margin)
    for (const lane of lanes) {
      const isRecount = this.recountTest(lane)
      for (const step of this.alignment(lane).findMoves().steps()) {
        if (step.isEqual) edges.noteEqual(step)
        if (!isRecount(step))
          pairs.push(step.isEqual || edges.excuses(step) ? step : this.withBlankedPartner(step, lane))
      }
    }
    return { pairs, edges }
  }

  /** One lane holds all the packets, apart from those whose order counts only within their own name. */
  private lanesOf(sequence: Sequence): Lane[] {
    const lanes = new Map<string, Lane>()
    for (const which of ['a', 'b'] as const) {
      const transcript = this.transcripts[which]
      const seen = new Set<number>()
      for (const packet of this.conversations[which].sequences[sequence].all()) {
        const rule = transcript.ruleOf(packet)
        const isByValues = rule.method === 'shape and values'
        if (rule.method !== 'sequence' && !isByValues && sequence !== 'not compared') continue
        if (rule.mayRepeat && !addsEntityByValues(rule) && seen.size === seen.add(this.ownHash(which, packet)).size) {
          transcript.fingerprinter.leftOut.add(`repeats of ${rule.name}`)
          continue
        }
        const name = rule.isInterleaved || isByValues ? rule.name : ''
        const lane = lanes.get(name) ?? { a: [], b: [] }
        lanes.set(name, lane)
        lane[which].push(packet)
      }
    }
    return [...lanes.values()].map((lane) => this.withSharedKinds(lane))
  }

  private ownHash(which: Which, packet: number): number {
    const { table } = this.transcripts[which]
    return combine(table.content(packet), this.idMap.ownHash(which, table.idsOf(packet)))
  }

  private ruleOf({ a, b }: Lane): PacketRule {
    return a.length > 0 ? this.transcripts.a.ruleOf(a[0]) : this.transcripts.b.ruleOf(b[0])
  }

  /** With the method `shape and values`, a kind of packet that only one run has is left to the comparison of shapes. */
  private withSharedKinds(lane: Lane): Lane {
    const rule = this.ruleOf(lane)
    if (rule.method !== 'shape and values' || addsEntityByValues(rule)) return lane
    const kindsOf = (which: Which): unknown[] => lane[which].map((packet) => this.transcripts[which].kinds.get(packet))
    return both((which) => {
      const [own, others] = [kindsOf(which), new Set(kindsOf(otherSide(which)))]
      return lane[which].filter((_, index) => others.has(own[index]))
    })
  }

  /**
   * Packets that differ only in an id become repeats in a baseline, where that id is blanked. So a packet of a capture that
   * is left over is compared with the baseline's most similar packet, although that one has a partner already.
   */
  private withBlankedPartner(step: AlignedPair, lane: Lane): AlignedPair {
    if (step.a !== NO_PARTNER && step.b !== NO_PARTNER) return step
    const which = step.a === NO_PARTNER ? 'b' : 'a'
    const [own, other] = [this.transcripts[which], this.transcripts[otherSide(which)]]
    const { mayRepeat, pairsAs } = own.ruleOf(step[which])
    if (!mayRepeat || !other.hasBlanks) return step
    const sketch = own.table.sketch(step[which])
    let [best, least] = [NO_PARTNER, BLANKED.cost]
    for (const packet of lane[otherSide(which)].slice(0, BLANKED.searched)) {
      const cost =
        other.ruleOf(packet).pairsAs === pairsAs ? changeCost(sketch, other.table.sketch(packet), true, 0) : Infinity
      if (cost < least) [best, least] = [packet, cost]
    }
    return { ...step, [otherSide(which)]: best }
  }

  /** An entity is added again whenever it comes into view, so one run may add one more that is like another. */
  private recountTest(lane: Lane): (step: AlignedPair) => boolean {
    if (lane.a.length + lane.b.length === 0 || !addsEntityByValues(this.ruleOf(lane))) return () => false
    const contentOf = (which: Which, packet: number): number => this.transcripts[which].table.content(packet)
    const contents = both((which) => new Set(lane[which].map((packet) => contentOf(which, packet))))
    return ({ a, b }) =>
      a === NO_PARTNER ? contents.a.has(contentOf('b', b)) : b === NO_PARTNER && contents.b.has(contentOf('a', a))
  }
}

/** Such packets are all paired, repeats too, so that one entity of another type shows. */
function addsEntityByValues({ method, name }: PacketRule): boolean {
  return method === 'shape and values' && INTRODUCTIONS.has(name)
}
