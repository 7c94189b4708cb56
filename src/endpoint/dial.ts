import type { DialOptions } from './dial-options.ts'
import { GameConnection } from './game-connection.ts'
import { ClientKeyExchange } from './login/key-exchange.ts'
import { dialNetherNet } from './nethernet/dial.ts'
import { dialRakNet } from './raknet/dial.ts'

/** Connects to a server as a client. Rejects with a JoinFailure. */
export async function dial(options: DialOptions): Promise<GameConnection> {
  const { transport, identity, tap } = options
  const link = await (transport === 'raknet' ? dialRakNet(options) : dialNetherNet(options))
  return new GameConnection(link, new ClientKeyExchange(identity), (key) =>
    tap?.secret(`BEDROCK_KEY ${key.toString('hex')}`),
  )
}
