// Finds the smallest set of packets that a failure needs. Each trial plays a chosen set, together with the join's
// packets that come before the last chosen one. A binary search finds the shortest prefix of the recording that fails,
// so the last packet of that prefix is needed. The search is repeated on the packets before it, until the needed
// packets fail by themselves.
import type { Role } from '../endpoint/link.ts'
import { count } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { joinPacketsOf } from './join-packets.ts'
import { STOPPED, type Round } from './live-side.ts'
import type { BisectResult } from './result.ts'
import type { RecordedPacket, Session } from './script.ts'
/**
 * The search stops at this many packets. Such a failure is caused by volume, and each further packet costs a binary
 * search.
 */
const MOST_NEEDED = 6
/** The trials after the search: the needed packets alone, the same again, and the recording without them. */
const CLOSING_TRIALS = 3

export interface BisectOptions<Kept> {
  readonly sessions: readonly Session[]
  readonly role: Role
  /** The record numbers of the packets to try first. */
  readonly suspects: readonly number[]
  /** Plays the sessions once. `kept` is returned for the trial that confirms the answer. */
  trial(sessions: readonly Session[], trial: TrialDetails): Promise<{ readonly round: Round; readonly kept: Kept }>
  say(message: string): void
}

export interface TrialDetails {
  readonly number: number
  readonly leftOut: number
  /** About how many trials will follow. Null for the first. */
  readonly trialsLeft: number | null
  /**
   * Extra time to wait for a failure, on top of the usual linger. It is in the recording's time, so --speed scales it.
   */
  readonly extraLingerMs: number
}

export interface Bisection<Kept> extends Omit<BisectResult, 'packets'> {
  readonly needed: readonly RecordedPacket[]
  readonly kept: Kept | null
}

interface Verdict {
  /** Equal for trials that end in the same way. Null if the peer survived. */
  readonly signature: string | null
  readonly words: string
  /** If the peer was alive but stalled: the number of the record that the script had reached. */
  readonly stalledAt: number | null
}

export class Bisector<Kept> {
  /** The played end's packets, in order. */
  private readonly all: readonly RecordedPacket[]
  private readonly joinPackets: Set<RecordedPacket>
  private failure: Verdict = { signature: null, words: '', stalledAt: null }
  /** Whether each set of packets has failed, keyed by the packets' numbers. */
  private readonly known = new Map<string, boolean>()
  private readonly notes = new Set<string>()
  private trials = 0
  private kept: Kept | null = null

  constructor(private readonly options: BisectOptions<Kept>) {
    const { sessions, role } = options
    const isPlayed = ({ from, edit, name }: RecordedPacket): boolean =>
      from === role && edit !== 'dropped' && name !== 'disconnect' && name !== 'transfer'
    this.all = sessions.flatMap(({ packets }) => packets.filter(isPlayed)).sort((a, b) => a.number - b.number)
    this.joinPackets = new Set(sessions.flatMap((session) => joinPacketsOf(session, role)))
  }

  async run(): Promise<Bisection<Kept>> {
    this.failure = await this.play(this.all, null)
    this.options.say(`trial 1, ${count(this.all.length, 'packet')}: ${this.failure.words}`)
    if (this.failure.stalledAt !== null) return this.result('hang')
    if (this.failure.signature === null) return this.result('not_repeated')
    this.known.set(keyOf(this.all), true)

    let needed = await this.search(await this.firstCandidates())
    if (needed === null) return this.result('unsteady')
    // If the failure is delayed, the last packet only seems needed, because it keeps the trial running for long enough.
    const earlier = needed.slice(0, -1)
    const lateMs = earlier.length > 0 ? needed[earlier.length].at - needed[earlier.length - 1].at : 0
    if (lateMs > 0 && (await this.failsNow(earlier, 2, lateMs))) needed = earlier
    if (!(await this.failsNow(needed, 1, needed === earlier ? lateMs : 0))) return this.result('unsteady')
    const { kept } = this
    if (needed.length <= MOST_NEEDED) await this.tryWithout(needed)
    return { ...this.result('found'), needed, kept }
  }

  /** Returns the suspects and the join's packets if those fail by themselves, and otherwise every packet. */
  private async firstCandidates(): Promise<readonly RecordedPacket[]> {
    const suspects = this.all.filter(({ number }) => this.options.suspects.includes(number))
    const isEnough = suspects.length > 0 && (await this.fails(suspects, halvings(this.all.length) + CLOSING_TRIALS))
    return isEnough ? this.withJoin(suspects) : this.all
  }

  /** All the candidates together are known to fail. Returns null if the trials contradict each other. */
  private async search(candidates: readonly RecordedPacket[]): Promise<RecordedPacket[] | null> {
    const needed: RecordedPacket[] = []
    // A failure caused by volume needs consecutive packets. After a round that shows this, the next round tries the
    // neighbour first.
    let neededNeighbour = false
    while (candidates.length > 0) {
      if (needed.length === MOST_NEEDED) {
        this.notes.add(`The search stopped at ${MOST_NEEDED} packets, and some of the earlier ones may not be needed.`)
        return [...candidates, ...needed]
      }
      let [passing, failing] = [0, candidates.length]
      while (failing - passing > 1) {
        const triesNeighbour = neededNeighbour && failing === candidates.length
        const middle = triesNeighbour ? failing - 1 : Math.ceil((passing + failing) / 2)
        const trialsLeft = halvings(failing - passing) - 1 + CLOSING_TRIALS
        if (await this.fails([...candidates.slice(0, middle), ...needed], trialsLeft)) failing = middle
        else passing = middle
      }
      // If no trial of this round has failed, the failure that it started from may have been chance, so it is
      // confirmed.
      neededNeighbour = failing === candidates.length && needed.length > 0
      if (neededNeighbour && !(await this.failsNow([...candidates, ...needed], CLOSING_TRIALS))) return null
      needed.unshift(candidates[failing - 1])
      if (await this.fails(needed, CLOSING_TRIALS - 1)) return needed
      candidates = candidates.slice(0, failing - 1).filter((packet) => !this.joinPackets.has(packet))
    }
    return null
  }

  private async tryWithout(needed: readonly RecordedPacket[]): Promise<void> {
    const droppable = needed.filter((packet) => !this.joinPackets.has(packet))
    if (droppable.length === 0) {
      this.notes.add(
        'The join alone fails, once it gets to this packet. The cause is in it, or in a packet of the join before it.',
      )
      return
    }
    const dropped = new Set(droppable)
    const others = this.all.filter((packet) => !dropped.has(packet))
    const these = droppable.length === 1 ? 'this packet' : 'these packets'
    this.notes.add(
      (await this.fails(others, 0))
        ? `The recording also fails without ${these}, so it has another cause too: --drop this one, and search again.`
        : `Without ${these}, the recording does not give the failure.`,
    )
  }

  private async fails(chosen: readonly RecordedPacket[], trialsLeft: number): Promise<boolean> {
    const key = keyOf(this.withJoin(chosen))
    const hasFailed = this.known.get(key) ?? (await this.failsNow(chosen, trialsLeft))
    this.known.set(key, hasFailed)
    return hasFailed
  }

  /**
   * Plays a trial, and returns whether it ends as the first trial did. If the join hangs, the packets that were left
   * out become part of the join, and the trial is played again.
   */
  private async failsNow(chosen: readonly RecordedPacket[], trialsLeft: number, lateMs: number = 0): Promise<boolean> {
    const packets = this.withJoin(chosen)
    const { signature, words, stalledAt } = await this.play(packets, trialsLeft, lateMs)
    const hasFailed = signature === this.failure.signature
    const other =
      stalledAt !== null ? `a hang: ${words}` : signature === null ? 'no failure' : `another failure: ${words}`
    this.options.say(`trial ${this.trials}, ${count(packets.length, 'packet')}: ${hasFailed ? 'the failure' : other}`)
    if (stalledAt === null) return hasFailed

    const played = new Set(packets)
    const missed = this.all.filter((packet) => packet.number <= stalledAt && !played.has(packet))
    if (missed.length === 0) return false
    for (const packet of missed) this.joinPackets.add(packet)
    this.notes.add(
      `The join hung when packets up to frame ${missed.at(-1)?.frame} were left out, so those were always sent.`,
    )
    return this.failsNow(chosen, trialsLeft, lateMs)
  }

  private withJoin(chosen: readonly RecordedPacket[]): RecordedPacket[] {
    const [isChosen, last] = [new Set(chosen), chosen[chosen.length - 1]]
    const played = this.all.slice(0, this.all.indexOf(last) + 1)
    return played.filter((packet) => isChosen.has(packet) || this.joinPackets.has(packet))
  }

  private async play(packets: readonly RecordedPacket[], trialsLeft: number | null, lateMs = 0): Promise<Verdict> {
    const { sessions, role, trial } = this.options
    const isPlayed = new Set(packets)
    const cut = sessions.flatMap((session) => {
      const start = session.packets.slice(0, session.packets.findLastIndex((packet) => isPlayed.has(packet)) + 1)
      const kept = start.filter((packet) => packet.from !== role || isPlayed.has(packet))
      return kept.length > 0 ? [{ ...session, packets: kept }] : []
    })
    const leftOut = this.all.length - packets.length
    const { round, kept } = await trial(cut, { number: ++this.trials, leftOut, trialsLeft, extraLingerMs: lateMs })
    this.kept = kept
    return verdictOf(round)
  }

  private result(status: BisectResult['status']): Bisection<Kept> {
    return { status, failure: this.failure.words, trials: this.trials, notes: [...this.notes], needed: [], kept: null }
  }
}

function verdictOf({ joins, clientStatus }: Round): Verdict {
  if (joins.length === 0 || joins.some(({ outcome }) => outcome === 'stopped')) throw new Trouble(STOPPED.cause)
  const ended = joins.filter(({ outcome }) => outcome !== 'finished')
  const join = ended.find(({ outcome }) => outcome !== 'stalled' && outcome !== 'refused') ?? ended[0]
  if (join === undefined) return { signature: null, words: joins[0].reason, stalledAt: null }
  const { outcome, reason, ending, reached } = join
  if (outcome === 'stalled') return { signature: null, words: reason, stalledAt: reached }
  if (outcome === 'refused') throw new Trouble(`a trial could not be played: ${reason}`)
  if (clientStatus !== null) {
    const words = `the client exited with status ${clientStatus}`
    return { signature: clientStatus === 0 ? null : words, words, stalledAt: null }
  }
  // A kick's text may hold a count, a time or an address.
  const signature = `${outcome} ${ending?.message?.replace(/\d+/g, '0') ?? ''}`
  return { signature, words: ending?.cause ?? reason, stalledAt: null }
}

function halvings(amount: number): number {
  return Math.ceil(Math.log2(amount))
}

function keyOf(packets: readonly RecordedPacket[]): string {
  return packets.map(({ number }) => number).join()
}
