// The protocol stack: it lists each layer's record types and problems, and connects the layers. Register a new layer
// here.
import { NOWHERE, type Endpoint } from '../model/address.ts'
import type { GameLayer, PacketLayer, PacketReceiver } from '../model/clear-packet.ts'
import { Connection, type Side } from '../model/connection.ts'
import type { Transport } from '../model/json.ts'
import { Recorder, type TransportContext } from '../records/recorder.ts'
import { NO_ORIGIN, type Datagram, type Frame, type Origin, type Stamp } from '../model/origin.ts'
import { COMMON_PROBLEMS, type ProblemKind, type ProblemLog } from '../model/problem.ts'
import type { RecordListener, RecordType } from '../model/record.ts'
import { MemoryBudget } from '../support/memory-budget.ts'
import { BatchDissector } from './batch/batch-dissector.ts'
import { BATCH_TYPES, GAP } from './batch/batch-record.ts'
import { BATCH_PROBLEMS } from './batch/problems.ts'
import { withSessionFacts } from './login/session-facts.ts'
import { UnreadableLog } from './flows/loss.ts'
import { RECEIVER_LIMITS } from './batch/receiver-limits.ts'
import { CONNECTION_END } from './game/state/connection-end.ts'
import { GameDissector, givenProtocolOf, type GameOptions } from './game/game-dissector.ts'
import { PAYLOAD_PROBLEMS } from './game/content/problems.ts'
import { GAME_PROBLEMS } from './game/problems.ts'
import { RULES, SESSION_PROBLEMS } from '../rules/rules.ts'
import { KeyStore } from './keys/key-store.ts'
import { LogDissector } from './log/log-dissector.ts'
import { LOG_PROBLEMS } from './log/problems.ts'
import { NetworkDissector } from './net/network-dissector.ts'
import { NET_PROBLEMS } from './net/problems.ts'
import { NET_TYPES } from './net/udp.ts'
import { NETHERNET_TYPES, NetherNetDissector } from './nethernet/nethernet-dissector.ts'
import { NETHERNET_PROBLEMS } from './nethernet/problems.ts'
import { PROXY_PROBLEMS, PROXY_REPORT, ProxyReports } from './proxy/proxy-reports.ts'
import { RAKNET_PROBLEMS } from './raknet/problems.ts'
import { RAKNET_TYPES, RakNetDissector } from './raknet/raknet-dissector.ts'

/** The record types and problem codes of each protocol. The game's types come from its schemas. */
export const DECLARATIONS: readonly (readonly [readonly RecordType[], Readonly<Record<string, ProblemKind>>])[] = [
  [[], COMMON_PROBLEMS],
  [NET_TYPES, NET_PROBLEMS],
  [RAKNET_TYPES, RAKNET_PROBLEMS],
  [NETHERNET_TYPES, NETHERNET_PROBLEMS],
  [BATCH_TYPES, BATCH_PROBLEMS],
  [[PROXY_REPORT], PROXY_PROBLEMS],
  [[], LOG_PROBLEMS],
  [[], GAME_PROBLEMS],
  [[], RECEIVER_LIMITS],
  [[CONNECTION_END], SESSION_PROBLEMS],
  [[], PAYLOAD_PROBLEMS],
]

export const PROBLEM_KINDS: readonly ProblemKind[] = DECLARATIONS.flatMap(([, kinds]) => Object.values(kinds))

export interface DissectorOptions extends GameOptions {
  readonly reveal?: boolean | undefined
  /** UDP ports whose traffic is RakNet whatever it looks like. */
  readonly raknetPorts?: readonly number[] | undefined
}

/**
 * Takes input at any layer, and calls the listener with each record. All bytes that it is given are borrowed.
 * It does no I/O, and shares no state.
 */
export class Dissector {
  readonly keys = new KeyStore()
  private readonly recorder: Recorder
  private readonly network: NetworkDissector
  private readonly raknet: RakNetDissector
  private readonly nethernet: NetherNetDissector
  private readonly batches: BatchDissector
  private readonly log: LogDissector
  private readonly reports: ProxyReports
  private readonly game: PacketLayer
  /** The receivers of connections whose game packets come straight from the input, as pasted packets do. */
  private readonly receivers = new Map<Connection, PacketReceiver>()
  private connections = 0
  private lastStamp: Stamp = NO_ORIGIN.stamp

  /** If `game` is given, the clear game packets go to it, and the listener gets only the lower layers' records. */
  constructor(listener: RecordListener, options: DissectorOptions = {}, game?: GameLayer) {
    const recorder = (this.recorder = new Recorder(listener, options.reveal))
    const givenProtocol = givenProtocolOf(options)
    const held = new MemoryBudget()
    const unreadable = new UnreadableLog()
    const context: TransportContext = {
      recorder,
      held,
      connect: (transport, first, second) => this.connect(transport, first, second),
      receiverFor: (connection, fromStart) => this.batches.receiverFor(connection, fromStart),
    }
    this.game = withSessionFacts(game ?? new GameDissector(recorder, options, RULES), givenProtocol)
    this.batches = new BatchDissector(recorder, this.keys, this.game, givenProtocol, () => this.lastStamp)
    this.reports = new ProxyReports(recorder)
    this.log = new LogDissector({
      recorder,
      game: this.game,
      gapType: GAP,
      kindOf: (code) => PROBLEM_KINDS.find((kind) => kind.code === code),
      nextNumber: () => ++this.connections,
      proxyReport: (...report) => this.reports.report(...report),
    })
    this.raknet = new RakNetDissector(context, options.raknetPorts ?? [], unreadable)
    this.nethernet = new NetherNetDissector(context, this.keys, unreadable)
    this.network = new NetworkDissector(recorder, held, unreadable, {
      datagram: (datagram) => this.datagram(datagram),
      segment: (segment) => this.nethernet.segment(segment),
    })
  }

  get problems(): ProblemLog {
    return this.recorder.problems
  }

  /** Takes the text of a key log. */
  secrets(text: string): void {
    this.keys.addText(text)
  }

  /** Retries the traffic that is waiting for a key. With `isLast`, whatever still has no key stops waiting. */
  retry(isLast: boolean): void {
    const now = isLast ? Infinity : this.lastStamp.elapsed
    this.nethernet.retry(now)
    this.batches.retry(now)
  }

  /** A frame of a capture, or an entry of a packet log. */
  frame(frame: Frame): void {
    this.lastStamp = frame.stamp
    if (frame.entry !== undefined) this.log.entry(frame.stamp, frame.entry, frame.bytes)
    else if (!this.reports.frame(frame)) this.network.frame(frame)
  }

  datagram(datagram: Datagram): void {
    if (!this.raknet.datagram(datagram) && !this.nethernet.datagram(datagram)) this.raknet.stray(datagram)
  }

  /** The pasted content of one RakNet frame. */
  message(bytes: Buffer): void {
    this.raknet.message(bytes)
  }

  /** One pasted batch without RakNet's 0xfe, as NetherNet carries it. */
  batch(bytes: Buffer): void {
    const connection = this.connect('nethernet', NOWHERE, NOWHERE)
    const batch = {
      origin: NO_ORIGIN,
      side: connection.sides[0],
      channel: null,
      bytes,
      frames: [NO_ORIGIN.stamp.number],
    }
    this.batches.receiverFor(connection, true).batch(batch)
  }

  connect(transport: Transport, first: Endpoint, second: Endpoint): Connection {
    const connection = new Connection(++this.connections, transport, first, second)
    this.reports.opened(connection)
    return connection
  }

  /** One pasted game packet, header and body, on a connection from `connect`. */
  packet(origin: Origin, side: Side, bytes: Buffer): void {
    const receiver = this.receivers.get(side.connection) ?? this.game.receiverFor(side.connection, false)
    this.receivers.set(side.connection, receiver)
    const number = this.recorder.nextNumber()
    receiver.packet({
      origin,
      side,
      channel: null,
      number,
      frames: [origin.stamp.number],
      bytes,
      wireBytes: bytes.length,
    })
  }

  /** The input is over. What still waits is delivered, or reported as missing. */
  end(): void {
    this.network.end()
    this.raknet.end(this.lastStamp)
    this.nethernet.end(this.lastStamp)
    this.log.end()
    for (const receiver of this.receivers.values()) receiver.end()
  }
}
