import { isObject } from '../../model/is-object.ts'
import { LOG_FORMAT, type StoredProblem } from '../../model/log-entry.ts'
import { BATCH_PROBLEMS } from '../../protocols/batch/problems.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'
import { LOG_PROBLEMS } from '../../protocols/log/problems.ts'
import { PROBLEM_KINDS } from '../../protocols/registry.ts'
import { count, cut } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { NO_TIME, type EntryFeed, type Time } from './entry-feed.ts'
import { isPacketLine, packetOf, routeOf, textOf, type Line } from './log-line.ts'

const LONGEST_REASON = 300
const BLINDING: ReadonlySet<unknown> = new Set(PROBLEM_KINDS.flatMap(({ code, blinds }) => (blinds ? code : [])))

/** Turns the parsed lines of a packet log into entries, and notices where a file that `-w` wrote has lost some. */
export class LineSequence {
  /** Some line was meant to hold a packet, or was written by `-w`. */
  isLog = false
  /** The `sequence` of the last line, until one says that it is the last. */
  private sequence: number | null = null
  private damagedSince = 0
  private isPartial = false
  /** The first damaged line, while no packet has been found. */
  earlyDamage: [place: string, predicate: string] | null = null

  constructor(private readonly feed: EntryFeed) {}

  /** `place` is "line 3" or "frame 3". */
  line(line: Line, time: Time, place: string): void {
    const isWritten = typeof line.log === 'number' && Number.isInteger(line.sequence)
    if (isWritten) this.follow(line, place)
    const problems = Array.isArray(line.problems) ? line.problems.filter(isObject) : []
    const route = (): StoredProblem['route'] => routeOf(line)
    if (isWritten && typeof line.problem === 'string') {
      this.feed.remark({ kind: 'problem', route: null, code: textOf(line.code), message: reasonOf(line.problem) })
    } else if (typeof line.gap === 'string' && (isWritten || route() !== null)) {
      const code = textOf(line.code ?? BATCH_PROBLEMS.gap.code)
      this.feed.add({ kind: 'gap', route: route(), code, message: reasonOf(line.gap) }, time)
    } else if (isPacketLine(line)) {
      this.packet(
        line,
        time,
        place,
        problems.some(({ code }) => code === GAME_PROBLEMS.afterGap.code),
      )
    } else if ('layer' in line) {
      const { code, message } = problems.find((problem) => BLINDING.has(problem.code)) ?? {}
      if (code !== undefined)
        this.feed.add({ kind: 'gap', route: route(), code: textOf(code), message: reasonOf(message) }, time)
    }
    if (typeof line.incomplete === 'string' && (isWritten || 'layer' in line)) this.partial(line.incomplete)
  }

  /** `predicate` goes on from the place. */
  damaged(place: string, predicate: string, line: Line = {}, time: Time = NO_TIME): void {
    this.damagedSince++
    // Any text may have such a line, so it is reported only once a packet has been found.
    if (!this.isLog) return void (this.earlyDamage ??= [place, predicate])
    const route = 'connection' in line ? routeOf(line) : null
    this.feed.add({ kind: 'gap', route, code: LOG_PROBLEMS.damaged.code, message: `${place} ${predicate}` }, time)
  }

  end(): void {
    if (this.sequence !== null) this.partial('its last packets are cut off')
  }

  private packet(line: Line, time: Time, place: string, isAfterGap: boolean): void {
    if (!this.isLog && 'layer' in line && !('hex' in line)) {
      throw new Trouble(
        "this is bedshark's JSON without the packets' bytes, which only diff reads: write it with -x, or use -w",
      )
    }
    this.begin()
    const packet = packetOf(line)
    if (typeof packet === 'string') this.damaged(place, packet, line, time)
    else this.feed.add(isAfterGap ? { ...packet.entry, isAfterGap } : packet.entry, time, packet.bytes)
  }

  private follow({ log, sequence, last }: Line, place: string): void {
    if (Number(log) > LOG_FORMAT) {
      throw new Trouble(
        `${place} is of log format ${log}, and this release reads up to ${LOG_FORMAT}: upgrade bedshark`,
      )
    }
    if (sequence === 1 && this.isLog) {
      this.end()
      this.feed.remark({ kind: 'restart' })
      this.sequence = null
    }
    this.begin()
    const lost = Number(sequence) - (this.sequence ?? 0) - 1
    if (lost < 0) this.damaged(place, 'is repeated or out of order')
    else if (lost > this.damagedSince)
      this.damaged(place, `comes after ${count(lost, 'entry', 'entries')} that the file has lost`)
    this.damagedSince = 0
    this.sequence = last === true ? null : Number(sequence)
  }

  private begin(): void {
    if (this.isLog) return
    this.isLog = true
    if (this.earlyDamage !== null) this.damaged(...this.earlyDamage)
  }

  partial(reason: string): void {
    if (this.isPartial) return
    this.isPartial = true
    const message = `the log is not whole: ${reasonOf(reason)}`
    this.feed.remark({ kind: 'problem', route: null, code: LOG_PROBLEMS.partial.code, message })
  }
}

function reasonOf(text: unknown): string {
  return cut(textOf(text), LONGEST_REASON)
}
