import { createGunzip, type Gunzip } from 'node:zlib'
import { Trouble } from '../../support/trouble.ts'

const MAGIC = Buffer.of(0x1f, 0x8b)
const TRAILER_BYTES = 8
const SMALLEST_STEP = 64

/**
 * Unpacks the chunks if they are gzip, and otherwise passes them on as they come. Every chunk, in and out, is
 * borrowed until the next is asked for. A cut or damaged gzip gives what could be read, and then throws Trouble.
 */
export async function* gunzipped(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let start: Buffer | null = Buffer.alloc(0)
  let inflater: Inflater | null = null
  try {
    for await (let chunk of chunks) {
      if (start !== null) {
        if (start.length > 0) chunk = Buffer.concat([start, chunk])
        const mayBeGzip = chunk.subarray(0, MAGIC.length).equals(MAGIC.subarray(0, chunk.length))
        start = mayBeGzip && chunk.length < MAGIC.length ? Buffer.from(chunk) : null
        if (start !== null) continue
        if (mayBeGzip) inflater = new Inflater('gzip', createGunzip())
      }
      if (inflater === null) yield chunk
      else yield* inflater.inflate(chunk)
    }
    if (inflater !== null) yield* inflater.end()
    else if (start?.length) yield start
  } finally {
    inflater?.close()
  }
}

/** Drives zlib a step at a time. Iterating over its stream instead would lose the output that precedes an error. */
export class Inflater {
  private wake = (): void => {}

  constructor(
    private readonly name: string,
    private readonly zlib: Gunzip,
  ) {
    for (const event of ['readable', 'error', 'close']) this.zlib.on(event, () => this.wake())
  }

  /**
   * zlib withholds up to 16 KiB of the step in which it finds damage. So steps start small, to spare a small file,
   * and what may be the closing checksum has a step of its own.
   */
  async *inflate(chunk: Buffer): AsyncGenerator<Buffer> {
    const trailer = chunk.length - TRAILER_BYTES
    for (let at = 0; at < chunk.length;) {
      const step = SMALLEST_STEP + Math.floor(this.zlib.bytesWritten / 16)
      const end = at < trailer ? Math.min(at + step, trailer) : chunk.length
      this.zlib.write(chunk.subarray(at, end), () => this.wake())
      yield* this.outputUntil(() => this.zlib.writableLength === 0)
      at = end
    }
  }

  end(): AsyncGenerator<Buffer> {
    this.zlib.end()
    return this.outputUntil(() => this.zlib.closed)
  }

  close(): void {
    this.zlib.destroy()
  }

  private async *outputUntil(isDone: () => boolean): AsyncGenerator<Buffer> {
    for (;;) {
      const bytes: Buffer | null = this.zlib.read()
      const error: NodeJS.ErrnoException | null = this.zlib.errored
      if (bytes !== null) yield bytes
      else if (error?.code === 'Z_BUF_ERROR') throw new Trouble(`the ${this.name} data is cut short`)
      else if (error !== null) throw new Trouble(`the ${this.name} data is damaged: ${error.message}`)
      else if (isDone()) return
      else await new Promise<void>((resolve) => (this.wake = resolve))
    }
  }
}
