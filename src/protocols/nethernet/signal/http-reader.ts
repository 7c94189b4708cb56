import { HTTPParser, type OnHeadersCompleteParser } from 'http-parser-js'
import { NO_BYTES } from '../../../support/bytes.ts'
import type { BufferAccount } from '../../flows/buffer-account.ts'

const NEWLINE = 0x0a

export type HttpHead = Parameters<OnHeadersCompleteParser>[0]

/** A request or response, or as much of one as was seen. */
export interface HttpMessage {
  /** The message's bytes as they were sent, including any chunk sizes. */
  readonly bytes: Buffer
  readonly head: HttpHead | null
  readonly headBytes: number
  readonly body: Buffer
  readonly frames: readonly number[]
}

export const NO_MESSAGE: HttpMessage = { bytes: NO_BYTES, head: null, headBytes: 0, body: NO_BYTES, frames: [] }

/** The parser trusts any length, and would loop on a negative one. */
class BadLength extends Error {}

/** Cuts one direction of a connection into HTTP messages. */
export class HttpReader {
  private readonly parser: InstanceType<typeof HTTPParser>
  private held: Buffer[] = []
  private readonly frames = new Set<number>()
  private size = 0
  /** Views into the buffered bytes. */
  private body: Buffer[] = []
  private head: HttpHead | null = null
  private headBytes = 0
  /** The size that the message will have, if it has a Content-Length. */
  private finalSize = Infinity
  private isComplete = false

  constructor(
    type: 'REQUEST' | 'RESPONSE',
    private readonly account: BufferAccount,
    private readonly onMessage: (message: HttpMessage) => void,
  ) {
    const parser = (this.parser = new HTTPParser(type))
    // The library's own pattern for a folded header takes quadratic time on a line of blanks.
    parser.parseHeader = (line, headers) => HTTPParser.prototype.parseHeader(line.trimEnd(), headers)
    parser[HTTPParser.kOnHeadersComplete] = (head) => this.takeHead(head)
    parser[HTTPParser.kOnMessageComplete] = () => (this.isComplete = true)
    parser[HTTPParser.kOnBody] = (bytes, _start, length) => {
      if (!Number.isInteger(length) || length <= 0) throw new BadLength()
      this.body.push(bytes)
    }
  }

  /** Returns false if the bytes are not HTTP. */
  push(bytes: Buffer, frame: number): boolean {
    // A message ends at a line end or its Content-Length. Feeding only that far keeps the parser out of the next one.
    for (let at = 0; at < bytes.length;) {
      const lineEnd = bytes.indexOf(NEWLINE, at) + 1 || bytes.length
      const end = this.finalSize === Infinity ? lineEnd : Math.min(bytes.length, at + this.finalSize - this.size)
      const piece = this.account.copy(bytes.subarray(at, end))
      this.held.push(piece)
      this.frames.add(frame)
      this.size += piece.length
      at = end
      if (!this.parse(piece)) return false
      if (this.isComplete) this.onMessage(this.take())
    }
    return true
  }

  /** The sender has closed the connection, which ends a body that has no length. */
  finish(): void {
    this.parser.finish()
    if (this.isComplete) this.onMessage(this.take())
  }

  /** Returns the part of the current message that has been seen, and releases its memory. */
  take(): HttpMessage {
    const { head, headBytes } = this
    const frames = [...this.frames].sort((a, b) => a - b)
    const message = { bytes: Buffer.concat(this.held), head, headBytes, body: Buffer.concat(this.body), frames }
    for (const piece of this.held) this.account.release(piece)
    this.frames.clear()
    this.held = []
    this.body = []
    this.head = null
    this.size = this.headBytes = 0
    this.finalSize = Infinity
    this.isComplete = false
    return message
  }

  private parse(piece: Buffer): boolean {
    try {
      return typeof this.parser.execute(piece) === 'number'
    } catch (error) {
      if (error instanceof BadLength) return false
      throw error
    }
  }

  private takeHead(head: HttpHead): void {
    this.head = head
    this.headBytes = this.size
    const length = headerValue(head, 'content-length')
    if (length === undefined || headerValue(head, 'transfer-encoding') !== undefined) return
    if (!/^\d{1,15}$/.test(length)) throw new BadLength()
    this.finalSize = this.size + Number(length)
  }
}

function headerValue({ headers }: HttpHead, name: string): string | undefined {
  return headers.find((_, index) => index % 2 === 1 && headers[index - 1].toLowerCase() === name)
}
