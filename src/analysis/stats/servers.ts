import type { LayerRecord } from '../../model/record.ts'
import { several } from '../../output/text/words.ts'
import { LIMITS } from '../../support/limits.ts'
import { cut } from '../../support/text.ts'
import type { Moment } from './moment.ts'

const PINGS: readonly string[] = ['unconnected_ping', 'unconnected_ping_open_connections', 'discovery_request']
const PONGS: readonly string[] = ['unconnected_pong', 'discovery_response']
const TIMEOUT_SECONDS = 1
const LONGEST_NAME = 200

export interface ServerReport {
  readonly server: string
  pings: number
  pongs: number
  name: string | null
  version: string | null
}

interface Server {
  /** Counts only the records that match the filter. */
  readonly report: ServerReport
  readonly first: Moment
  pings: number
  pongs: number
  /** The client that last sent a ping to this server, or got a pong from it. */
  client: string
}

/** Pings and LAN discovery, which belong to no connection, by the address that is asked or that answers. */
export class Servers {
  /** Pings and pongs of addresses beyond the limit. */
  unlisted = 0
  private readonly servers = new Map<string, Server>()

  follow(record: LayerRecord, now: Moment, matches: boolean): void {
    const isPing = PINGS.includes(record.type.name)
    if (!isPing && !PONGS.includes(record.type.name)) return
    const { source, destination } = record.origin
    const server = this.serverAt(isPing ? destination.text : source.text, now)
    if (server === null) return void (this.unlisted += Number(matches))
    const tally = isPing ? 'pings' : 'pongs'
    server[tally]++
    server.client = isPing ? source.text : destination.text
    if (matches && ++server.report[tally] === 1 && !isPing) describe(server.report, record)
  }

  reports(): ServerReport[] {
    return [...this.servers.values()].filter(isCounted).map(({ report }) => report)
  }

  notes(captureEnd: Moment): string[] {
    const servers = [...this.servers.values()]
    // A broadcast is answered from an address that nobody asked.
    const answered = new Set(servers.filter(({ pings }) => pings === 0).map(({ client }) => client))
    return servers
      .filter((server) => isCounted(server) && server.pongs === 0 && !answered.has(server.client))
      .filter(({ first }) => this.unlisted === 0 && captureEnd.seconds - first.seconds >= TIMEOUT_SECONDS)
      .map(({ report, pings }) => `${several(pings, 'ping')} to ${report.server} got no answer`)
  }

  private serverAt(address: string, first: Moment): Server | null {
    let server = this.servers.get(address)
    if (server === undefined) {
      if (this.servers.size >= LIMITS.listedServers) return null
      const report = { server: address, pings: 0, pongs: 0, name: null, version: null }
      this.servers.set(address, (server = { report, first, pings: 0, pongs: 0, client: '' }))
    }
    return server
  }
}

function isCounted({ report }: Server): boolean {
  return report.pings + report.pongs > 0
}

function describe(report: ServerReport, record: LayerRecord): void {
  const fields = record.fields()
  if (fields === null) return
  // A LAN discovery response has a `version` too, but that is the version of its own format.
  const isPong = record.type.layer === 'raknet'
  const server = fields.child(isPong ? 'server' : 'server_data')
  const name = isPong ? fields.textOf('name', server) : fields.textOf('server_name', server)
  const version = isPong ? fields.textOf('version', server) : fields.textOf('game_version', server)
  report.name = cut(name, LONGEST_NAME) || null
  report.version = cut(version, LONGEST_NAME) || null
}
