import type { Direction } from '../model/json.ts'
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import { CHUNK_PUBLISHER_RULE } from './chunk-publisher.ts'
import { ENTITY_LIFETIMES_RULE } from './entity-lifetimes.ts'
import { SENDERS, type SessionRule } from './rule.ts'

const AFTER_PROBLEM: ProblemKind = {
  code: 'session.ended_after_problem',
  severity: 'note',
  meaning: 'A disconnect, or the silence of the client, follows within seconds of a problem',
  cause: 'Often that problem, although only the timing says so',
  evidence: 'The game seldom says why it leaves, and says nothing when it crashes',
}

const RECENT_SECONDS = 5
/** A client that is in the game sends its input twenty times a second. */
const SILENCE_SECONDS = 10
const MOST_SUSPECTS = 3
/** The client only ignores these packets, so they explain no ending. */
const HARMLESS: ReadonlySet<string> = new Set(
  [ENTITY_LIFETIMES_RULE, CHUNK_PUBLISHER_RULE].flatMap(({ problems }) => problems.map(({ code }) => code)),
)

/** Points from a connection's end at the problems just before it. This must be the last rule. */
export const AFTERMATH_RULE: SessionRule = {
  problems: [AFTER_PROBLEM],
  packets: 'all',
  create() {
    /** The latest warning or error of each code, the oldest first. */
    const recent = new Map<string, Stamp>()
    let lastFromClient: Stamp | null = null
    let hasLeft = false
    const suspects = ({ elapsed }: Stamp): string =>
      [...recent]
        .filter(([, stamp]) => Math.abs(elapsed - stamp.elapsed) <= RECENT_SECONDS)
        .slice(-MOST_SUSPECTS)
        .map(([code, stamp]) => `${code} in frame ${stamp.number}`)
        .join(', ')
    return {
      see(record) {
        const { stamp } = record.origin
        if (record.side?.direction === 'c2s') lastFromClient = stamp
        if (record.type.name === 'disconnect') {
          hasLeft = true
          if (suspects(stamp)) record.report(AFTER_PROBLEM, `this follows ${suspects(stamp)}`)
        }
        // Only what the trackers have found, since the rest depends on which packets a listener decodes.
        for (const { code, severity } of record.problemsSoFar()) {
          if (severity === 'note' || HARMLESS.has(code)) continue
          recent.delete(code)
          recent.set(code, stamp)
        }
      },
      end({ closed, stamp, report }) {
        const say = (by: Direction, action: string, when: Stamp): void => {
          const close = `${SENDERS[by]} ${action} frame ${when.number}`
          if (suspects(when)) report(AFTER_PROBLEM, by, `${close}, within seconds of ${suspects(when)}`)
        }
        if (hasLeft) return
        if (lastFromClient !== null && (closed?.stamp ?? stamp).elapsed - lastFromClient.elapsed >= SILENCE_SECONDS) {
          say('c2s', 'sent no game packet after', lastFromClient)
        } else if (closed !== null) {
          say(closed.by, 'closed the connection in', closed.stamp)
        }
      },
    }
  },
}
