import type { Origin, Stamp, TcpSegment } from '../../../model/origin.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../../model/problem.ts'
import { LIMITS } from '../../../support/limits.ts'
import { NO_BYTES } from '../../../support/no-bytes.ts'
import { Holding, type Backlog } from '../backlog.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { HttpExchange } from './http-exchange.ts'
import { HttpReader, NO_MESSAGE, type HttpMessage } from './http-reader.ts'
import { TcpStream } from './tcp-stream.ts'

export const TCP = { fin: 0x01, syn: 0x02, rst: 0x04, ack: 0x10 } as const

const OPENINGS = ['GET /v1/join', 'POST /v1/join']
const LONGEST_OPENING = 13
const NOT_HTTP = problem(NETHERNET_PROBLEMS.signalMalformed, 'the message is not well-formed HTTP')
export const INCOMPLETE = problem(NETHERNET_PROBLEMS.signalIncomplete, 'the rest of the message is not in the capture')

/** One direction of the connection. */
interface Way {
  readonly isRequest: boolean
  readonly holding: Holding
  origin: Origin
  stream: TcpStream | null
  /** Made once there are bytes that may be signalling, since most connections have none. */
  reader: HttpReader | null
  /** The sequence number of its FIN. */
  end: number | null
  isOver: boolean
}

/** Whether a client's first bytes are, or may yet become, a request of NetherNet's signalling. */
export function mayOpenSignalling(bytes: Buffer): boolean {
  const text = bytes.toString('latin1', 0, LONGEST_OPENING)
  return OPENINGS.some((opening) => opening.startsWith(text) || text.startsWith(opening))
}

/** A TCP connection that is signalling, or whose client has not yet shown that it is not. */
export class HttpFlow {
  /** Capture time. */
  lastHeard = 0
  isSignalling = false
  private opening: Buffer = NO_BYTES
  private readonly client: Way
  private readonly server: Way

  /** `first` is the client's SYN, or its first bytes. */
  constructor(
    readonly key: string,
    first: TcpSegment,
    private readonly backlog: Backlog,
    private readonly exchange: HttpExchange,
  ) {
    const { stamp, source, destination } = first
    this.client = this.newWay(true, { stamp, source, destination, carrier: 'tcp', parent: null })
    this.server = this.newWay(false, { stamp, source: destination, destination: source, carrier: 'tcp', parent: null })
    this.start(this.client, dataSequence(first))
  }

  get isOver(): boolean {
    return this.client.isOver && this.server.isOver
  }

  /** Whether this SYN is the one that began the flow. */
  beganWith(syn: TcpSegment): boolean {
    return this.client.stream?.start === dataSequence(syn)
  }

  segment(segment: TcpSegment): void {
    const { stamp, source, flags, bytes, missing, acknowledged } = segment
    const isClient = source.text === this.client.origin.source.text
    const [way, other] = isClient ? [this.client, this.server] : [this.server, this.client]
    const sequence = dataSequence(segment)
    this.lastHeard = stamp.elapsed
    way.origin = { ...way.origin, stamp }
    if (this.server.stream === null && flags & TCP.ack) {
      if (isClient) this.start(this.server, acknowledged)
      else if (flags & TCP.syn) this.start(this.server, sequence)
    }

    // What the receiver has acknowledged will not be sent again.
    if (flags & TCP.ack && other.stream?.hasHole && other.stream.distanceTo(acknowledged) > 0) {
      this.stop(other, stamp, INCOMPLETE)
    }
    if (flags & TCP.rst) return this.close(stamp, INCOMPLETE)
    if (way.isOver || way.stream === null) return
    way.stream.add(sequence, bytes, stamp.number)
    if (missing > 0 && way.stream.distanceTo(sequence + bytes.length) === 0) {
      return this.stop(way, stamp, problem(COMMON_PROBLEMS.cut, 'the capture cuts the message short'))
    }
    if (flags & TCP.fin) way.end = sequence + bytes.length + missing
    if (way.end !== null && way.stream.distanceTo(way.end) <= 0 && !way.isOver) {
      way.reader?.finish()
      this.stop(way, stamp, INCOMPLETE)
    }
    way.holding.enforceLimits(stamp)
  }

  /** Emits what there is of any message under way. */
  close(stamp: Stamp, cause: Problem): void {
    this.stop(this.client, stamp, cause)
    this.stop(this.server, stamp, cause)
  }

  private newWay(isRequest: boolean, origin: Origin): Way {
    const holding = new Holding(this.backlog, LIMITS.signalBytes, (stamp, limit) => {
      const message = `the message is given up at the limit of ${limit}`
      this.stop(way, stamp, problem(COMMON_PROBLEMS.stateLimit, message))
    })
    const way: Way = { isRequest, holding, origin, stream: null, reader: null, end: null, isOver: false }
    return way
  }

  private start(way: Way, sequence: number): void {
    way.stream = new TcpStream(sequence, way.holding, (bytes, frame) => this.read(way, bytes, frame))
  }

  private read(way: Way, bytes: Buffer, frame: number): void {
    if (way.isOver) return
    if (!this.isSignalling) {
      this.opening = Buffer.concat([this.opening, bytes.subarray(0, LONGEST_OPENING)])
      if (!way.isRequest || !mayOpenSignalling(this.opening)) return this.close(way.origin.stamp, INCOMPLETE)
      this.isSignalling = this.opening.length >= LONGEST_OPENING
    }
    const type = way.isRequest ? 'REQUEST' : 'RESPONSE'
    way.reader ??= new HttpReader(type, way.holding, (message) => this.emit(way, message, null))
    if (!way.reader.push(bytes, frame)) this.stop(way, way.origin.stamp, NOT_HTTP)
  }

  private stop(way: Way, stamp: Stamp, cause: Problem): void {
    if (way.isOver) return
    const hadHole = way.stream?.hasHole ?? false
    const message = way.reader?.take() ?? NO_MESSAGE
    way.isOver = true
    way.origin = { ...way.origin, stamp }
    way.stream?.discard()
    if (this.isSignalling && (hadHole || message.bytes.length > 0)) this.emit(way, message, cause)
    // With no request to go by, the server's side is of no interest.
    if (!this.isSignalling) this.close(stamp, cause)
  }

  private emit({ isRequest, origin }: Way, message: HttpMessage, cause: Problem | null): void {
    if (isRequest) this.exchange.request(origin, message, cause)
    else this.exchange.response(origin, message, cause)
  }
}

/** A SYN takes up one sequence number. */
function dataSequence({ sequence, flags }: TcpSegment): number {
  return flags & TCP.syn ? sequence + 1 : sequence
}
