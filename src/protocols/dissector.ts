// The wiring: which layer stands on which.
import { NOWHERE } from '../model/address.ts'
import { Connection } from '../model/connection.ts'
import type { BatchReceiver, BatchReceivers, Delivery, RemoteLayers, TransportContext } from '../model/handover.ts'
import { HeldBytes } from '../support/held-bytes.ts'
import { NO_ORIGIN, type Datagram, type Frame, type Stamp } from '../model/origin.ts'
import type { ProblemLog } from '../model/problem-log.ts'
import type { RecordListener } from '../model/record.ts'
import { Recorder } from '../model/recorder.ts'
import type { GameOptions } from './game/game-dissector.ts'
import { KeyStore } from './keys/key-store.ts'
import { NetworkDissector } from './net/network-dissector.ts'
import { NetherNetDissector } from './nethernet/nethernet-dissector.ts'
import { RakNetDissector } from './raknet/raknet-dissector.ts'
import { UpperLayers } from './upper-layers.ts'

export interface DissectorOptions extends GameOptions {
  readonly reveal?: boolean | undefined
  /** UDP ports whose traffic is RakNet whatever it looks like. */
  readonly raknetPorts?: readonly number[] | undefined
  /** Reads the batches of those connections whose transport has nothing to learn from them. */
  readonly remote?: RemoteLayers | undefined
}

/** Takes frames and calls the listener with each record. It does no I/O, and shares nothing with another dissector. */
export class Dissector {
  readonly keys = new KeyStore()
  private readonly recorder: Recorder
  private readonly held = new HeldBytes()
  private readonly network: NetworkDissector
  private readonly raknet: RakNetDissector
  private readonly nethernet: NetherNetDissector
  private readonly upper: UpperLayers
  /** Separate from `upper` even in one thread, so that one thread and two spend the same allowances. */
  private readonly detached: BatchReceivers
  private readonly remote: RemoteLayers | undefined
  private connections = 0
  private lastStamp: Stamp = NO_ORIGIN.stamp

  constructor(listener: RecordListener, options: DissectorOptions = {}) {
    const { keys, held } = this
    const recorder = (this.recorder = new Recorder(listener, options.reveal ?? false))
    const context: TransportContext = {
      recorder,
      held,
      connect: (transport, first, second) => new Connection(++this.connections, transport, first, second),
      receiverFor: (connection, fromStart) => this.receiverFor(connection, fromStart),
      isWholeBatch: (bytes) => this.upper.isWholeBatch(bytes),
    }
    this.upper = new UpperLayers(recorder, keys, options)
    this.remote = options.remote
    this.detached = options.remote ?? new UpperLayers(recorder, keys, options)
    this.raknet = new RakNetDissector(context, options.raknetPorts ?? [])
    this.nethernet = new NetherNetDissector(context, keys)
    this.network = new NetworkDissector(recorder, held, {
      datagram: (datagram) => this.datagram(datagram),
      segment: (segment) => this.nethernet.segment(segment),
    })
  }

  get problems(): ProblemLog {
    return this.recorder.problems
  }

  /** Takes the key log that a capture holds. */
  secrets(text: string): void {
    this.keys.addText(text)
    this.remote?.addSecrets(text)
  }

  frame(frame: Frame): void {
    this.lastStamp = frame.stamp
    this.network.frame(frame)
  }

  datagram(datagram: Datagram): void {
    this.upper.earn(datagram.bytes.length)
    this.detached.earn(datagram.bytes.length)
    if (!this.raknet.datagram(datagram) && !this.nethernet.datagram(datagram)) this.raknet.stray(datagram)
  }

  /** The content of one RakNet frame, from no capture. */
  message(bytes: Buffer): void {
    this.raknet.message(bytes)
  }

  /** One clear batch without RakNet's 0xfe, as NetherNet carries it, from no capture. */
  batch(bytes: Buffer): void {
    const delivery = this.deliveryFromNowhere()
    this.receiverFor(delivery.side.connection, true).batch({ ...delivery, bytes, frames: [NO_ORIGIN.stamp.number] })
  }

  /** One game packet, header and body, from no capture. */
  packet(bytes: Buffer): void {
    this.upper.packet(this.deliveryFromNowhere(), bytes)
  }

  /** The capture is over. What still waits is delivered, or reported as missing. */
  end(): void {
    this.network.end()
    this.raknet.end(this.lastStamp)
    this.nethernet.end(this.lastStamp)
  }

  private deliveryFromNowhere(): Delivery {
    const [side] = new Connection(++this.connections, 'nethernet', NOWHERE, NOWHERE).sides
    return { origin: NO_ORIGIN, side, channel: null }
  }

  private receiverFor(connection: Connection, fromStart: boolean): BatchReceiver {
    // NetherNet asks about its batches, and batches can show RakNet which end is the client.
    const isDetached = connection.transport === 'raknet' && connection.sides[0].direction !== null
    return (isDetached ? this.detached : this.upper).receiverFor(connection, fromStart)
  }
}
