import { fstatSync } from 'node:fs'
import type { Readable } from 'node:stream'

/** What a capture named `-` is read from. */
export interface StandardInput {
  open(): Readable
  /** A redirected file is complete, whereas a pipe may still be recording. */
  isFile(): boolean
}

export const PROCESS_STDIN: StandardInput = { open: () => process.stdin, isFile: () => fstatSync(0).isFile() }
