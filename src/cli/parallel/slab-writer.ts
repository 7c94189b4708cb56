import type { Batch, Precomputed } from '../../model/handover.ts'
import type { Stamp } from '../../model/origin.ts'
import { RouteCache, type Provenance } from '../../model/route.ts'
import { ByteWriter } from '../../output/byte-writer.ts'
import { EVENT, FULL_BYTES, MOST_SLABS, type Call, type Slab, type Tables } from './slab.ts'

/** A slab with few bytes is full at so many numbers or routes. */
const FULL_EVENTS = 16 * 1024
const FULL_ROUTES = 512
/** What nearly every slab fits in. */
const USUAL_BYTES = FULL_BYTES + 64 * 1024

/** Gathers events, and sends them a slab at a time. */
export class SlabWriter {
  readonly out = new ByteWriter((bytes) => this.keep(bytes))
  /** They take turns: one is being filled, and the others may still be read. */
  private readonly ring = Array.from({ length: MOST_SLABS + 1 }, () => Buffer.from(new SharedArrayBuffer(USUAL_BYTES)))
  private sent = 0
  private bytes: Buffer = this.ring[0]
  private start = 0
  private events = new Float64Array(FULL_EVENTS)
  private eventCount = 0
  private tables: Tables = { keptRoutes: 0, routes: [], calls: [], secrets: [] }
  private readonly routeIndexes = new RouteCache((route) => this.tables.keptRoutes + this.tables.routes.push(route) - 1)
  private isInRecord = false
  private stamp: Stamp | null = null

  /** `send` must not return while more than MOST_SLABS, its own among them, are unread. */
  constructor(private readonly send: (slab: Slab) => void) {}

  /** Starts a record, whose body is then written to `out`. */
  beginRecord(provenance: Provenance): void {
    this.add(EVENT.lead, this.place(provenance))
    this.isInRecord = true
  }

  endRecord(): void {
    this.isInRecord = false
    this.add(EVENT.body, this.length)
    this.flushIfFull()
  }

  batch(batch: Batch, { decryption, inflation }: Precomputed): void {
    const { frames } = batch
    this.add(EVENT.batch, this.place(batch))
    this.run(batch.bytes)
    this.run(decryption?.result)
    this.run(inflation?.result)
    this.add(decryption?.offset ?? 0, decryption?.counter ?? 0)
    this.number(frames.length)
    for (const frame of frames) this.number(frame)
    this.flushIfFull()
  }

  earn(bytes: number): void {
    this.add(EVENT.earn, bytes)
  }

  call(provenance: Provenance, call: Call): void {
    this.add(EVENT.call, this.place(provenance))
    this.number(this.tables.calls.push(call) - 1)
    this.flushIfFull()
  }

  addSecrets(text: string): void {
    this.add(EVENT.secrets, this.tables.secrets.push(text) - 1)
    this.flush()
  }

  flush(): void {
    this.out.flush()
    const events = this.events.slice(0, this.eventCount)
    const slab = { events, bytes: this.bytes.subarray(0, this.length), tables: JSON.stringify(this.tables) }
    const keptRoutes = this.routeCount > FULL_ROUTES ? 0 : this.routeCount
    if (keptRoutes === 0) this.routeIndexes.clear()
    this.tables = { keptRoutes, routes: [], calls: [], secrets: [] }
    this.bytes = this.ring[++this.sent % this.ring.length]
    this.start = this.out.position
    this.eventCount = 0
    this.send(slab)
  }

  private get length(): number {
    return this.out.position - this.start
  }

  private get routeCount(): number {
    return this.tables.keptRoutes + this.tables.routes.length
  }

  private add(first: number, second: number): void {
    this.number(first)
    this.number(second)
  }

  private number(value: number): void {
    if (this.eventCount === this.events.length) {
      const grown = new Float64Array(2 * this.eventCount)
      grown.set(this.events)
      this.events = grown
    }
    this.events[this.eventCount++] = value
  }

  private run(bytes: Buffer | undefined): void {
    if (bytes !== undefined) this.out.bytes(bytes)
    this.number(this.length)
  }

  private flushIfFull(): void {
    if (this.length > FULL_BYTES || this.eventCount > FULL_EVENTS || this.routeCount > FULL_ROUTES) this.flush()
  }

  /** Makes its frame the current one, and returns the index of its route. */
  private place(provenance: Provenance): number {
    const { stamp } = provenance.origin
    if (stamp !== this.stamp) {
      this.stamp = stamp
      this.number(EVENT.stamp)
      this.add(stamp.number, stamp.length)
      this.add(stamp.seconds ?? NaN, stamp.nanoseconds)
      this.add(stamp.elapsed, stamp.delta)
    }
    return this.routeIndexes.get(provenance)
  }

  /** The writer has already counted the piece. A long body goes out in parts, so that it is never held whole. */
  private keep(piece: Buffer): void {
    const end = this.length
    const start = end - piece.length
    if (end > this.bytes.length) this.bytes = Buffer.concat([this.bytes.subarray(0, start)], end)
    piece.copy(this.bytes, start)
    if (!this.isInRecord) return
    this.add(EVENT.body, end)
    this.flush()
  }
}
