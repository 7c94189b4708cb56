import type { Frame } from '../../model/origin.ts'
import type { GameOptions } from '../../protocols/game/game-dissector.ts'

export interface CaptureListener {
  frame(frame: Frame): void
  /** A TLS key log that the file carries. */
  secrets(text: string): void
  /** The version or schema that the user gave, by which JSON records are encoded. */
  readonly game?: GameOptions | undefined
}

/** Reads one file format, a unit at a time: a header, a record or a block. */
export interface Format {
  /** Reads every whole unit, and returns how many bytes that took. `offset` is the place of `bytes` in the file. */
  read(bytes: Buffer, offset: number): number
  /** How many bytes the next `read` must be given to get any further. */
  readonly needed: number
  /** Throws if the file may not end here, with `left` bytes unread from `offset` on. */
  end(left: number, offset: number): void
}
