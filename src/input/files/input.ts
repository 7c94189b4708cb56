import { fstatSync, openSync, statSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { Socket } from 'node:net'
import { addAbortSignal, Readable } from 'node:stream'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { gunzipped } from '../capture/gunzip.ts'
import { withPcap2Inflated } from '../log/bedrocktool.ts'
import { fileTrouble } from './file-trouble.ts'

const CHUNK_BYTES = 256 * 1024

/** The bytes of a file, a pipe or a stream, with any gzip taken off. */
export interface Input {
  /** The input's name in messages. */
  readonly name: string
  /** Null unless the input is a regular file. */
  readonly path: string | null
  /** 0 unless the input is a regular file. */
  readonly size: number
  /** Once this signal is aborted, reading throws an AbortError. */
  readonly signal?: AbortSignal | undefined
  /** A pipe or stream, which may still be recording. */
  readonly isLive: boolean
  /** Each chunk is borrowed until the next is asked for. */
  readonly chunks: AsyncIterable<Buffer>
  /** The files, if several are read as one capture. There are then no chunks. */
  readonly parts?: readonly Input[]
  /** The part of a regular file that has been read, from 0 to 1. */
  progress(): number | null
}

export function streamInput(name: string, stream: AsyncIterable<Uint8Array>, isLive: boolean = true): Input {
  async function* buffers(): AsyncGenerator<Buffer> {
    for await (const chunk of stream) {
      if (!ArrayBuffer.isView(chunk)) throw new Trouble('a stream must yield bytes, and not text or objects')
      yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength)
    }
  }
  return { name, path: null, size: 0, isLive, chunks: unpacked(buffers()), progress: () => null }
}

/** `-` is standard input. Once `signal` is aborted, reading throws an AbortError, also while it waits on a pipe. */
export function openInput(path: string, signal?: AbortSignal, stdin: StandardInput = PROCESS_STDIN): Input {
  const abortable = (stream: Readable): Readable => (signal === undefined ? stream : addAbortSignal(signal, stream))
  try {
    if (path === '-') return streamInput('standard input', abortable(stdin.open()), !stdin.isFile())
    const stats = statSync(path)
    if (stats.isFIFO()) return streamInput(path, abortable(new Socket({ fd: openSync(path, 'r'), writable: false })))
    return fileInput(path, stats.size, signal)
  } catch (error) {
    throw fileTrouble(path, error)
  }
}

/** Opens one path as `openInput` does, or several paths as one merged capture. */
export function openInputs(paths: readonly string[], signal?: AbortSignal, stdin?: StandardInput): Input {
  const parts = paths.map((path) => openInput(path, signal, stdin))
  if (parts.length === 1) return parts[0]
  const size = parts.every(({ path }) => path !== null) ? parts.reduce((sum, part) => sum + part.size, 0) : 0
  return {
    name: `${parts[0].name} and ${count(parts.length - 1, 'more file')}`,
    path: null,
    size,
    signal,
    isLive: parts.some(({ isLive }) => isLive),
    chunks: Readable.from([]),
    parts,
    progress: () =>
      size === 0 ? null : parts.reduce((sum, part) => sum + part.size * (part.progress() || 0), 0) / size,
  }
}

function fileInput(path: string, size: number, signal: AbortSignal | undefined): Input {
  let position = 0
  async function* read(): AsyncGenerator<Buffer> {
    const file = await open(path)
    const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES)
    try {
      for (;;) {
        const { bytesRead } = await file.read(buffer)
        signal?.throwIfAborted()
        if (bytesRead === 0) return
        position += bytesRead
        yield buffer.subarray(0, bytesRead)
      }
    } finally {
      await file.close()
    }
  }
  return { name: path, path, size, signal, isLive: false, chunks: unpacked(read()), progress: () => position / size }
}

function unpacked(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  return withPcap2Inflated(gunzipped(chunks))
}

export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError'
}

/** Whether the path can be read more than once. */
export function isRegularFile(path: string): boolean {
  try {
    return path !== '-' && statSync(path).isFile()
  } catch {
    return false
  }
}

/** The source that is read when a capture is named `-`. */
export interface StandardInput {
  open(): Readable
  /** A redirected file is complete, whereas a pipe may still be recording. */
  isFile(): boolean
}

export const PROCESS_STDIN: StandardInput = { open: () => process.stdin, isFile: () => fstatSync(0).isFile() }
