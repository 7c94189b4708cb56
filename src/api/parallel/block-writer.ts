import type { ClearPacket, GameLayer, GameReceiver } from '../../model/clear-packet.ts'
import { peerOf, type ConnectionView, type SideView } from '../../model/connection.ts'
import { CHANNELS, NO_ORIGIN, packStamp, type Origin, type Stamp } from '../../model/origin.ts'
import { RouteCache, type Provenance } from '../../model/route.ts'
import { ByteWriter } from '../../output/byte-writer.ts'
import { EVENT, FULL_BYTES, MOST_BLOCKS, type Block, type Call, type BlockLookups } from './block.ts'

/** A block is also sent once it has this many event numbers or routes, however few its bytes. */
const FULL_EVENTS = 16 * 1024
const FULL_ROUTES = 512
/** A buffer size that is large enough for nearly every block. */
const USUAL_BYTES = FULL_BYTES + 64 * 1024

/** Stands in for the game layer in the worker, and sends what it is given a block at a time. */
export class BlockWriter implements GameLayer {
  readonly out = new ByteWriter((bytes) => this.store(bytes))
  /** Buffers for the blocks' bytes, used in turn: one is being filled while the main thread may still read the others. */
  private readonly ring = Array.from({ length: MOST_BLOCKS + 1 }, () => Buffer.from(new SharedArrayBuffer(USUAL_BYTES)))
  private sent = 0
  private bytes: Buffer = this.ring[0]
  private start = 0
  private events = new Float64Array(FULL_EVENTS)
  private eventCount = 0
  private tables: BlockLookups = { keptRoutes: 0, routes: [], calls: [] }
  private readonly routeIndexes = new RouteCache((route) => this.tables.keptRoutes + this.tables.routes.push(route) - 1)
  private isInRecord = false
  private stamp: Stamp | null = null
  private batch: Origin | null = null

  /** `send` must not return while more than MOST_BLOCKS, its own among them, are unread. */
  constructor(private readonly send: (block: Block) => void) {}

  receiverFor(connection: ConnectionView, fromStart: boolean): GameReceiver {
    const [first] = connection.sides
    const call = (call: Call): void => this.call(provenanceOf(first), call)
    const { transport, isLogged, isSelective } = connection
    call({ kind: 'open', transport, fromStart, isLogged, isSelective })
    return {
      packet: (packet) => this.packet(packet),
      gap: (side) => this.gap(side),
      learn: (facts, overruledProtocol) => call({ kind: 'learn', facts, overruledProtocol }),
      end: (ending) => call({ kind: 'end', ending }),
    }
  }

  /** Sends a record as text, which `writeBody` writes to `out`. */
  printed(provenance: Provenance, writeBody: () => void): void {
    this.pair(EVENT.lead, this.switchTo(provenance))
    this.isInRecord = true
    writeBody()
    this.isInRecord = false
    this.pair(EVENT.body, this.length)
    this.flushIfFull()
  }

  call(provenance: Provenance, call: Call): void {
    this.pair(EVENT.call, this.switchTo(provenance))
    this.number(this.tables.calls.push(call) - 1)
    this.flushIfFull()
  }

  flush(): void {
    this.out.flush()
    const events = this.events.slice(0, this.eventCount)
    const block = { events, bytes: this.bytes.subarray(0, this.length), tables: JSON.stringify(this.tables) }
    const keptRoutes = this.routeCount > FULL_ROUTES ? 0 : this.routeCount
    if (keptRoutes === 0) this.routeIndexes.clear()
    this.tables = { keptRoutes, routes: [], calls: [] }
    this.bytes = this.ring[++this.sent % this.ring.length]
    this.start = this.out.position
    this.eventCount = 0
    this.send(block)
  }

  private packet(packet: ClearPacket): void {
    const { origin, frames, notes } = packet
    if (notes !== undefined) this.call(packet, { kind: 'notes', notes })
    if (origin !== this.batch) {
      this.batch = origin
      this.pair(EVENT.batch, this.switchTo(packet))
      this.pair(origin.parent ?? NaN, CHANNELS.indexOf(packet.channel))
      this.number(frames.length)
      for (const frame of frames) this.number(frame)
    }
    this.out.bytes(packet.bytes)
    this.pair(EVENT.packet, packet.number)
    this.pair(packet.wireBytes, this.length)
    this.flushIfFull()
  }

  private gap(side: SideView): void {
    this.pair(EVENT.gap, this.routeIndexes.get(provenanceOf(side)))
    this.flushIfFull()
  }

  private get length(): number {
    return this.out.position - this.start
  }

  private get routeCount(): number {
    return this.tables.keptRoutes + this.tables.routes.length
  }

  private pair(first: number, second: number): void {
    this.number(first)
    this.number(second)
  }

  number(value: number): void {
    if (this.eventCount === this.events.length) {
      const grown = new Float64Array(2 * this.eventCount)
      grown.set(this.events)
      this.events = grown
    }
    this.events[this.eventCount++] = value
  }

  private flushIfFull(): void {
    if (this.length > FULL_BYTES || this.eventCount > FULL_EVENTS || this.routeCount > FULL_ROUTES) this.flush()
  }

  /** Writes a stamp event if the frame has changed, and returns the index of the route. */
  private switchTo(provenance: Provenance): number {
    const { stamp } = provenance.origin
    if (stamp !== this.stamp) {
      this.stamp = stamp
      this.number(EVENT.stamp)
      packStamp(stamp, this)
    }
    return this.routeIndexes.get(provenance)
  }

  /** Takes what `out` has collected and counted. A long record's text goes out in parts, so it is never held whole. */
  private store(piece: Buffer): void {
    const end = this.length
    const start = end - piece.length
    if (end > this.bytes.length) this.bytes = Buffer.concat([this.bytes.subarray(0, start)], end)
    piece.copy(this.bytes, start)
    if (!this.isInRecord) return
    this.pair(EVENT.body, end)
    this.flush()
  }
}

/** Makes a provenance for a call that has a side but no frame. */
function provenanceOf(side: SideView): Provenance {
  const [source, destination] = [side.endpoint, peerOf(side).endpoint]
  return { origin: { stamp: NO_ORIGIN.stamp, source, destination, carrier: null, parent: null }, side }
}
