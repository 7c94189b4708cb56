// Finds weak rules under which runs that should be equal are equal. Each run is read once, and compared many times from memory.
import { Trouble } from '../../../support/trouble.ts'
import { CaptureComparison, type ComparisonResult, type PacketSource } from '../comparison.ts'
import { both, everyDifference, type Both, type Difference, type Observer } from '../difference.ts'
import type { Fingerprint } from '../fingerprint/fingerprinter.ts'
import type { DiffRules } from '../rules/options.ts'
import type { Rules } from '../rules/rules.ts'
import { Lessons } from './lessons.ts'
import { showsTiming, takeTimingRules } from './timing.ts'
import { widen } from './widen.ts'

export interface Learnt {
  readonly lessons: Lessons
  /** For each run, what rules learnt from the others would have reported in it. Empty with fewer than three runs. */
  readonly leftOut: readonly (readonly string[])[]
}

export interface LearningContext {
  /** The given rules, with which the runs were read. */
  readonly rules: Rules
  readonly isRevealed: boolean
  /** Called before each step, with the share of the work that is done. */
  onProgress?(fraction: number): void
}

/** The margin may be doubled up to this many seconds. */
const WIDEST_MARGIN = 8

/** A run whose transcript was made for learning, with the fingerprints that it had under each set of field rules. */
class Run {
  private readonly packetsByName = new Map<string, number[]>()
  private readonly signatures = new Map<string, string>()
  private readonly fingerprints = new Map<string, Fingerprint[]>()

  constructor(readonly source: PacketSource) {
    const { transcript } = source
    for (const conversation of transcript.conversations.values()) {
      for (const packet of conversation.packets()) {
        const { name, signature } = transcript.ruleOf(packet)
        if (this.packetsByName.get(name)?.push(packet) !== undefined) continue
        this.packetsByName.set(name, [packet])
        this.signatures.set(name, signature)
      }
    }
  }

  async useRules(rules: Rules): Promise<void> {
    const { source } = this
    const { transcript } = source
    transcript.useRules(rules)
    const stale = [...this.packetsByName].filter(([name]) => {
      const { method, signature } = rules.of(name)
      return method !== 'shape' && method !== 'none' && signature !== this.signatures.get(name)
    })
    await source.fetch(stale.flatMap(([, packets]) => packets))
    for (const [name, packets] of stale) {
      const { signature } = rules.of(name)
      const key = `${name} ${signature}`
      const taken =
        this.fingerprints.get(key) ?? packets.map((packet) => transcript.fingerprint(source.record(packet), packet))
      this.fingerprints.set(key, taken)
      this.signatures.set(name, signature)
      packets.forEach((packet, index) => transcript.table.replaced.set(packet, taken[index]))
    }
  }
}

export class Learner {
  private readonly runs: Run[]

  constructor(
    sources: readonly PacketSource[],
    private readonly context: LearningContext,
  ) {
    this.runs = sources.map((source) => new Run(source))
  }

  /** Compares each run with the next, and the last with the first. To leave a run out, the lessons of its two pairs are dropped. */
  async learn(): Promise<Learnt> {
    const { runs, context } = this
    const { given } = context.rules
    const pairs = runs
      .map((a, index) => ({ a, b: runs[(index + 1) % runs.length] }))
      .slice(0, runs.length === 2 ? 1 : undefined)
    const timed = pairs.map((pair) => showsTiming(both((which) => pair[which].source.transcript)))
    const ofPairs = pairs.map(() => new Lessons(given))
    pairs.forEach((pair, index) => timed[index] && takeTimingRules(ofPairs[index], transcriptsOf(pair)))
    await this.prefetch(
      pairs.filter((_, index) => timed[index]),
      Lessons.union(given, ofPairs),
    )
    for (const [index, pair] of pairs.entries()) {
      context.onProgress?.(index / (2 * pairs.length))
      await this.learnFrom(pair, ofPairs[index], timed[index])
    }
    const lessons = Lessons.union(given, ofPairs)
    const leftOut: (readonly string[])[] = []
    for (const [index, pair] of runs.length === 2 ? [] : pairs.entries()) {
      context.onProgress?.((pairs.length + index) / (2 * pairs.length))
      const others = Lessons.union(
        given,
        ofPairs.filter((_, other) => pairs[other].a !== pair.b && pairs[other].b !== pair.b),
      )
      leftOut[runs.indexOf(pair.b)] = (await this.compare(pair, others.rules())).changes
      // The rules of one pair can change how another pair's packets line up.
      await this.learnFrom(pair, lessons, timed[index])
    }
    return { lessons, leftOut }
  }

  /** Fetches the chunks that differ for all pairs at once, so that no run is read more than twice for them. */
  private async prefetch(pairs: readonly Both<Run>[], lessons: Lessons): Promise<void> {
    const wanted = new Map<Run, number[]>(this.runs.map((run) => [run, []]))
    const rules = this.context.rules.with(lessons.rules())
    for (const pair of pairs) {
      const comparison = await this.comparison(
        pair,
        rules,
        everyDifference(() => {}),
      )
      for (const which of ['a', 'b'] as const)
        wanted.set(pair[which], [...(wanted.get(pair[which]) ?? []), ...comparison.packetsWanted(which)])
    }
    for (const [{ source }, packets] of wanted) await source.fetch(packets)
  }

  private async learnFrom(pair: Both<Run>, lessons: Lessons, showedTiming: boolean): Promise<void> {
    let isTimed = showedTiming
    for (let before = ''; ;) {
      const given = lessons.rules()
      const { found, rules, places } = await this.compare(pair, given)
      if (found.length === 0) return
      if (JSON.stringify(given) === before) throw new Trouble(`no rule covers how the runs differ in ${found[0].name}`)
      before = JSON.stringify(given)
      const names = [...new Set(found.map(({ name }) => name))]
      // Where packets of several names change places, the server does not send them in a fixed order.
      if (!isTimed && new Set(found.filter(({ change }) => change === 'moved').map(({ name }) => name)).size > 1) {
        isTimed = true
        takeTimingRules(lessons, transcriptsOf(pair))
        continue
      }
      const margin = 2 * rules.margin
      if (margin > 0 && margin <= WIDEST_MARGIN && found.some(isLone)) {
        if (!(await this.hasLonePackets(pair, { ...given, margin }))) {
          lessons.set('margin', margin, 'seconds at the end of a connection in which the runs differ')
          continue
        }
      }
      for (const name of names) {
        widen(lessons, {
          name,
          found: found.filter((difference) => difference.name === name),
          rules,
          isTimed,
          unmatchedPlaces: places.unmatched,
        })
      }
    }
  }

  private async comparison(pair: Both<Run>, rules: Rules, observer: Observer): Promise<CaptureComparison> {
    await pair.a.useRules(rules)
    await pair.b.useRules(rules)
    return new CaptureComparison(
      both((which) => pair[which].source),
      rules,
      this.context.isRevealed,
      observer,
    )
  }

  /** The observer shows no difference, which saves reading the fields of the packets that changed. */
  private async hasLonePackets(pair: Both<Run>, given: DiffRules): Promise<boolean> {
    let hasLone = false
    const observer: Observer = { shown: 0, showsPackets: false, difference: (found) => (hasLone ||= isLone(found)) }
    await (await this.comparison(pair, this.context.rules.with(given), observer)).run()
    return hasLone
  }

  private async compare(
    pair: Both<Run>,
    given: DiffRules,
  ): Promise<ComparisonResult & { found: Difference[]; rules: Rules }> {
    const rules = this.context.rules.with(given)
    const found: Difference[] = []
    const result = await (
      await this.comparison(
        pair,
        rules,
        everyDifference((difference) => found.push(difference)),
      )
    ).run()
    return { ...result, found, rules }
  }
}

function transcriptsOf({ a, b }: Both<Run>): PacketSource['transcript'][] {
  return [a.source.transcript, b.source.transcript]
}

/** Whether the difference is a packet that only one run has. */
function isLone({ a, b, place, counts }: Difference): boolean {
  return (a === null || b === null) && !place && !counts
}
