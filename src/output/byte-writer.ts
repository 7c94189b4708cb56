import { decimalsOf, NOT_PLAIN, POWERS_OF_TEN, scaled, shortestFloat32 } from '../support/float32.ts'
import { escapeControls } from './escape.ts'

const CAPACITY = 256 * 1024
/** Up to these lengths, a loop copies quicker than a call does. */
const SHORT_BYTES = 16
const SHORT_PIECE = 1024
const SHORT_TEXT = 128
const [SPACE, MINUS, DOT, ZERO, TILDE] = Buffer.from(' -.0~')
const DIGIT_PAIRS = Uint16Array.from({ length: 100 }, (_, pair) => ((ZERO + pair / 10) << 8) | (ZERO + (pair % 10)))
const HEX_DIGITS = Buffer.from('0123456789abcdef')
const HEX_PAIRS = Uint16Array.from({ length: 256 }, (_, byte) => (HEX_DIGITS[byte >> 4] << 8) | HEX_DIGITS[byte & 15])
const PRINTABLE = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= SPACE && byte <= TILDE ? byte : DOT))

/** Collects output in one reused buffer. Joining strings instead takes more than twice as long. */
export class ByteWriter {
  private readonly buffer: Buffer = Buffer.allocUnsafeSlow(CAPACITY + WORD_BYTES)
  /** A view for writing several bytes at once. The last word written may extend past the end of the data. */
  private readonly view = new DataView(this.buffer.buffer)
  private length = 0
  private flushed = 0

  /** The sink borrows the bytes. */
  constructor(private readonly sink: (bytes: Buffer) => void) {}

  /** How many bytes have been written. */
  get position(): number {
    return this.flushed + this.length
  }

  flush(): void {
    const { length } = this
    this.length = 0
    if (length > 0) this.pass(this.buffer.subarray(0, length))
  }

  byte(byte: number): void {
    if (this.length === CAPACITY) this.flush()
    this.buffer[this.length++] = byte
  }

  bytes(bytes: Buffer, start: number = 0, end: number = bytes.length): void {
    const length = end - start
    if (length > CAPACITY - this.length) this.flush()
    if (length > CAPACITY) return this.pass(bytes.subarray(start, end))
    const { buffer } = this
    if (length <= SHORT_BYTES) for (let from = start, to = this.length; from < end;) buffer[to++] = bytes[from++]
    else
      buffer.set(
        length === bytes.length ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset + start, length),
        this.length,
      )
    this.length += length
  }

  literal({ words, length }: Literal): void {
    if (length > CAPACITY - this.length) this.flush()
    if (length > CAPACITY) return this.pass(Buffer.from(words.buffer, 0, length))
    const { view, length: start } = this
    for (let at = 0; at < words.length; at++) view.setFloat64(start + at * WORD_BYTES, words[at], true)
    this.length += length
  }

  /** Like `bytes`, for a caller that copies many short pieces of one buffer. */
  piece(from: DataView, start: number, end: number): void {
    const length = end - start
    if (length > SHORT_PIECE || end + 4 > from.byteLength)
      return this.bytes(Buffer.from(from.buffer, from.byteOffset + start, length))
    if (length > CAPACITY - this.length) this.flush()
    const { view, length: to } = this
    for (let at = 0; at < length; at += 4) view.setInt32(to + at, from.getInt32(start + at, true), true)
    this.length += length
  }

  text(text: string): void {
    if (this.plainText(text, 0)) return
    if (text.length * 3 > CAPACITY - this.length) this.flush()
    if (text.length * 3 > CAPACITY) this.pass(Buffer.from(text))
    else this.length += this.buffer.write(text, this.length)
  }

  /** Text from a capture, as `escapeControls` gives it. */
  escaped(text: string): void {
    if (!this.plainText(text, SPACE)) this.text(escapeControls(text))
  }

  hex(bytes: Buffer, start: number, end: number): void {
    for (let at = start; at < end; at += CAPACITY / 4) {
      const piece = bytes.toString('hex', at, Math.min(end, at + CAPACITY / 4))
      if (piece.length > CAPACITY - this.length) this.flush()
      this.length += this.buffer.write(piece, this.length, 'latin1')
    }
  }

  /** One row of a hex dump, with a space between its bytes. */
  spacedHex(bytes: Buffer, start: number, end: number): void {
    if (3 * (end - start) > CAPACITY - this.length) this.flush()
    const { view } = this
    let to = this.length
    for (let at = start; at < end; at++, to += 3) view.setInt32(to, (HEX_PAIRS[bytes[at]] << 16) | (SPACE << 8))
    if (end > start) this.length = to - 1
  }

  /** One row of a hex dump as text, with a dot for each byte that is not printable ASCII. */
  printable(bytes: Buffer, start: number, end: number): void {
    if (end - start > CAPACITY - this.length) this.flush()
    const { buffer } = this
    for (let at = start, to = this.length; at < end; at++) buffer[to++] = PRINTABLE[bytes[at]]
    this.length += end - start
  }

  /** An unsigned 32-bit number, with zeros in front up to `width` digits. */
  hexNumber(value: number, width: number): void {
    const count = Math.max(width, (35 - Math.clz32(value)) >> 2)
    for (let shift = 4 * (count - 1); shift >= 0; shift -= 4) this.byte(HEX_DIGITS[(value >>> shift) & 15])
  }

  spaces(count: number): void {
    for (; count > 0; count--) this.byte(SPACE)
  }

  zeros(count: number): void {
    for (; count > 0; count--) this.byte(0)
  }

  u16(value: number): void {
    this.byte(value >> 8)
    this.byte(value)
  }

  u32le(value: number): void {
    if (4 > CAPACITY - this.length) this.flush()
    this.view.setUint32(this.length, value, true)
    this.length += 4
  }

  /** Right-aligned in `width` columns. */
  integer(value: number, width: number = 0): void {
    if (width === 0 && value >= 0 && value < 10 && value === (value | 0)) return this.byte(ZERO + value)
    if (value !== (value | 0) || (value < 0 && (width > 0 || value === -(2 ** 31))))
      return this.text(String(value).padStart(width))
    if (value < 0) {
      this.byte(MINUS)
      value = -value
    }
    const count = digitCount(value | 0)
    if (width > count) this.spaces(width - count)
    this.digits(value | 0, count)
  }

  /** A dot, and then the `decimals` digits of a number that is below 10 ** decimals and 2 ** 31. */
  fraction(digits: number, decimals: number): void {
    this.byte(DOT)
    this.digits(digits | 0, decimals)
  }

  /** A finite 32-bit float, as `String(shortestFloat32(value))` gives it, but several times quicker. */
  float32(value: number): void {
    const size = Math.abs(value)
    const decimals = decimalsOf(size)
    if (decimals === NOT_PLAIN) return value === 0 ? this.byte(ZERO) : this.text(String(shortestFloat32(value)))
    const whole = size | 0
    if (value < 0) this.byte(MINUS)
    this.integer(whole)
    if (decimals > 0) this.fraction((scaled(size, decimals) - whole * POWERS_OF_TEN[decimals]) | 0, decimals)
  }

  private digits(value: number, count: number): void {
    if (count > CAPACITY - this.length) this.flush()
    const { buffer, view, length: start } = this
    for (let at = start + count - 2; at >= start; at -= 2) {
      const rest = (value / 100) | 0
      view.setUint16(at, DIGIT_PAIRS[value - rest * 100])
      value = rest
    }
    if (count & 1) buffer[start] = ZERO + value
    this.length = start + count
  }

  private pass(bytes: Buffer): void {
    this.flushed += bytes.length
    this.sink(bytes)
  }

  /** Writes short ASCII with no character below `lowest`. For any other text it writes nothing, and returns false. */
  private plainText(text: string, lowest: number): boolean {
    const { buffer, length: start } = this
    const { length } = text
    if (length > SHORT_TEXT || length > CAPACITY - start) return false
    for (let at = 0; at < length; at++) {
      const code = text.charCodeAt(at)
      if (code < lowest || code > TILDE) return false
      buffer[start + at] = code
    }
    this.length += length
    return true
  }
}

/** Gives what is written to a ByteWriter as a Buffer of its own. */
export class ByteCollector {
  private readonly pieces: Buffer[] = []
  readonly out = new ByteWriter((bytes) => this.pieces.push(Buffer.from(bytes)))

  collect(write: (out: ByteWriter) => void): Buffer {
    write(this.out)
    this.out.flush()
    return this.pieces.length === 1 ? (this.pieces.pop() as Buffer) : Buffer.concat(this.pieces.splice(0))
  }
}

function digitCount(value: number): number {
  if (value < 1e4) return value < 10 ? 1 : value < 100 ? 2 : value < 1e3 ? 3 : 4
  return value < 1e5 ? 5 : value < 1e6 ? 6 : value < 1e7 ? 7 : value < 1e8 ? 8 : value < 1e9 ? 9 : 10
}

/** Text that is written again and again, such as a JSON key, in a form that is copied eight bytes at a time. */
export interface Literal {
  /**
   * The text's UTF-8 bytes, padded with zeros. Copying a NaN could change its bits, but valid UTF-8 never forms a NaN.
   */
  readonly words: Float64Array
  readonly length: number
}

export const WORD_BYTES = 8

export function literal(text: string): Literal {
  const length = Buffer.byteLength(text)
  const bytes = Buffer.alloc(length + WORD_BYTES)
  bytes.write(text)
  const words = Float64Array.from({ length: Math.ceil(length / WORD_BYTES) }, (_, at) =>
    bytes.readDoubleLE(at * WORD_BYTES),
  )
  return { words, length }
}
