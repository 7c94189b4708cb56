import type { Origin, Stamp, TcpSegment } from '../../../model/origin.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../../model/problem.ts'
import type { MemoryBudget } from '../../../support/memory-budget.ts'
import { LIMITS } from '../../../support/limits.ts'
import { NO_BYTES } from '../../../support/bytes.ts'
import { BufferAccount } from '../../flows/buffer-account.ts'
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
interface HttpDirection {
  readonly isRequest: boolean
  readonly account: BufferAccount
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

/** A TCP connection that carries signalling, or may still turn out to. */
export class HttpFlow {
  isSignalling = false
  private opening: Buffer = NO_BYTES
  private readonly client: HttpDirection
  private readonly server: HttpDirection

  /** `first` is the client's SYN, or its first bytes. */
  constructor(
    first: TcpSegment,
    private readonly budget: MemoryBudget,
    private readonly exchange: HttpExchange,
  ) {
    const { stamp, source, destination } = first
    this.client = this.newHalf(true, { stamp, source, destination, carrier: 'tcp', parent: null })
    this.server = this.newHalf(false, { stamp, source: destination, destination: source, carrier: 'tcp', parent: null })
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
    const [half, other] = isClient ? [this.client, this.server] : [this.server, this.client]
    const sequence = dataSequence(segment)
    half.origin = { ...half.origin, stamp }
    if (this.server.stream === null && flags & TCP.ack) {
      if (isClient) this.start(this.server, acknowledged)
      else if (flags & TCP.syn) this.start(this.server, sequence)
    }

    // What the receiver has acknowledged will not be sent again.
    if (flags & TCP.ack && other.stream?.hasHole && other.stream.distanceTo(acknowledged) > 0) {
      this.stop(other, stamp, INCOMPLETE)
    }
    if (flags & TCP.rst) return this.close(stamp, INCOMPLETE)
    if (half.isOver || half.stream === null) return
    half.stream.add(sequence, bytes, stamp.number)
    if (missing > 0 && half.stream.distanceTo(sequence + bytes.length) === 0) {
      return this.stop(half, stamp, problem(COMMON_PROBLEMS.cut, 'the capture cuts the message short'))
    }
    if (flags & TCP.fin) half.end = sequence + bytes.length + missing
    if (half.end !== null && half.stream.distanceTo(half.end) <= 0 && !half.isOver) {
      half.reader?.finish()
      this.stop(half, stamp, INCOMPLETE)
    }
    half.account.enforceLimits(stamp, LIMITS.signalBytes)
  }

  /** Emits any incomplete message. */
  close(stamp: Stamp, cause: Problem): void {
    this.stop(this.client, stamp, cause)
    this.stop(this.server, stamp, cause)
  }

  private newHalf(isRequest: boolean, origin: Origin): HttpDirection {
    const account = new BufferAccount(this.budget, (stamp, limit) => {
      const message = `the message is dropped at the limit of ${limit}`
      this.stop(half, stamp, problem(COMMON_PROBLEMS.stateLimit, message))
    })
    const half: HttpDirection = { isRequest, account, origin, stream: null, reader: null, end: null, isOver: false }
    return half
  }

  private start(half: HttpDirection, sequence: number): void {
    half.stream = new TcpStream(sequence, half.account, (bytes, frame) => this.read(half, bytes, frame))
  }

  private read(half: HttpDirection, bytes: Buffer, frame: number): void {
    if (half.isOver) return
    if (!this.isSignalling) {
      this.opening = Buffer.concat([this.opening, bytes.subarray(0, LONGEST_OPENING)])
      if (!half.isRequest || !mayOpenSignalling(this.opening)) return this.close(half.origin.stamp, INCOMPLETE)
      this.isSignalling = this.opening.length >= LONGEST_OPENING
    }
    const type = half.isRequest ? 'REQUEST' : 'RESPONSE'
    half.reader ??= new HttpReader(type, half.account, (message) => this.emit(half, message, null))
    if (!half.reader.push(bytes, frame)) this.stop(half, half.origin.stamp, NOT_HTTP)
  }

  private stop(half: HttpDirection, stamp: Stamp, cause: Problem): void {
    if (half.isOver) return
    const hadHole = half.stream?.hasHole ?? false
    const message = half.reader?.take() ?? NO_MESSAGE
    half.isOver = true
    half.origin = { ...half.origin, stamp }
    half.stream?.discard()
    if (this.isSignalling && (hadHole || message.bytes.length > 0)) this.emit(half, message, cause)
    // A connection that never showed a signalling request is dropped in both directions.
    if (!this.isSignalling) this.close(stamp, cause)
  }

  private emit({ isRequest, origin }: HttpDirection, message: HttpMessage, cause: Problem | null): void {
    if (isRequest) this.exchange.request(origin, message, cause)
    else this.exchange.response(origin, message, cause)
  }
}

/** A SYN takes up one sequence number. */
function dataSequence({ sequence, flags }: TcpSegment): number {
  return flags & TCP.syn ? sequence + 1 : sequence
}
