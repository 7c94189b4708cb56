import { WorkBudget } from '../../support/work-budget.ts'
import type { Connection } from '../../model/connection.ts'
import type { Delivery, Milestone, PacketReceiver } from '../../model/handover.ts'
import { LIMITS } from '../../support/limits.ts'
import type { Direction } from '../../model/json.ts'
import type { Recorder } from '../../model/recorder.ts'
import { isSecretClaim } from '../../model/tokens/secrets.ts'
import { directionOfId } from './directions.ts'
import { hasByteHeaders, readByteHeader, readHeader, type Header } from './header.ts'
import { readStatement, type Statement } from './milestones.ts'
import { PacketRecorder } from './packet-recorder.ts'
import { bundledReleases, userRelease, type Release } from './releases.ts'
import { Elimination } from './version/elimination.ts'
import { FIRST_PROTOCOL, parseGameVersion, type StatedVersion } from './version/game-version.ts'
import { oldReading, readingFor, type Reading } from './version/reading.ts'

export interface GameOptions {
  /** The text of --game-version. It counts for connections that state no version. */
  readonly gameVersion?: string | undefined
  /** The parsed protocol.json of --schema. Every connection is read by it. */
  readonly schema?: unknown
}

/** What the user said about versions. */
interface Given {
  readonly version: StatedVersion | null
  readonly release: Release | null
}

/** Turns game packets into records. */
export class GameDissector {
  /** A few compressed bytes can hold millions of values, so the capture's own bytes have to earn them. */
  readonly values = new WorkBudget(LIMITS.decodedValues, LIMITS.decodedValuesPerByte)
  private readonly packets: PacketRecorder
  private readonly given: Given

  constructor(recorder: Recorder, { gameVersion, schema }: GameOptions) {
    this.packets = new PacketRecorder(recorder, this.values)
    this.given = {
      version: gameVersion === undefined ? null : parseGameVersion(gameVersion),
      release: schema === undefined ? null : userRelease(schema),
    }
  }

  receiverFor(connection: Connection): PacketReceiver {
    return new GameReceiver(connection, this.packets, this.given)
  }
}

/** Follows what one connection says about its version. */
class GameReceiver implements PacketReceiver {
  private hasStatedProtocol = false
  private hasLoggedIn = false
  private lowest = 0
  private highest = Infinity
  /** Null until a packet needs it. */
  private reading: Reading | null = null

  constructor(
    private readonly connection: Connection,
    private readonly packets: PacketRecorder,
    private readonly given: Given,
  ) {
    connection.protocol ??= given.version?.protocol ?? null
  }

  packet(delivery: Delivery, bytes: Buffer, afterGap: boolean): Milestone | null {
    let header = this.header(bytes)
    const statement = header && readStatement(bytes, header, this.hasStatedProtocol ? this.connection.protocol : null)
    if (statement !== null && delivery.side.direction !== 's2c') {
      this.learn(statement)
      header = this.header(bytes)
    }
    this.packets.record(delivery, bytes, header, (this.reading ??= this.chooseReading()), afterGap)
    return statement?.milestone ?? null
  }

  directionOf(bytes: Buffer): Direction | null {
    const header = this.header(bytes)
    return header && directionOfId(header.id)
  }

  narrow(lowest: number, highest: number): void {
    if (this.connection.protocol !== null || (lowest <= this.lowest && highest >= this.highest)) return
    if (lowest > this.highest || highest < this.lowest) return
    this.lowest = Math.max(this.lowest, lowest)
    this.highest = Math.min(this.highest, highest)
    if (this.reading?.kind === 'open' && this.highest >= FIRST_PROTOCOL)
      this.reading.elimination.narrow(lowest, highest)
    else this.reading = null
  }

  private header(bytes: Buffer): Header | null {
    const { protocol } = this.connection
    return protocol !== null && hasByteHeaders(protocol) ? readByteHeader(bytes) : readHeader(bytes)
  }

  /** The first statement stands, so that a broken packet with the id of a Login cannot change how the rest is read. */
  private learn({ milestone, login }: Statement): void {
    const { connection } = this
    if (!('protocol' in milestone) || this.hasLoggedIn) return
    if (!this.hasStatedProtocol && milestone.protocol > 0) {
      this.hasStatedProtocol = true
      connection.protocol = milestone.protocol
      this.reading = null
    }
    if (login === undefined) return
    this.hasLoggedIn = true
    const shown = (text: string | null): string | null => (text === null || isSecretClaim('', text) ? null : text)
    connection.player = shown(login.player)
    connection.gameVersion = shown(login.gameVersion)
    this.reading = null
  }

  private chooseReading(): Reading {
    const { release, version } = this.given
    const { protocol, gameVersion } = this.connection
    if (release !== null) return { kind: 'known', release }
    if (protocol !== null) {
      return readingFor({ protocol, version: gameVersion ?? (version?.protocol === protocol ? version.version : null) })
    }
    if (this.highest < FIRST_PROTOCOL) return oldReading('the framing of its batch is')
    const elimination = new Elimination(bundledReleases())
    elimination.narrow(this.lowest, this.highest)
    return { kind: 'open', elimination }
  }
}
