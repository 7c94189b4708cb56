import type { ClearPacket, GameLayer, GameReceiver } from '../../model/clear-packet.ts'
import { Connection, type Side } from '../../model/connection.ts'
import type { Transport } from '../../model/json.ts'
import { CHANNELS, NO_ORIGIN, unpackStamp, type Origin, type Stamp } from '../../model/origin.ts'
import { recordType, type RecordListener } from '../../model/record.ts'
import { ProxyReports } from '../../protocols/proxy/proxy-reports.ts'
import { Recorder } from '../../records/recorder.ts'
import type { Route } from '../../model/route.ts'
import type { ByteWriter } from '../../output/byte-writer.ts'
import type { Printer } from '../../output/printer.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { EVENT, type Block, type Call, type BlockLookups } from './block.ts'

/** The destination of the text that the worker has printed. */
export interface TextOutlet {
  readonly printer: Printer
  readonly out: ByteWriter
}

/** This thread's copy of one of the worker's connections. */
interface Mirror {
  readonly connection: Connection
  readonly receiver: GameReceiver
}

/** Makes the calls that a BlockWriter was given, in the same order. */
export class BlockReader {
  private readonly mirrors = new Map<number | null, Mirror>()
  private readonly routes: Route[] = []
  private readonly lowerRecords: Recorder
  private stamp: Stamp = NO_ORIGIN.stamp
  private batch!: Pick<ClearPacket, 'origin' | 'side' | 'channel' | 'frames'> & Pick<Mirror, 'receiver'>
  private events: Float64Array = new Float64Array(0)
  private at = 0
  /** The notes of the next packet. */
  private notes: ClearPacket['notes']

  constructor(
    private readonly game: GameLayer,
    listener: RecordListener,
    private readonly text: TextOutlet | null,
  ) {
    this.lowerRecords = new Recorder(listener)
  }

  read({ events, bytes: shared, tables }: Block): void {
    const { keptRoutes, routes, calls }: BlockLookups = JSON.parse(tables)
    const bytes = Buffer.from(shared.buffer)
    const text = new DataView(shared.buffer)
    let taken = 0
    this.routes.splice(keptRoutes, Infinity, ...routes)
    for (this.events = events, this.at = 0; this.at < events.length;) {
      const event = this.number()
      if (event === EVENT.packet)
        this.packet(this.number(), this.number(), bytes.subarray(taken, (taken = this.number())))
      else if (event === EVENT.body) this.text?.out.piece(text, taken, (taken = this.number()))
      else if (event === EVENT.lead) this.lead(this.route())
      else if (event === EVENT.stamp) this.stamp = unpackStamp(this)
      else if (event === EVENT.batch) this.readBatch(this.route())
      else if (event === EVENT.gap) this.gap(this.route())
      else this.call(this.route(), calls[this.number()])
    }
  }

  private packet(number: number, wireBytes: number, bytes: Buffer): void {
    const { origin, side, channel, frames, receiver } = this.batch
    const { notes } = this
    this.notes = undefined
    receiver.packet({ origin, side, channel, number, frames, bytes, wireBytes, notes })
  }

  private lead(route: Route): void {
    this.text?.printer.lead({ origin: this.originOf(route), side: this.sideOf(route) })
  }

  private gap(route: Route): void {
    this.mirrors.get(route.connection)?.receiver.gap(this.sideOf(route) as Side)
  }

  private readBatch(route: Route): void {
    const origin = this.originOf(route, this.number() || null)
    const channel = CHANNELS[this.number()]
    const frames = new Array<number>(this.number())
    for (let index = 0; index < frames.length; index++) frames[index] = this.number()
    const { receiver } = this.mirrors.get(route.connection) as Mirror
    this.batch = { origin, side: this.sideOf(route) as Side, channel, frames, receiver }
  }

  private call(route: Route, call: Call): void {
    const mirror = this.mirrors.get(route.connection) as Mirror
    switch (call.kind) {
      case 'open': {
        const connection = connectionOf(route, call.transport)
        connection.isLogged = call.isLogged
        connection.isSelective = call.isSelective
        this.mirrors.set(route.connection, { connection, receiver: this.game.receiverFor(connection, call.fromStart) })
        return
      }
      case 'notes':
        return void (this.notes = call.notes)
      case 'learn': {
        const { protocols } = call.facts
        // JSON has turned an open upper bound into null.
        if (protocols) call.facts.protocols = [protocols[0], protocols[1] ?? Infinity]
        Object.assign(mirror.connection, call.facts)
        return mirror.receiver.learn(call.facts, call.overruledProtocol)
      }
      case 'end':
        this.mirrors.delete(route.connection)
        return mirror.receiver.end(call.ending)
      case 'proxy_report':
        return void new ProxyReports(this.lowerRecords).report(
          this.stamp,
          this.sideOf(route)?.connection ?? null,
          call.report,
        )
      case 'problems': {
        const type = recordType(call.layer, call.name, [])
        const record = this.lowerRecords.begin(type, this.originOf(route), this.sideOf(route), NO_BYTES)
        for (const problem of call.problems) record.addProblem(problem)
        record.emit()
      }
    }
  }

  private sideOf(route: Route): Side | null {
    if (route.connection === null) return null
    const connection = this.mirrors.get(route.connection)?.connection ?? connectionOf(route, 'raknet')
    const side = connection.sides[route.sideIndex]
    if (route.direction !== null && route.direction !== side.direction) connection.assignRoles(side, route.direction)
    return side
  }

  private originOf({ source, destination, carrier }: Route, parent: number | null = null): Origin {
    return { stamp: this.stamp, source, destination, carrier, parent }
  }

  private route(): Route {
    return this.routes[this.number()]
  }

  number(): number {
    return this.events[this.at++]
  }
}

function connectionOf({ connection, sideIndex, source, destination }: Route, transport: Transport): Connection {
  const [first, second] = sideIndex === 0 ? [source, destination] : [destination, source]
  return new Connection(connection ?? 0, transport, first, second)
}
