import type {
  ClearPacket,
  Ending,
  GameLayer,
  GameReceiver,
  PacketLayer,
  PacketReceiver,
} from '../../model/clear-packet.ts'
import type { Connection, SessionFacts, Side } from '../../model/connection.ts'
import { openToken } from '../../model/jwt.ts'
import { isSecretClaim } from '../../credentials/secrets.ts'
import { PACKET_ID, readHeader } from './header.ts'
import { openIdentity } from './identity.ts'
import { loginFacts, splitLogin } from './login.ts'

/**
 * The last step before the seam. It reads each connection's player and version from its packets, stores them on the
 * connection and tells the game layer. Both sides of the seam then have the same facts, even on different threads.
 * `givenProtocol` comes from --game-version, and applies to connections that state no protocol.
 */
export function withSessionFacts(game: GameLayer, givenProtocol: number | null): PacketLayer {
  return {
    receiverFor: (connection, fromStart) =>
      new FactLearner(game.receiverFor(connection, fromStart), connection, givenProtocol),
  }
}

/** A class, since closures take several times the memory under a flood of connections. */
class FactLearner implements PacketReceiver {
  private hasStatedProtocol = false
  private hasLoggedIn = false

  constructor(
    private readonly receiver: GameReceiver,
    private readonly connection: Connection,
    givenProtocol: number | null,
  ) {
    if (givenProtocol !== null) this.learn({ protocol: givenProtocol })
  }

  packet(packet: ClearPacket): void {
    const { notes, side, bytes } = packet
    if (!this.hasLoggedIn && notes?.protocol !== undefined) this.learnFromLog(notes.protocol, notes.version ?? null)
    if (!this.hasLoggedIn && side.direction !== 's2c') this.learnFromClient(bytes)
    this.receiver.packet(packet)
  }

  narrow(lowest: number, highest: number): void {
    const [low, high] = this.connection.protocols ?? [0, Infinity]
    const isNews = lowest > low || highest < high
    const overlaps = lowest <= high && highest >= low
    if (this.connection.protocol !== null || !isNews || !overlaps) return
    this.learn({ protocols: [Math.max(low, lowest), Math.min(high, highest)] })
  }

  gap(side: Side): void {
    this.receiver.gap(side)
  }

  end(ending?: Ending): void {
    this.receiver.end(ending)
  }

  private learn(facts: Partial<SessionFacts>, overruledProtocol: number | null = null): void {
    Object.assign(this.connection, facts)
    this.receiver.learn(facts, overruledProtocol)
  }

  private learnProtocol(protocol: number): void {
    if (this.hasStatedProtocol || protocol <= 0) return
    this.hasStatedProtocol = true
    this.learn({ protocol }, this.connection.protocol === protocol ? null : this.connection.protocol)
  }

  /** The first Login is final, so that a broken packet with its id cannot change the version. */
  private learnFromClient(bytes: Buffer): void {
    const header = readHeader(bytes, this.connection.protocol)
    if (header?.id === PACKET_ID.requestNetworkSettings && bytes.length >= header.size + 4) {
      return this.learnProtocol(bytes.readInt32BE(header.size))
    }
    const login = header?.id === PACKET_ID.login ? splitLogin(bytes, header.size) : null
    if (login === null) return
    const { player, gameVersion } = loginFacts(openIdentity(login.identity), openToken(login.client))
    this.learnProtocol(login.protocol)
    this.learn({ player: unlessSecret(player), gameVersion: unlessSecret(gameVersion) })
    this.hasLoggedIn = true
  }

  private learnFromLog(protocol: number, gameVersion: string | null): void {
    if (protocol === this.connection.protocol && gameVersion === this.connection.gameVersion) return
    this.learn(this.hasStatedProtocol ? { gameVersion } : { protocol, gameVersion })
  }
}

function unlessSecret(text: string | null): string | null {
  return text === null || isSecretClaim('', text) ? null : text
}
