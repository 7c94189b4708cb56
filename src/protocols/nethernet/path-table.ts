import type { Endpoint } from '../../model/address.ts'
import type { IpPayload } from '../../model/origin.ts'
import { FlowTable } from '../flows/flow-table.ts'
import { otherPeer, type SessionEnd } from './session.ts'

/** A datagram of a WebRTC flow, or one that TURN carried. `flow` then also names the peer behind the relay. */
export interface PathDatagram extends IpPayload {
  /** The real sender and receiver, if a relay makes them differ from the source and destination. */
  readonly ends?: readonly [from: Endpoint, to: Endpoint]
}

interface Path {
  readonly source: string
  /** The peer at `source`. */
  readonly peer: SessionEnd
}

/** Which session a flow belongs to. */
export class PathTable {
  private readonly paths = new FlowTable<string, Path>()

  senderOf({ flow, source }: PathDatagram): SessionEnd | null {
    const path = this.paths.get(flow)
    if (path === undefined || path.peer.session.isEnded) return null
    return path.source === source.text ? path.peer : otherPeer(path.peer)
  }

  bind(packet: PathDatagram, sender: SessionEnd): void {
    const { flow, source, stamp } = packet
    this.paths.advance(stamp)
    const path = (this.senderOf(packet) === sender && this.paths.get(flow)) || { source: source.text, peer: sender }
    this.paths.see(flow, path, sender.session.stage === 'established' ? 'established' : 'candidate')
  }
}

/** Sets the connection's endpoints to those of this datagram. */
export function moveTo(packet: PathDatagram, sender: SessionEnd): void {
  sender.side.endpoint = packet.ends?.[0] ?? packet.source
  otherPeer(sender).side.endpoint = packet.ends?.[1] ?? packet.destination
}

/** A copy with different addresses shows the same connection on the other side of a NAT or a relay. */
export function noteSecondView({ source, destination, ends }: PathDatagram, sender: SessionEnd): void {
  const [from, to] = ends ?? [source, destination]
  if (from.text === sender.side.endpoint.text && to.text === otherPeer(sender).side.endpoint.text) return
  sender.session.connection.alsoSeenAs ??= sender.side.index === 0 ? [from, to] : [to, from]
}
