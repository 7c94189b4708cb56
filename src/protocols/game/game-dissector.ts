import type { ClearPacket, GameLayer, GameReceiver } from '../../model/clear-packet.ts'
import type { ConnectionView } from '../../model/connection.ts'
import type { Recorder } from '../../records/recorder.ts'
import { MemoryBudget } from '../../support/memory-budget.ts'
import { LIMITS } from '../../support/limits.ts'
import { readHeader } from '../login/header.ts'
import { endConnection } from './state/connection-end.ts'
import { UNKNOWN_PACKET } from './layout/layout.ts'
import { choiceOfLog, readWithoutBody } from './decoder/logged-packets.ts'
import { PacketDecoder } from './decoder/packet-decoder.ts'
import { GAME_PROBLEMS } from './problems.ts'
import { userRelease } from './layout/releases.ts'
import { GameState, subscriptionsOf, type Subscriptions, type TrackerType } from './state/tracker.ts'
import { TRACKERS } from './state/trackers.ts'
import { TypedPasswords } from '../../credentials/passwords/typed-passwords.ts'
import { ConnectionVersion, type GivenVersion } from './version/connection-version.ts'
import { parseGameVersion } from './version/game-version.ts'
import { PacketContext } from './layout/packet-context.ts'

export interface GameOptions {
  /** The text of --game-version. It counts for connections that state no version. */
  readonly gameVersion?: string | undefined
  /** The parsed protocol.json of --schema. Every connection is read by it. */
  readonly schema?: unknown
  /** For pasted bytes: if no version is given, a packet is decoded by the newest version that it fits. */
  readonly takesNewestFit?: boolean
  /** For a reader that has no use for `session.*` problems. */
  readonly skipsRules?: boolean
}

export function givenProtocolOf({ gameVersion }: GameOptions): number | null {
  return gameVersion === undefined ? null : parseGameVersion(gameVersion).protocol
}

/** Turns clear game packets into records, and shows each to its connection's trackers before any listener. */
export class GameDissector implements GameLayer {
  private readonly decoder = new PacketDecoder()
  private readonly passwords = new TypedPasswords()
  private readonly held = new MemoryBudget(LIMITS.earlyPieceBytes)
  private readonly given: GivenVersion
  private readonly subscriptions: Subscriptions

  constructor(
    private readonly recorder: Recorder,
    { gameVersion, schema, skipsRules, takesNewestFit = false }: GameOptions,
    /** The session rules. They see each packet after the trackers have updated the connection's tables. */
    rules: readonly TrackerType[] = [],
  ) {
    this.subscriptions = subscriptionsOf([...TRACKERS, ...(skipsRules ? [] : rules)])
    this.given = {
      version: gameVersion === undefined ? null : parseGameVersion(gameVersion),
      release: schema === undefined ? null : userRelease(schema),
      takesNewestFit,
    }
  }

  receiverFor(connection: ConnectionView, fromStart: boolean): GameReceiver {
    const version = new ConnectionVersion(connection, this.given)
    const state = new GameState(connection, fromStart, this.subscriptions, this.held, this.decoder.values)
    const isAfterGap = [false, false]
    return {
      packet: (packet) => {
        this.dissect(packet, version, state, isAfterGap[packet.side.index])
        isAfterGap[packet.side.index] = false
      },
      gap: (side) => {
        isAfterGap[side.index] = true
        state.hasSeenAll = false
        if (side.direction !== 'c2s') this.passwords.forgetForms(connection.number)
      },
      learn: (facts, overruledProtocol) => version.learn(facts, overruledProtocol),
      end: (ending) => ending && endConnection(this.recorder, state, ending),
    }
  }

  private dissect(packet: ClearPacket, version: ConnectionVersion, state: GameState, isAfterGap: boolean): void {
    const { bytes, side, notes } = packet
    const header = readHeader(bytes, side.connection.protocol)
    const record = this.recorder.begin(UNKNOWN_PACKET, packet.origin, side, bytes)
    record.number = packet.number
    record.channel = packet.channel
    record.frames = packet.frames
    record.notes = notes
    if (notes?.wasRejected) record.report(GAME_PROBLEMS.rejected, 'the client failed to decode this packet')
    if (isAfterGap) record.report(GAME_PROBLEMS.afterGap, 'packets before this one in its direction could not be read')
    const overruled = version.takeOverruled()
    if (overruled !== null) {
      const message = `the connection states protocol ${side.connection.protocol}, which overrules the given ${overruled}`
      record.report(GAME_PROBLEMS.versionOverruled, message)
    }
    if (header === null) {
      const reason = bytes.length === 0 ? 'the packet is empty' : 'the header is not a varint of up to 14 bits'
      record.report(GAME_PROBLEMS.header, `${reason} (byte 0)`, 0)
    } else {
      record.header = { id: header.id, sender: header.sender, target: header.target }
      const choice = choiceOfLog(version.choice, notes)
      const release = choice.kind === 'known' ? choice.release : null
      record.context = new PacketContext(state.server, side.connection.protocol, release)
      if (notes?.lacksBody) readWithoutBody(record, header, choice)
      else this.decoder.decode(record, header, choice, packet.wireBytes)
    }
    record.passwords = this.passwords.see(record)
    state.see(record)
    record.emit()
  }
}
