import { Connection, type Side } from '../../model/connection.ts'
import type { BatchReceiver, BatchReceivers } from '../../model/handover.ts'
import { NO_ORIGIN, type Origin, type Stamp } from '../../model/origin.ts'
import type { Provenance, Route } from '../../model/route.ts'
import { SlabReader } from './slab-reader.ts'
import { EVENT, type Call, type Slab, type PositionReport } from './slab.ts'

interface ReplayListener {
  lead(provenance: Provenance): void
  /** The printed body of that record, or the next part of it. */
  body(bytes: DataView, start: number, end: number): void
  secrets(text: string): void
}

/** A side of the other thread whose batches are read in this one, and how much it has sent. */
interface Mirror {
  readonly side: Side
  readonly receiver: BatchReceiver
  batches: number
  bytes: number
}

/** Makes the calls that a Sender was given, in the same order. */
export class Replayer {
  /** By connection, and then by side. */
  private readonly mirrors = new Map<number | null, readonly Mirror[]>()
  private readonly undecrypted = new Set<Mirror>()
  private readonly routes: Route[] = []
  private stamp: Stamp = NO_ORIGIN.stamp

  constructor(
    private readonly layers: BatchReceivers,
    private readonly listener: ReplayListener,
  ) {}

  /** Returns where those sides now stand whose batches had to be decrypted here. */
  replay(slab: Slab): PositionReport[] {
    this.undecrypted.clear()
    for (const reader = new SlabReader(slab, this.routes); !reader.isDone;) this.event(reader)
    return [...this.undecrypted].flatMap(reportOn)
  }

  private event(reader: SlabReader): void {
    switch (reader.number() as (typeof EVENT)[keyof typeof EVENT]) {
      case EVENT.stamp:
        return void (this.stamp = reader.stamp())
      case EVENT.lead:
        return this.lead(reader.route())
      case EVENT.body:
        return this.body(reader)
      case EVENT.earn:
        return this.layers.earn(reader.number())
      case EVENT.batch:
        return this.batch(reader.route(), reader)
      case EVENT.call:
        return this.call(reader.route(), reader.call())
      case EVENT.secrets:
        return this.listener.secrets(reader.secrets())
    }
  }

  private lead(route: Route): void {
    this.listener.lead({ origin: this.originOf(route), side: this.mirrorOf(route)?.side ?? newSide(route) })
  }

  private body(reader: SlabReader): void {
    reader.passRun()
    this.listener.body(reader.words, reader.runStart, reader.runEnd)
  }

  private batch(route: Route, reader: SlabReader): void {
    const mirror = this.mirrorOf(route) as Mirror
    const { side, receiver } = mirror
    const bytes = reader.run() as Buffer
    const precomputed = reader.precomputed(bytes)
    receiver.batch({ origin: this.originOf(route), side, channel: null, bytes, frames: reader.frames(), precomputed })
    mirror.batches++
    mirror.bytes += bytes.length - 1
    if (precomputed.decryption === null) this.undecrypted.add(mirror)
  }

  private call(route: Route, call: Call): void {
    if (call.kind === 'open') return this.open((newSide(route) as Side).connection, call.fromStart)
    const { side, receiver } = this.mirrorOf(route) as Mirror
    switch (call.kind) {
      case 'gap': {
        const gap = { origin: this.originOf(route), side, ...call.loss }
        return receiver.gap(call.lastHex === null ? gap : { ...gap, lastBytes: Buffer.from(call.lastHex, 'hex') })
      }
      case 'missed_start':
        return receiver.missedStart(side, call.mostBatches, call.mostBytes)
      case 'end':
        this.mirrors.delete(route.connection)
        return receiver.end()
    }
  }

  private open(connection: Connection, fromStart: boolean): void {
    const receiver = this.layers.receiverFor(connection, fromStart)
    const mirrors = connection.sides.map((side) => ({ side, receiver, batches: 0, bytes: 0 }))
    this.mirrors.set(connection.number, mirrors)
  }

  private mirrorOf({ connection, sideIndex }: Route): Mirror | undefined {
    return this.mirrors.get(connection)?.[sideIndex]
  }

  private originOf({ source, destination }: Route): Origin {
    return { stamp: this.stamp, source, destination, carrier: null, parent: null }
  }
}

function newSide({ connection, sideIndex, direction, source, destination }: Route): Side | null {
  if (connection === null) return null
  const [first, second] = sideIndex === 0 ? [source, destination] : [destination, source]
  const side = new Connection(connection, 'raknet', first, second).sides[sideIndex]
  if (direction !== null) side.connection.assignRoles(side, direction)
  return side
}

function reportOn({ side, receiver, batches, bytes }: Mirror): PositionReport | [] {
  const position = receiver.positionOf(side)
  if (position === null) return []
  return { ...position, connection: side.connection.number, sideIndex: side.index, batches, bytes }
}
