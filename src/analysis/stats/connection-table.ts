import type { ConnectionView } from '../../model/connection.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { ConnectionLog } from './connection-log.ts'
import type { Moment } from './moment.ts'

/** A connection is lasting from this many datagrams on, which is more than a port scanner's probe and its answer. */
const LASTING_DATAGRAMS = 6
/**
 * While the list is shorter than this, brief connections are kept too, so that a filter can pick one out of a flood.
 */
const MOST_BRIEF_KEPT = 1024

/**
 * The logs of all connections. A connection is kept for good once it has lasted a few datagrams. Brief connections
 * have a separate table, so a flood never evicts a lasting connection.
 */
export class ConnectionTable {
  /** Connections that the filter let through and that were evicted. */
  unlisted = 0
  private readonly lasting = new Map<ConnectionView, ConnectionLog>()
  private readonly brief = new RecentTable<ConnectionView, ConnectionLog>()

  logOf(connection: ConnectionView, now: Moment): ConnectionLog {
    const kept = this.lasting.get(connection)
    if (kept !== undefined) return kept
    const log = this.brief.get(connection) ?? this.open(connection, now)
    const hasLasted = log.flows[0].datagrams + log.flows[1].datagrams >= LASTING_DATAGRAMS
    if (hasLasted && this.lasting.size < LIMITS.listedConnections) {
      this.lasting.set(connection, log)
      this.brief.delete(connection)
    }
    return log
  }

  /** In the order of their numbers. A connection that was captured twice, as on both sides of a NAT, is listed once. */
  all(): ConnectionLog[] {
    const logs = [...this.lasting.values(), ...this.brief.values()].filter(
      ({ connection }) => connection.sameAs === null,
    )
    return logs.sort((a, b) => a.connection.number - b.connection.number)
  }

  private open(connection: ConnectionView, now: Moment): ConnectionLog {
    const log = new ConnectionLog(connection, now)
    this.brief.set(connection, log)
    this.brief.trim(LIMITS.candidateFlows, (oldest) => this.retire(oldest))
    return log
  }

  private retire(log: ConnectionLog): void {
    if (!log.matches) return
    if (this.lasting.size < MOST_BRIEF_KEPT) this.lasting.set(log.connection, log)
    else this.unlisted++
  }
}
