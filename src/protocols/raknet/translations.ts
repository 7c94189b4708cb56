import { crc32 } from 'node:zlib'
import type { Endpoint } from '../../model/address.ts'
import type { Direction } from '../../model/json.ts'
import type { Datagram } from '../../model/origin.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'

/** A datagram's copy on the other side of a translation in the capturing host comes within this time. */
const COPY_SECONDS = 0.01

/** One direction of a flow. */
export type FlowDirection = Pick<Datagram, 'flow' | 'source' | 'destination'>

/** Maps flows that are a connection's second view, across an address translation, to the flow that was seen first. */
export class Translations {
  /** For each second view: one of its sources, and the same direction in the first view. */
  private readonly views = new RecentTable<string, { readonly source: Endpoint; readonly first: FlowDirection }>()
  /** Early datagrams of each flow, by their client and their checksum. */
  private readonly recent = new RecentTable<
    string,
    FlowDirection & { readonly elapsed: number; readonly hasRoles: boolean }
  >()

  /** The datagram with the addresses of its first view. */
  translate(datagram: Datagram): Datagram {
    const view = this.views.get(datagram.flow)
    if (view === undefined) return datagram
    const { flow, source, destination } = view.first
    const isSameWay = view.source.text === datagram.source.text
    return {
      ...datagram,
      flow,
      source: isSameWay ? source : destination,
      destination: isSameWay ? destination : source,
    }
  }

  add({ flow, source }: FlowDirection, first: FlowDirection): void {
    this.views.set(flow, { source, first })
    this.views.trim(LIMITS.connections)
  }

  delete(flow: string): void {
    this.views.delete(flow)
  }

  /**
   * Remembers the datagram, unless another flow has just carried the same bytes from or to the same client, which it
   * returns. That is how a port forward looks. `direction` is null if unknown, and one of the two flows must know it.
   */
  originalOf({ flow, source, destination, bytes, stamp }: Datagram, direction: Direction | null): FlowDirection | null {
    const { elapsed } = stamp
    const hasRoles = direction !== null
    for (const way of hasRoles ? [direction] : ['c2s', 's2c']) {
      const key = `${way} ${(way === 'c2s' ? source : destination).text} ${crc32(bytes)}`
      const seen = this.recent.get(key)
      const isCopy = seen !== undefined && seen.flow !== flow && Math.abs(elapsed - seen.elapsed) < COPY_SECONDS
      if (isCopy && (hasRoles || seen.hasRoles)) return seen
      this.recent.set(key, { flow, source, destination, elapsed, hasRoles })
    }
    this.recent.trim(LIMITS.candidateFlows)
    return null
  }
}
