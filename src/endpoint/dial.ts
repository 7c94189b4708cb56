import type { Endpoint } from '../model/address.ts'
import { GameConnection } from './game-connection.ts'
import type { JoinFailure, LinkTransport, Tap } from './link.ts'
import { ClientKeyExchange, type ClientIdentity } from './login/key-exchange.ts'
import { dialNetherNet, type NetherNetClient } from './nethernet/dial.ts'
import { dialRakNet, type RakNetClient } from './raknet/dial.ts'

/** What a client says of itself before its Login. A listener reports it, and a proxy dials with the same. */
export interface ClientDetails extends RakNetClient, NetherNetClient {
  readonly transport: LinkTransport
}

export interface DialOptions extends ClientDetails {
  readonly server: Endpoint
  readonly identity: ClientIdentity
  readonly tap?: Tap | undefined
  /** Hears once if a step is taking too long. The attempt goes on. */
  onOverdue?(failure: JoinFailure): void
  /** Gives the attempt up. It has no effect on a connection that has opened. */
  readonly signal?: AbortSignal | undefined
}

/** Connects to a server as a client. Rejects with a JoinFailure. */
export async function dial(options: DialOptions): Promise<GameConnection> {
  const { transport, identity, tap } = options
  const link = await (transport === 'raknet' ? dialRakNet(options) : dialNetherNet(options))
  return new GameConnection(link, new ClientKeyExchange(identity), (key) =>
    tap?.secret(`BEDROCK_KEY ${key.toString('hex')}`),
  )
}
