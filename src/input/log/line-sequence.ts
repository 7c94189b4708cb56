import { FORMAT } from '../../records/json-record.ts'
import { isObject } from '../../model/json.ts'
import { LOG_FORMAT, type StoredProblem } from '../../model/log-entry.ts'
import type { Problem } from '../../model/problem.ts'
import { PROXY_REPORT_NAME } from '../../model/proxy-report.ts'
import { BATCH_PROBLEMS } from '../../protocols/batch/problems.ts'
import type { GameOptions } from '../../protocols/game/game-dissector.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'
import { CONNECTION_END } from '../../protocols/game/state/connection-end.ts'
import { LOG_PROBLEMS } from '../../protocols/log/problems.ts'
import { PROBLEM_KINDS } from '../../protocols/registry.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { count, cut } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { NO_TIME, type EntryFeed, type Time } from './entry-feed.ts'
import { isPacketLine, isRecordLine, packetOf, problemsOf, routeOf, textOf, type Line } from './log-line.ts'
import { isFormat1, RecordLines } from './record-lines.ts'

const LONGEST_REASON = 300
const HIDING_CODES: ReadonlySet<unknown> = new Set(
  PROBLEM_KINDS.flatMap(({ code, hidesPackets }) => (hidesPackets ? code : [])),
)
/** The other warnings and errors. */
const FAULT_CODES: ReadonlySet<unknown> = new Set(
  PROBLEM_KINDS.flatMap(({ code, severity, hidesPackets }) => (severity === 'note' || hidesPackets ? [] : code)),
)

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

  private readonly records: RecordLines
  /** The first record whose fields could not be encoded. */
  private firstRefusal: string | null = null
  /** The connections of format 1 whose last packet is the handshake. That format has no sign of a missing key. */
  private readonly endingInHandshake = new Set<unknown>()
  /** By connection: the `time` of the latest game record. */
  private readonly latestTimes = new RecentTable<unknown, unknown>()

  constructor(
    private readonly feed: EntryFeed,
    given: GameOptions = {},
  ) {
    this.records = new RecordLines(given)
  }

  /** `place` is "line 3" or "frame 3". */
  line(line: Line, time: Time, place: string): void {
    const isWritten = typeof line.log === 'number' && Number.isInteger(line.sequence)
    if (isWritten) this.follow(line, place)
    else if (isRecordLine(line)) this.checkRecord(line, place)
    const problems = problemsOf(line)
    const route = (): StoredProblem['route'] => routeOf(line)
    if (isWritten && typeof line.problem === 'string') {
      const stopped = typeof line.stopped === 'number' ? line.stopped : undefined
      const problem = { code: textOf(line.code), message: reasonOf(line.problem), stopped }
      this.feed.remark({ kind: 'problem', route: stopped === undefined ? null : route(), ...problem })
    } else if (typeof line.gap === 'string' && (isWritten || route() !== null)) {
      const code = textOf(line.code ?? BATCH_PROBLEMS.gap.code)
      this.feed.add({ kind: 'gap', route: route(), code, message: reasonOf(line.gap) }, time)
    } else if (isWritten ? 'proxy' in line : isRecordLine(line) && line.name === PROXY_REPORT_NAME) {
      const entry = { kind: 'proxy_report', route: route(), report: line.proxy ?? line.fields } as const
      this.feed.add(entry, time, NO_BYTES, frameOf(line))
    } else if (isPacketLine(line)) {
      const isAfterGap = problems.some(({ code }) => code === GAME_PROBLEMS.afterGap.code)
      this.packet(line, time, place, isAfterGap)
    } else if (isRecordLine(line) && line.name === CONNECTION_END.name) {
      this.connectionEnd(line)
    } else if ('layer' in line) {
      this.lowerRecord(line, time, problems)
    }
    if (typeof line.incomplete === 'string' && (isWritten || 'layer' in line)) this.partial(line.incomplete)
  }

  /** Reports a line that cannot be read. The message is the place followed by `predicate`. */
  damaged(place: string, predicate: string, line: Line = {}, time: Time = NO_TIME): void {
    this.damagedSince++
    // Any text may have such a line, so it is reported only once a packet has been found.
    if (!this.isLog) return void (this.earlyDamage ??= [place, predicate])
    const route = 'connection' in line ? routeOf(line) : null
    const gap = { kind: 'gap', route, code: LOG_PROBLEMS.damaged.code, message: `${place} ${predicate}` } as const
    this.feed.add(gap, time, NO_BYTES, frameOf(line))
  }

  end(): void {
    if (this.sequence !== null) this.partial('its last packets are cut off')
    if (this.endingInHandshake.size > 0) this.partial('a connection ends where encryption starts: write it with --keys')
    if (this.firstRefusal !== null) throw new Trouble(this.firstRefusal)
  }

  private checkRecord(line: Line, place: string): void {
    const { format, layer, name, direction, connection } = line
    if (typeof format === 'number' && format > FORMAT) {
      throw new Trouble(
        `${place} is of format ${format}, and this release reads only up to format ${FORMAT}: upgrade bedshark`,
      )
    }
    if (layer !== 'game') return
    this.latestTimes.set(connection, line.time)
    this.latestTimes.trim(LIMITS.connections)
    if (!isFormat1(line)) return
    if (name === 'server_to_client_handshake') this.endingInHandshake.add(connection)
    else if (direction === 's2c' || name === 'client_to_server_handshake') this.endingInHandshake.delete(connection)
  }

  /** Of a record below the game layer, only its warnings and errors are kept, as in a `-w` copy. */
  private lowerRecord(line: Line, time: Time, problems: readonly Problem[]): void {
    const frame = frameOf(line)
    const gap = problems.find(({ code }) => HIDING_CODES.has(code))
    if (gap !== undefined) {
      const entry = { kind: 'gap', route: routeOf(line), code: gap.code, message: reasonOf(gap.message) } as const
      this.feed.add(entry, time, NO_BYTES, frame)
    }
    for (const { code, message } of problems) {
      if (FAULT_CODES.has(code)) this.feed.remark({ kind: 'problem', route: null, code, message }, frame)
    }
  }

  /** The game packets cannot show how a connection ended, so the problems of its end are kept, as in a `-w` copy. */
  private connectionEnd(line: Line): void {
    const { time, fields, connection } = line
    const ago = isObject(fields) ? fields.stopped_ago : undefined
    const sinceLatest = Number(textOf(time)) - Number(textOf(this.latestTimes.get(connection))) - Number(textOf(ago))
    const problems = problemsOf(line)
    for (const problem of problems) {
      // The problem that reports a bad ending is the last one of its record.
      const isEnding = problem === problems.at(-1) && Number.isFinite(sinceLatest)
      const ending = isEnding && { route: routeOf(line), stopped: Number(sinceLatest.toFixed(6)) }
      this.feed.remark({ kind: 'problem', route: null, code: problem.code, message: problem.message, ...ending })
    }
  }

  private packet(line: Line, time: Time, place: string, isAfterGap: boolean): void {
    this.begin()
    const packet = packetOf(line, (record) => this.records.packetOf(record))
    if (typeof packet === 'string' && isRecordLine(line) && !('hex' in line)) this.firstRefusal ??= `${place} ${packet}`
    if (typeof packet === 'string') this.damaged(place, packet, line, time)
    else this.feed.add(isAfterGap ? { ...packet.entry, isAfterGap } : packet.entry, time, packet.bytes, frameOf(line))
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

function frameOf(line: Line): number | undefined {
  return isRecordLine(line) && typeof line.frame === 'number' && line.frame >>> 0 === line.frame
    ? line.frame
    : undefined
}

function reasonOf(text: unknown): string {
  return cut(textOf(text), LONGEST_REASON)
}
