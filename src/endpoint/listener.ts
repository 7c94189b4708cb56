import { LIMITS } from '../support/limits.ts'
import type { ClientDetails } from './dial-options.ts'
import { GameConnection } from './game-connection.ts'
import type { Link } from './link.ts'
import type { ListenerOptions } from './listener-options.ts'
import { ServerKeyExchange } from './login/key-exchange.ts'
import { NetherNetListener } from './nethernet/listener.ts'
import type { Ports } from './ports.ts'
import { RakNetListener } from './raknet/listener.ts'

export const tooManyPlayers = (): string => `a client is turned away at the limit of ${LIMITS.proxiedPlayers} players`

/** Accepts clients of both transports on these ports. */
export class Listener {
  private readonly transports: readonly (RakNetListener | NetherNetListener)[]
  private readonly players = new Set<GameConnection>()
  private isStopped = false

  constructor(
    ports: Ports,
    private readonly options: ListenerOptions,
  ) {
    const accept = (link: Link, details: ClientDetails): void => this.accept(link, details)
    this.transports = [new RakNetListener(ports, options, accept), new NetherNetListener(ports, options, accept)]
  }

  /** Stops accepting clients. The caller then closes the open connections, and after them the ports. */
  async stop(): Promise<void> {
    this.isStopped = true
    await Promise.all(this.transports.map((transport) => transport.stop()))
  }

  private accept(link: Link, details: ClientDetails): void {
    const { serverKey, tap, say, onClient } = this.options
    for (const player of this.players) if (player.isClosing) this.players.delete(player)
    const isFull = this.players.size >= LIMITS.proxiedPlayers
    if (isFull) say(tooManyPlayers())
    if (isFull || this.isStopped) return void link.close()
    const connection = new GameConnection(link, new ServerKeyExchange(serverKey), (key) =>
      tap.secret(`BEDROCK_KEY ${link.peer.text} ${key.toString('hex')}`),
    )
    this.players.add(connection)
    onClient(connection, details)
  }
}
