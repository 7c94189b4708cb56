// What listening takes, on either transport.
import type { Endpoint } from '../model/address.ts'
import type { ClientDetails } from './dial-options.ts'
import { GameConnection } from './game-connection.ts'
import type { JoinFailure } from './join-failure.ts'
import type { Signer } from './login/signer.ts'
import type { Reply } from './nethernet/http-client.ts'
import type { ClientPath } from './ports.ts'
import type { Tap } from './tap.ts'

export interface ListenerOptions {
  /** The key that signs the handshake, and by which NetherNet clients know this server. */
  readonly serverKey: Signer
  readonly tap: Tap
  /** Tells the user, in one sentence. */
  say(message: string): void
  /** A client's join has failed, or is stuck, before it connected. */
  onJoinFailure(client: Endpoint, failure: JoinFailure): void
  /** A client has connected. The callee must close the connection. */
  onClient(connection: GameConnection, details: ClientDetails): void
  /** A datagram that belongs to no connection, such as a ping or a query. */
  onUnconnected(datagram: Buffer, path: ClientPath): void
  /**
   * The reply to NetherNet's GET of this path. Null closes the connection, which makes the game fall back to RakNet.
   */
  netherNetStatus(path: string): Promise<Reply | null>
}
