import type { LayerRecord } from '../../model/record.ts'
import { NO_PARTNER } from './align/stretch.ts'
import { Alignment, type AlignedPair, type Track } from './alignment.ts'
import type { Both, DiffStream, Observer, Which } from './difference.ts'
import { pairConversations, SEQUENCES, type Conversation, type Sequence, type Transcript } from './transcript.ts'
import { FieldComparer } from './field-changes.ts'
import { IdMap } from './id-map.ts'
import { subjectOf } from './naming.ts'
import type { Rules } from './rules/rules.ts'

/** One side of a comparison. */
export interface PacketSource {
  readonly transcript: Transcript
  /** Makes the records of these packets available, which may take another pass over the input. */
  fetch(packets: ReadonlySet<number>): Promise<void>
  record(packet: number): LayerRecord
}

interface AlignedStream {
  readonly stream: DiffStream
  readonly alignment: Alignment
  readonly comparer: FieldComparer
}

/** Aligns two sides by their hashes, fetches the packets that differ, and tells the observer. */
export class CaptureComparison {
  constructor(
    private readonly sources: Both<PacketSource>,
    private readonly rules: Rules,
    private readonly isRevealed: boolean,
    private readonly observer: Observer,
  ) {}

  /** Gives the number of differences. */
  async run(): Promise<number> {
    const { a, b } = this.sources
    const streams = pairConversations({ a: a.transcript, b: b.transcript }).flatMap((pair) => this.align(pair))
    const wanted = this.wantedPackets(streams)
    await a.fetch(wanted.a)
    await b.fetch(wanted.b)
    let differences = 0
    for (const aligned of streams) {
      this.observer.stream?.(aligned.stream)
      for (const step of aligned.alignment.steps()) {
        if (this.report(aligned, step, wanted.a.has(step.a) || wanted.b.has(step.b))) differences++
      }
    }
    return differences
  }

  /** Aligns without the ids, to learn which belong together, and then with them. */
  private align({ a, b }: Both<Conversation>): AlignedStream[] {
    const { sources, isRevealed } = this
    const { tolerance, isStrict } = this.rules
    const idMap = new IdMap()
    const alignSequence = (sequence: Sequence): Alignment => {
      const track = (which: Which, { sequences }: Conversation): Track => ({
        transcript: sources[which].transcript,
        packets: sequences[sequence],
      })
      return new Alignment({ a: track('a', a), b: track('b', b) }, tolerance, idMap)
    }
    const sequences = SEQUENCES.filter((sequence) => a.sequences[sequence].length + b.sequences[sequence].length > 0)
    // The server hands out most ids, so its packets count as the first appearance.
    let voters = isStrict ? [] : sequences.toReversed()
    for (const isLastResort of [false, true]) {
      voters = voters.filter((sequence) => !alignSequence(sequence).vote(idMap, isLastResort))
      idMap.countVotes()
    }
    idMap.close()

    const transcripts = { a: sources.a.transcript, b: sources.b.transcript }
    const isAcrossVersions = a.protocol !== b.protocol
    const comparer = new FieldComparer(transcripts, { idMap, tolerance, isStrict, isAcrossVersions, isRevealed })
    return sequences
      .filter((sequence) => sequence !== 'not compared')
      .map((sequence) => ({
        stream: streamOf({ a, b }, sequence),
        alignment: alignSequence(sequence).findMoves(),
        comparer,
      }))
  }

  /** A difference that is certain from the hashes is read again only if it will be shown. */
  private wantedPackets(streams: readonly AlignedStream[]): Both<Set<number>> {
    const { sources, observer } = this
    const wanted = { a: new Set<number>(), b: new Set<number>() }
    let certain = 0
    for (const { alignment, comparer } of streams) {
      // A capture and a baseline may disagree on the order of keys that are numbers, since objects sort those.
      const trustsHashes = comparer.isExact && !this.rules.isStrict
      for (const { a, b, isEqual } of alignment.steps()) {
        if (isEqual) continue
        const isLone = a === NO_PARTNER || b === NO_PARTNER
        const isCertain =
          isLone ||
          (trustsHashes &&
            !sources.a.transcript.packets[a].holdsChunks &&
            sources.a.transcript.fingerprints.contents.at(a) !== sources.b.transcript.fingerprints.contents.at(b))
        if ((isCertain && certain++ >= observer.shown) || (isLone && !observer.showsPackets)) continue
        if (a !== NO_PARTNER) wanted.a.add(a)
        if (b !== NO_PARTNER) wanted.b.add(b)
      }
    }
    return wanted
  }

  /** Gives true for a difference. */
  private report({ stream, comparer }: AlignedStream, step: AlignedPair, isFetched: boolean): boolean {
    const { sources, observer } = this
    const [a, b] = [this.place('a', step), this.place('b', step)]
    const which = a === null ? 'b' : 'a'
    const { name, root } = sources[which].transcript.packets[step[which]]
    const isPair = a !== null && b !== null
    const original = isPair && isFetched ? sources.a.record(step.a) : null
    const fields = original === null ? [] : comparer.compare(original, sources.b.record(step.b), root)
    if (isPair && !step.isMoved && (step.isEqual || (isFetched && fields.length === 0))) {
      observer.equal?.({ name, a: a.frame, b: b.frame })
      return false
    }
    const change = step.isMoved ? 'moved' : isPair ? 'changed' : a === null ? 'added' : 'removed'
    const subject = original === null ? undefined : subjectOf(original)
    const where = { connection: stream.a ?? stream.b, direction: stream.direction }
    const held = !isPair && isFetched ? sources[which].record(step[which]).fields() : null
    observer.difference({ change, ...where, name, ...(subject && { subject }), a, b, fields }, held?.object() ?? null)
    return true
  }

  private place(which: Which, step: AlignedPair): { frame: number } | null {
    return step[which] === NO_PARTNER
      ? null
      : { frame: this.sources[which].transcript.fingerprints.frames.at(step[which]) }
  }
}

function streamOf({ a, b }: Both<Conversation>, sequence: Sequence): DiffStream {
  const direction = sequence === 'c2s' || sequence === 's2c' ? sequence : null
  return { a: a.number, b: b.number, player: a.player ?? b.player, direction }
}
