import { randomUUID } from 'node:crypto'
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileTrouble } from './file-trouble.ts'

const HELD_BYTES = 4 * 1024 * 1024

/** Stores bytes for later. Beyond a few megabytes they go to an unlinked temporary file, freed by `close` or at exit. */
export class ByteSpool {
  private readonly held = Buffer.allocUnsafeSlow(HELD_BYTES)
  private heldLength = 0
  private written = 0
  private file: number | null = null

  /** Returns the offset at which `read` finds them. */
  append(bytes: Buffer): number {
    if (this.heldLength + bytes.length > HELD_BYTES) {
      this.write(this.held.subarray(0, this.heldLength))
      this.heldLength = 0
    }
    const offset = this.written + this.heldLength
    if (bytes.length > HELD_BYTES) this.write(bytes)
    else this.heldLength += bytes.copy(this.held, this.heldLength)
    return offset
  }

  /** A copy of all or part of what one `append` took. */
  read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length)
    if (this.file !== null && offset < this.written) readSync(this.file, bytes, 0, length, offset)
    else this.held.copy(bytes, 0, offset - this.written, offset - this.written + length)
    return bytes
  }

  close(): void {
    if (this.file !== null) closeSync(this.file)
    this.file = null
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
