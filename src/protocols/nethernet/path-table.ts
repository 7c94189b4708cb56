import type { Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import type { Payload } from '../../model/origin.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { otherPeer, type Peer } from './session.ts'

/** A datagram of a WebRTC flow, or one that TURN carried. `flow` then also names the peer behind the relay. */
export interface Packet extends Payload {
  /** Who really sent it and who receives it, where that is not the source and destination because of a relay. */
  readonly ends?: readonly [from: Endpoint, to: Endpoint]
}

interface Path {
  readonly source: string
  /** The peer at `source`. */
  readonly peer: Peer
}

/** Which session a flow belongs to. */
export class PathTable {
  /** A live session's paths are kept apart, where a flood of new flows cannot push them out. */
  private readonly live = new RecentTable<string, Path>()
  private readonly others = new RecentTable<string, Path>()

  senderOf({ flow, source }: Packet): Peer | null {
    const path = this.live.get(flow) ?? this.others.get(flow)
    if (path === undefined || path.peer.session.isForgotten) return null
    return path.source === source.text ? path.peer : otherPeer(path.peer)
  }

  bind({ flow, source }: Packet, sender: Peer): void {
    const isLive = sender.session.stage === 'live'
    const table = isLive ? this.live : this.others
    const stale = isLive ? this.others : this.live
    stale.delete(flow)
    table.set(flow, { source: source.text, peer: sender })
    table.trim(isLive ? LIMITS.connections : LIMITS.candidateFlows)
  }
}

/** Makes the packet's path the one that its connection shows. */
export function moveTo(packet: Packet, sender: Peer): void {
  sender.side.endpoint = packet.ends?.[0] ?? packet.source
  otherPeer(sender).side.endpoint = packet.ends?.[1] ?? packet.destination
}
