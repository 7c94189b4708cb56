import { decimalsOf, NOT_PLAIN, POWERS_OF_TEN, scaled, shortestFloat32 } from '../support/float32.ts'
import { phrase, WORD_BYTES, type Phrase } from '../model/phrase.ts'
import { digitCount, putDigits } from './digits.ts'
import { escapeControls } from './escape.ts'

const CAPACITY = 256 * 1024
/** Up to these lengths, a loop copies quicker than a call does. */
const SHORT_BYTES = 32
const SHORT_WORDS = 1024
const SHORT_TEXT = 128
const [SPACE, MINUS, DOT, ZERO, TILDE] = Buffer.from(' -.0~')
const [SPACES] = phrase(' '.repeat(WORD_BYTES)).words
/** Room for any number, with its padding. */
const NUMBER_ROOM = 64

/** Collects output in one reused buffer. Joining strings instead takes more than twice as long. */
export class ByteWriter {
  /** Whole words are written, so the last may reach past the capacity. */
  private readonly buffer: Buffer = Buffer.allocUnsafeSlow(CAPACITY + WORD_BYTES)
  private readonly view = new DataView(this.buffer.buffer)
  private length = 0
  private flushed = 0

  /** The sink borrows the bytes. */
  constructor(private readonly sink: (bytes: Buffer) => void) {}

  /** How many bytes have been written. */
  get position(): number {
    return this.flushed + this.length
  }

  /** Writes again what lies between two positions. Returns false if that has left the buffer, or has no room. */
  repeat(start: number, end: number): boolean {
    const { flushed, length } = this
    if (start < flushed || end - start > CAPACITY - length) return false
    this.copy(this.view, start - flushed, end - flushed)
    return true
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

  phrase({ text, length, words }: Phrase): void {
    if (length > CAPACITY - this.length) return this.text(text)
    const { view, length: start } = this
    for (let index = 0; index < words.length; index++) view.setFloat64(start + index * WORD_BYTES, words[index], true)
    this.length = start + length
  }

  bytes(bytes: Buffer, start: number = 0, end: number = bytes.length): void {
    const length = end - start
    if (length > CAPACITY - this.length) this.flush()
    if (length > CAPACITY) return this.pass(bytes.subarray(start, end))
    const { buffer } = this
    if (length === bytes.length) buffer.set(bytes, this.length)
    else if (length > SHORT_BYTES) bytes.copy(buffer, this.length, start, end)
    else for (let from = start, to = this.length; from < end;) buffer[to++] = bytes[from++]
    this.length += length
  }

  /** For text that has been printed once. It is copied in words, as a Phrase is. */
  copy(source: DataView, start: number, end: number): void {
    const length = end - start
    if (length < WORD_BYTES || length > SHORT_WORDS) {
      return this.bytes(Buffer.from(source.buffer, source.byteOffset + start, length))
    }
    if (length > CAPACITY - this.length) this.flush()
    const { view } = this
    const shift = this.length - start
    const last = end - WORD_BYTES
    for (let at = start; at < last; at += WORD_BYTES) view.setFloat64(at + shift, source.getFloat64(at, true), true)
    view.setFloat64(last + shift, source.getFloat64(last, true), true)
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

  spaces(count: number): void {
    for (; count > 0; count--) this.byte(SPACE)
  }

  /** Right-aligned in `width` columns. */
  integer(value: number, width: number = 0): void {
    if (!(value >= 0 && value === (value | 0))) return this.text(String(value).padStart(width))
    const start = this.roomForNumber()
    const count = digitCount(value | 0)
    const at = count < width ? start + width - count : start
    for (let pad = start; pad < at; pad += WORD_BYTES) this.view.setFloat64(pad, SPACES, true)
    putDigits(this.view, at, value | 0, count)
    this.length = at + count
  }

  /** A dot, and then the `decimals` digits of a number that is below 10 ** decimals and 2 ** 31. */
  fraction(digits: number, decimals: number): void {
    const start = this.roomForNumber()
    this.buffer[start] = DOT
    putDigits(this.view, start + 1, digits | 0, decimals)
    this.length = start + 1 + decimals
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

  private pass(bytes: Buffer): void {
    this.flushed += bytes.length
    this.sink(bytes)
  }

  private roomForNumber(): number {
    if (this.length > CAPACITY - NUMBER_ROOM) this.flush()
    return this.length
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
