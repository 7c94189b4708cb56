// Reads several captures as one, such as the files of `tcpdump -C` or `-G`, or recordings from both ends.
import { isRemark } from '../../model/log-entry.ts'
import type { Frame } from '../../model/origin.ts'
import { Trouble } from '../../support/trouble.ts'
import { CaptureReader } from '../capture/capture-reader.ts'
import type { CaptureListener } from '../capture/format.ts'
import { FrameCounter } from '../capture/frame-counter.ts'
import { fileTrouble } from './file-trouble.ts'
import { openInput, type Input } from './input.ts'

/** One file's frames, read a chunk ahead. */
class FileFrames {
  /** The error that ended the file early, if any. */
  trouble: Trouble | null = null
  /** Seconds and nanoseconds of the next frame. A frame without a time takes the time of the previous frame. */
  time: readonly [number, number] = [-Infinity, 0]
  private frames: Frame[] = []
  private taken = 0
  private chunks: AsyncIterator<Buffer> | null
  private readonly reader: CaptureReader

  constructor(
    readonly input: Input,
    listener: CaptureListener,
  ) {
    this.chunks = input.chunks[Symbol.asyncIterator]()
    const frame = (frame: Frame): void => void this.frames.push({ ...frame, bytes: Buffer.from(frame.bytes) })
    this.reader = new CaptureReader({ ...listener, frame })
  }

  get hasFrame(): boolean {
    return this.taken < this.frames.length
  }

  take(): Frame {
    const frame = this.frames[this.taken++]
    this.noteTime()
    return frame
  }

  /** Reads on until there is a frame, or the file ends. */
  async fill(): Promise<void> {
    this.frames = []
    this.taken = 0
    try {
      while (this.chunks !== null && !this.hasFrame) {
        const { done, value } = await this.chunks.next()
        if (done) this.chunks = null
        if (done) this.reader.end()
        else this.reader.push(value)
      }
    } catch (error) {
      const trouble = fileTrouble(this.input.name, error)
      if (!(trouble instanceof Trouble)) throw trouble
      this.trouble = trouble
      await this.close()
    }
    this.noteTime()
  }

  async close(): Promise<void> {
    await this.chunks?.return?.()
    this.chunks = null
  }

  private noteTime(): void {
    const stamp = this.frames[this.taken]?.stamp
    if (stamp !== undefined && stamp.seconds !== null) this.time = [stamp.seconds, stamp.nanoseconds]
  }
}

/** A file whose first frame is still to come. */
interface ClosedFile extends Pick<FileFrames, 'time'> {
  open(): Promise<FileFrames>
}

/**
 * Gives the listener the frames of all the files in the order of their times, numbered anew, and pauses after each
 * chunk. A broken file gives what it can, and its Trouble is thrown once the others have been read.
 */
export async function* mergeFrames(inputs: readonly Input[], listener: CaptureListener): AsyncGenerator<void> {
  const counter = new FrameCounter()
  const waiting: ClosedFile[] = []
  const open: FileFrames[] = []
  let trouble: Trouble | null = null
  try {
    for (const input of inputs) waiting.push(await peek(input, listener))
    waiting.sort(byTime).reverse()
    for (;;) {
      const next = waiting.at(-1)
      const part = open.length === 0 ? undefined : open.reduce((a, b) => (byTime(a, b) <= 0 ? a : b))
      if (next !== undefined && (part === undefined || byTime(next, part) < 0)) {
        open.push(await (waiting.pop() as ClosedFile).open())
        continue
      }
      if (part === undefined) break
      if (part.hasFrame) {
        const frame = part.take()
        const { length, seconds, nanoseconds } = frame.stamp
        listener.frame(isRemark(frame.entry) ? frame : { ...frame, stamp: counter.stamp(length, seconds, nanoseconds) })
      }
      if (part.hasFrame) continue
      yield
      await part.fill()
      trouble ??= part.trouble
      if (!part.hasFrame) open.splice(open.indexOf(part), 1)
    }
  } finally {
    for (const part of open) await part.close()
  }
  if (trouble !== null) throw trouble
}

/** Reads the time of a file's first frame, and closes the file until that time, so that many files use little memory. */
async function peek(input: Input, listener: CaptureListener): Promise<ClosedFile> {
  const start = async (from: Input): Promise<FileFrames> => {
    const part = new FileFrames(from, listener)
    await part.fill()
    return part
  }
  const { path, signal } = input
  if (path === null) {
    const pipe = await start(input)
    return { time: pipe.time, open: async () => pipe }
  }
  const first = await start(openInput(path, signal))
  await first.close()
  return { time: first.time, open: () => start(input) }
}

function byTime({ time: a }: Pick<FileFrames, 'time'>, { time: b }: Pick<FileFrames, 'time'>): number {
  return a[0] === b[0] ? a[1] - b[1] : a[0] - b[0]
}
