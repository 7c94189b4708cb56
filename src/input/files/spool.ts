import { randomUUID } from 'node:crypto'
import { openSync, readSync, unlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileTrouble } from './file-trouble.ts'

const HELD_BYTES = 4 * 1024 * 1024

/** Texts that are put aside under a number. Beyond a few megabytes they go to a nameless file that ends with the process. */
export class Spool {
  private readonly starts: number[] = []
  private readonly lengths: number[] = []
  private readonly held = Buffer.allocUnsafeSlow(HELD_BYTES)
  private heldLength = 0
  private written = 0
  private file: number | null = null

  /** The numbers must rise. */
  put(number: number, text: string): void {
    const length = Buffer.byteLength(text)
    if (this.heldLength + length > HELD_BYTES) {
      this.write(this.held.subarray(0, this.heldLength))
      this.heldLength = 0
    }
    while (this.starts.length <= number) {
      this.starts.push(this.written + this.heldLength)
      this.lengths.push(0)
    }
    this.lengths[number] = length
    if (length > HELD_BYTES) this.write(Buffer.from(text))
    else this.heldLength += this.held.write(text, this.heldLength)
  }

  get(number: number): string {
    const start = this.starts[number]
    const length = this.lengths[number]
    if (this.file === null || start >= this.written) {
      return this.held.toString('utf8', start - this.written, start - this.written + length)
    }
    const bytes = Buffer.allocUnsafe(length)
    return bytes.toString('utf8', 0, readSync(this.file, bytes, 0, length, start))
  }

  private write(bytes: Buffer): void {
    try {
      if (this.file === null) {
        const path = join(tmpdir(), `bedshark-${randomUUID()}`)
        this.file = openSync(path, 'wx+', 0o600)
        unlinkSync(path)
      }
      writeFileSync(this.file, bytes)
      this.written += bytes.length
    } catch (error) {
      throw fileTrouble(`a temporary file in ${tmpdir()}`, error)
    }
  }
}
