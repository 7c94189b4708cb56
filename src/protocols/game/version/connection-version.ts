import type { Connection } from '../../../model/connection.ts'
import { openToken } from '../../../model/tokens/jwt.ts'
import { isSecretClaim } from '../../../model/tokens/secrets.ts'
import { PACKET_ID, readHeader } from '../../envelope/header.ts'
import { openIdentity } from '../../envelope/identity.ts'
import { loginFacts, splitLogin } from '../../envelope/login.ts'
import { bundledReleases, type Release } from '../releases.ts'
import { Elimination } from './elimination.ts'
import { FIRST_PROTOCOL, type StatedVersion } from './game-version.ts'
import { choiceFor, tooOld, type SchemaChoice } from './schema-choice.ts'

/** What the user said with --game-version and --schema. */
export interface GivenVersion {
  readonly version: StatedVersion | null
  readonly release: Release | null
  /** Where there is neither, each packet is read as the newest version that it fits. */
  readonly takesNewestFit: boolean
}

/** Follows what one connection shows of its version, and so chooses the schema for its packets. */
export class ConnectionVersion {
  private hasStatedProtocol = false
  private hasLoggedIn = false
  private overruled: number | null = null
  private lowest = 0
  private highest = Infinity
  private chosen: SchemaChoice | null = null

  constructor(
    private readonly connection: Connection,
    private readonly given: GivenVersion,
  ) {
    connection.protocol ??= given.version?.protocol ?? null
  }

  /** The protocol number of --game-version, once, right after the connection has stated another. */
  takeOverruled(): number | null {
    const { overruled } = this
    this.overruled = null
    return overruled
  }

  get choice(): SchemaChoice {
    return (this.chosen ??= this.choose())
  }

  /** Takes a client's packet. The first Login is final, so a broken packet with its id cannot change the version. */
  learnFrom(bytes: Buffer): void {
    const { connection } = this
    const header = this.hasLoggedIn ? null : readHeader(bytes, connection.protocol)
    if (header?.id === PACKET_ID.requestNetworkSettings && bytes.length >= header.size + 4) {
      return this.state(bytes.readInt32BE(header.size))
    }
    const login = header?.id === PACKET_ID.login ? splitLogin(bytes, header.size) : null
    if (login === null) return
    const { player, gameVersion } = loginFacts(openIdentity(login.identity), openToken(login.client))
    const shown = (text: string | null): string | null => (text === null || isSecretClaim('', text) ? null : text)
    this.state(login.protocol)
    connection.player = shown(player)
    connection.gameVersion = shown(gameVersion)
    this.hasLoggedIn = true
    this.chosen = null
  }

  /** A packet log has stated the version. */
  learnFromLog(protocol: number, gameVersion: string | null): void {
    const { connection } = this
    if (this.hasLoggedIn || (protocol === connection.protocol && gameVersion === connection.gameVersion)) return
    if (!this.hasStatedProtocol) connection.protocol = protocol
    connection.gameVersion = gameVersion
    this.chosen = null
  }

  /** It counts only where no protocol number was stated or given. */
  narrow(lowest: number, highest: number): void {
    if (this.connection.protocol !== null || (lowest <= this.lowest && highest >= this.highest)) return
    if (lowest > this.highest || highest < this.lowest) return
    this.lowest = Math.max(this.lowest, lowest)
    this.highest = Math.min(this.highest, highest)
    this.connection.protocols = [this.lowest, this.highest]
    if (this.chosen?.kind === 'open' && this.highest >= FIRST_PROTOCOL) this.chosen.elimination.narrow(lowest, highest)
    else this.chosen = null
  }

  private state(protocol: number): void {
    if (this.hasStatedProtocol || protocol <= 0) return
    this.hasStatedProtocol = true
    if (this.connection.protocol !== protocol) this.overruled = this.connection.protocol
    this.connection.protocol = protocol
    this.chosen = null
  }

  private choose(): SchemaChoice {
    const { release, version } = this.given
    const { protocol, gameVersion } = this.connection
    if (release !== null) return { kind: 'known', release }
    if (protocol !== null) {
      return choiceFor({ protocol, version: gameVersion ?? (version?.protocol === protocol ? version.version : null) })
    }
    if (this.highest < FIRST_PROTOCOL) return tooOld('the framing of its batch is')
    if (this.given.takesNewestFit) {
      const isPossible = ({ protocol }: Release): boolean => protocol >= this.lowest && protocol <= this.highest
      return { kind: 'newest_fit', releases: bundledReleases().filter(isPossible) }
    }
    const elimination = new Elimination(bundledReleases())
    elimination.narrow(this.lowest, this.highest)
    return { kind: 'open', elimination }
  }
}
