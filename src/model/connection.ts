import type { Endpoint } from './address.ts'
import type { Direction, Transport } from './json.ts'
import type { Stamp } from './origin.ts'
import type { ProxyReport } from './proxy-report.ts'
import { SilenceWatch } from './silence.ts'

export type Compression = 'none' | 'deflate' | 'zlib' | 'snappy'

/** One end of a connection, as the sender of what travels one way. */
export interface Side {
  readonly connection: Connection
  readonly index: 0 | 1
  /** NetherNet changes it when ICE moves the connection to another path. */
  endpoint: Endpoint
  /** Null until something shows which end is the client. */
  direction: Direction | null
}

/** What a connection's first packets, or its log, say about the game. These facts also cross the seam. */
export type SessionFacts = Pick<Connection, 'protocol' | 'protocols' | 'gameVersion' | 'player'>

/** A connection as the game layer and the listeners get it. They may run on another thread, so they cannot change it. */
export interface ConnectionView extends Readonly<Omit<Connection, 'sides' | 'sameAs' | 'assignRoles' | 'silence'>> {
  readonly sides: readonly [SideView, SideView]
  readonly sameAs: ConnectionView | null
}

export interface SideView extends Readonly<Omit<Side, 'connection'>> {
  readonly connection: ConnectionView
}

/** What the layers below the seam have learnt about a connection. It holds no buffers, so it may outlive the connection. */
export class Connection {
  readonly sides: readonly [Side, Side]
  /** The game's protocol number, once the connection or the user has stated it. */
  protocol: number | null = null
  /** While `protocol` is unknown: the lowest and highest protocol number that the batches' framing allows. */
  protocols: readonly [number, number] | null = null
  /** The version as Login states it, such as `1.21.50`. */
  gameVersion: string | null = null
  player: string | null = null
  compression: Compression | null = null
  /** Whether game packets travel encrypted: by the batch cipher on RakNet, by DTLS on NetherNet. Null if not known. */
  encrypted: boolean | null = null
  mtu: number | null = null
  /** The real client behind a proxy that sends PROXY protocol headers. */
  proxiedFor: Endpoint | null = null
  /** The two endpoints as they appear on the far side of an address translation, if the capture has that view too. */
  alsoSeenAs: readonly [Endpoint, Endpoint] | null = null
  /** Set if these handshake messages turned out to be a second view of another connection. */
  sameAs: Connection | null = null
  /** True if the connection comes from a packet log, which has no datagrams. */
  isLogged = false
  /** True if that packet log leaves out or adds packets. */
  isSelective = false
  /** The side that first closed it in the transport, and when. */
  closed: { readonly sideIndex: 0 | 1; readonly stamp: Stamp } | null = null
  /** In a recording: the proxy's latest report. Its `ended` report says who really ended the connection. */
  proxyReport: (ProxyReport & { readonly stamp: Stamp }) | null = null
  /** The transport tells it of each datagram. */
  readonly silence = new SilenceWatch()

  constructor(
    readonly number: number,
    /** `webrtc` may become `nethernet`. */
    public transport: Transport,
    first: Endpoint,
    second: Endpoint,
  ) {
    this.sides = [
      { connection: this, index: 0, endpoint: first, direction: null },
      { connection: this, index: 1, endpoint: second, direction: null },
    ]
  }

  /** Sets the roles of both ends from what one of them is known to be. */
  assignRoles(side: Side, direction: Direction): void {
    side.direction = direction
    peerOf(side).direction = opposite(direction)
  }
}

/** In a recording, the server's side is the proxy, which also closes the connection for causes that are not the server's. */
export function trueClose({ closed, proxyReport, sides }: Connection): Connection['closed'] {
  if (proxyReport?.event !== 'ended') return closed
  if (proxyReport.cause !== 'closed') return null
  const side = sides.find(({ direction }) => direction === (proxyReport.ended_by === 'client' ? 'c2s' : 's2c'))
  return side === undefined || side.index === closed?.sideIndex
    ? closed
    : { sideIndex: side.index, stamp: proxyReport.stamp }
}

export function peerOf<Either extends SideView>(side: Either): Either {
  return side.connection.sides[1 - side.index] as Either
}

export function opposite(direction: Direction): Direction {
  return direction === 'c2s' ? 's2c' : 'c2s'
}
