import type { GameLayer, PacketLayer, PacketReceiver } from '../../model/clear-packet.ts'
import type { Connection, SessionFacts } from '../../model/connection.ts'
import { openToken } from '../../model/tokens/jwt.ts'
import { isSecretClaim } from '../../model/tokens/secrets.ts'
import { PACKET_ID, readHeader } from './header.ts'
import { openIdentity } from './identity.ts'
import { loginFacts, splitLogin } from './login.ts'

/**
 * The last step before the seam. It learns each connection's player and version, writes them on the connection, and
 * tells the game layer. So the layers on both sides of the seam know the same, whichever thread they run on.
 * `givenProtocol` is the user's, for connections that state none.
 */
export function withSessionFacts(game: GameLayer, givenProtocol: number | null): PacketLayer {
  return { receiverFor: (connection, fromStart) => learningReceiver(game, connection, fromStart, givenProtocol) }
}

function learningReceiver(
  game: GameLayer,
  connection: Connection,
  fromStart: boolean,
  givenProtocol: number | null,
): PacketReceiver {
  const receiver = game.receiverFor(connection, fromStart)
  let hasStatedProtocol = false
  let hasLoggedIn = false

  function learn(facts: Partial<SessionFacts>, overruledProtocol: number | null = null): void {
    Object.assign(connection, facts)
    receiver.learn(facts, overruledProtocol)
  }

  function learnProtocol(protocol: number): void {
    if (hasStatedProtocol || protocol <= 0) return
    hasStatedProtocol = true
    learn({ protocol }, connection.protocol === protocol ? null : connection.protocol)
  }

  /** The first Login is final, so that a broken packet with its id cannot change the version. */
  function learnFromClient(bytes: Buffer): void {
    const header = readHeader(bytes, connection.protocol)
    if (header?.id === PACKET_ID.requestNetworkSettings && bytes.length >= header.size + 4) {
      return learnProtocol(bytes.readInt32BE(header.size))
    }
    const login = header?.id === PACKET_ID.login ? splitLogin(bytes, header.size) : null
    if (login === null) return
    const { player, gameVersion } = loginFacts(openIdentity(login.identity), openToken(login.client))
    learnProtocol(login.protocol)
    learn({ player: unlessSecret(player), gameVersion: unlessSecret(gameVersion) })
    hasLoggedIn = true
  }

  function learnFromLog(protocol: number, gameVersion: string | null): void {
    if (protocol === connection.protocol && gameVersion === connection.gameVersion) return
    learn(hasStatedProtocol ? { gameVersion } : { protocol, gameVersion })
  }

  if (givenProtocol !== null) learn({ protocol: givenProtocol })
  return {
    packet(packet) {
      const { notes, side, bytes } = packet
      if (!hasLoggedIn && notes?.protocol !== undefined) learnFromLog(notes.protocol, notes.version ?? null)
      if (!hasLoggedIn && side.direction !== 's2c') learnFromClient(bytes)
      receiver.packet(packet)
    },
    narrow(lowest, highest) {
      const [low, high] = connection.protocols ?? [0, Infinity]
      const isNews = lowest > low || highest < high
      const overlaps = lowest <= high && highest >= low
      if (connection.protocol !== null || !isNews || !overlaps) return
      learn({ protocols: [Math.max(low, lowest), Math.min(high, highest)] })
    },
    gap: (side) => receiver.gap(side),
    end: (ending) => receiver.end(ending),
  }
}

function unlessSecret(text: string | null): string | null {
  return text === null || isSecretClaim('', text) ? null : text
}
