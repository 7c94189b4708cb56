// Keeps the latest packets that one end received, so that they can be ranked as suspects if that end stops.
import type { LayerRecord } from '../../model/record.ts'
import { NOISE } from '../../protocols/game/summary/noise.ts'
import { HARMLESS } from '../../rules/ending.ts'
import { KnownValues } from './novelty.ts'
import type { Suspect } from './result.ts'

/** Why a packet is suspected, the strongest reason first. */
const RANK = { rejected: 0, error: 1, warning: 2, novel: 3, firstNoise: 4, ordinary: 5, noise: 6 } as const
const MOST_SUSPECTS = 20
/** By rank: how long before the stop a packet may have arrived and still be a suspect. */
const WINDOW_SECONDS: readonly number[] = [Infinity, 5, 2, 2, 2, 0, 0]
/** Servers send the packets of one tick in several batches. */
const TICK_SECONDS = 0.05
/** When a list of candidates reaches this length, about half of it is dropped. */
const MOST_KEPT = 512

interface Candidate extends Omit<Suspect, 'direction'> {
  readonly id: number | undefined
  readonly seconds: number
  readonly rank: number
}

interface PacketHistory {
  readonly values: KnownValues | null
  readonly codes: Set<string>
  /** The frame of the latest packet that was kept. */
  frame: number
}

export class ReceivedPackets {
  private readonly histories = new Map<string, PacketHistory>()
  private readonly notable: Candidate[] = []
  private readonly ordinary: Candidate[] = []
  /** When the receiver last sent a game packet. */
  private answeredAt = 0

  add(record: LayerRecord): void {
    const { name } = record.type
    const known = this.histories.get(name)
    const problems = record.problems()
    // Most packets are movement. For those, only the first of each name in a frame is kept.
    if (known?.frame === record.origin.stamp.number && known.values === null && problems.length === 0) return
    const history = known ?? { values: NOISE.has(name) ? null : new KnownValues(), codes: new Set(), frame: 0 }
    const fields = history.values && record.fields()
    const novelty = fields && history.values?.learn(fields)
    if (known === undefined) this.histories.set(name, history)
    const problem = problems.find(
      ({ code, severity }) => severity === 'error' || (severity === 'warning' && isNewWarning(code, history)),
    )
    if (problem !== undefined) {
      history.codes.add(problem.code)
      this.keep(record, problem.severity === 'error' ? RANK.error : RANK.warning, `has ${problem.code}`, problem.field)
    } else if (known === undefined) {
      this.keep(record, history.values === null ? RANK.firstNoise : RANK.novel, 'is the first of its kind')
    } else if (novelty) {
      this.keep(record, RANK.novel, novelty.fact, novelty.field)
    } else {
      history.frame = record.origin.stamp.number
      this.keep(record, history.values === null ? RANK.noise : RANK.ordinary, 'is in the last batch')
    }
  }

  /** The receiver has sent a packet of its own. */
  answered(record: LayerRecord): void {
    this.answeredAt = record.origin.stamp.elapsed
    if (record.type.name !== 'packet_violation_warning') return
    const id = record.fields()?.numberOf('packet_id')
    const blamed = this.all().findLast((candidate) => candidate.id === id)
    if (blamed) this.notable.push({ ...blamed, rank: RANK.rejected, reason: 'is the packet that was rejected' })
  }

  /**
   * The suspects for a receiver that stopped at this time. The first batch after that time is included, because a
   * receiver may crash on a batch before it acknowledges it.
   */
  suspects(stoppedAt: number, direction: Suspect['direction']): Suspect[] {
    const all = this.all()
    const before = all.findLast(({ seconds }) => seconds <= stoppedAt)?.seconds ?? stoppedAt
    const after = all.find(({ seconds }) => seconds > stoppedAt)?.seconds ?? stoppedAt
    const distance = ({ seconds }: Candidate): number => Math.max(stoppedAt - seconds, seconds - after)
    const isInLastBatch = ({ seconds }: Candidate): boolean => seconds >= before - TICK_SECONDS
    const ranked = all
      .filter(({ seconds }) => seconds <= after + TICK_SECONDS)
      .filter((candidate) => isInLastBatch(candidate) || distance(candidate) <= WINDOW_SECONDS[candidate.rank])
      .sort((a, b) => a.rank - b.rank || distance(a) - distance(b) || a.record - b.record)
    return ranked
      .filter(({ record }, index) => ranked.findIndex((other) => other.record === record) === index)
      .slice(0, MOST_SUSPECTS)
      .map(({ name, frame, record, field, reason }) => ({ name, frame, record, direction, field, reason }))
  }

  private all(): Candidate[] {
    return [...this.notable, ...this.ordinary].sort((a, b) => a.record - b.record)
  }

  private keep({ type, number, origin, header }: LayerRecord, rank: number, reason: string, field?: string): void {
    const { number: frame, elapsed: seconds } = origin.stamp
    const list = rank < RANK.ordinary ? this.notable : this.ordinary
    list.push({ name: type.name, frame, record: number, field: field ?? null, reason, id: header?.id, seconds, rank })
    if (list.length < MOST_KEPT) return
    // A sender goes on long after its receiver has crashed, so keep the packets around the last answer as well as the
    // newest.
    const unanswered = list.findIndex((candidate) => candidate.seconds > this.answeredAt)
    const from = unanswered === -1 ? MOST_KEPT : unanswered
    const isKept = (index: number): boolean => Math.abs(index - from) <= MOST_KEPT / 8 || index >= (MOST_KEPT * 3) / 4
    list.splice(0, MOST_KEPT, ...list.filter((_, index) => isKept(index)))
  }
}

function isNewWarning(code: string, { codes }: PacketHistory): boolean {
  return !HARMLESS.has(code) && !codes.has(code)
}
