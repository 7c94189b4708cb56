import { CaptureReader } from '../capture/capture-reader.ts'
import { count } from '../../support/count.ts'
import type { Frame } from '../../model/origin.ts'
import type { PacketLayer } from '../../model/clear-packet.ts'
import type { RecordListener } from '../../model/record.ts'
import type { LoggedProblem } from '../../model/problem-log.ts'
import { showsBedrock } from '../../model/shows-bedrock.ts'
import { Trouble } from '../../support/trouble.ts'
import { Dissector, type DissectorOptions } from '../../protocols/stack.ts'
import { fileTrouble } from './file-trouble.ts'
import { isAbort, type Input } from './input.ts'
import { keysBeside, type KeyFile } from './key-files.ts'

export interface ReadingOptions extends DissectorOptions {
  /** With none, the file beside the capture is used. */
  readonly keyFiles?: readonly KeyFile[] | undefined
  /** Stop after this many frames. */
  readonly frameLimit?: number | undefined
}

/** Thrown through the capture reader to stop it at the frame limit. */
const ENOUGH = Symbol('enough frames')

export function keyFilesOf({ path }: Input, { keyFiles = [] }: ReadingOptions): readonly KeyFile[] {
  return keyFiles.length > 0 || path === null ? keyFiles : keysBeside(path)
}

/** What a reading has met, whatever its listener made of the records. */
export interface Findings {
  /** The first of each code, also from frames that gave no record. */
  readonly problems: readonly LoggedProblem[]
  /** There was more than plain UDP. */
  readonly hasTraffic: boolean
  readonly hasBedrock: boolean
}

/** One pass over one input. */
export interface Reading {
  readonly frames: number
  /** From 0 to 1, if the input has a size. */
  readonly progress: number | null
  readonly findings: Findings | null
  steps(): AsyncGenerator<void>
}

/** Reads a capture into a dissector. The constructor throws Trouble for bad options and key files. */
export class CaptureReading implements Reading {
  frames = 0
  private hasTraffic = false
  private hasBedrock = false
  private readonly dissector: Dissector
  private readonly keyFiles: readonly KeyFile[]
  private readonly frameLimit: number

  /** Given `game`, the clear game packets go there and not to the listener. */
  constructor(
    private readonly input: Input,
    options: ReadingOptions,
    listener: RecordListener,
    game?: PacketLayer,
  ) {
    const observe: RecordListener = (record) => {
      this.hasTraffic ||= record.type.layer !== 'udp'
      this.hasBedrock ||= showsBedrock(record)
      listener(record)
    }
    this.dissector = new Dissector(observe, options, game)
    this.frameLimit = options.frameLimit ?? Infinity
    this.keyFiles = keyFilesOf(input, options)
    // Beside live input, the keys may not have been logged yet.
    if (!input.isLive) for (const file of this.keyFiles) file.demandKeys(this.dissector.keys)
  }

  get findings(): Findings {
    return { problems: this.dissector.problems.all(), hasTraffic: this.hasTraffic, hasBedrock: this.hasBedrock }
  }

  get progress(): number | null {
    return this.input.progress()
  }

  /**
   * Reads the capture, and pauses after each chunk so that the caller can pass on what the listener got.
   * A broken file gives all that could be read, and then Trouble.
   */
  async *steps(): AsyncGenerator<void> {
    const { dissector, input } = this
    const reader = new CaptureReader({
      frame: (frame) => this.frame(frame),
      secrets: (text) => dissector.secrets(text),
    })
    try {
      for await (const chunk of this.chunks()) {
        if (input.isLive) for (const file of this.keyFiles) file.refresh(dissector.keys)
        reader.push(chunk)
        yield
      }
      reader.end()
    } catch (error) {
      // What still waits at the frame limit is not missing from the capture, so it is not reported.
      if (error === ENOUGH) return
      const trouble = fileTrouble(input.name, error)
      if (trouble instanceof Trouble || isAbort(error)) dissector.end()
      throw trouble
    }
    dissector.end()
    if (input.isLive) for (const file of this.keyFiles) file.demandKeys(dissector.keys)
  }

  /** The input knows nothing of frames, so its trouble is given a place here. */
  private async *chunks(): AsyncGenerator<Buffer> {
    try {
      yield* this.input.chunks
    } catch (error) {
      throw error instanceof Trouble ? new Trouble(`${error.message}, after ${count(this.frames, 'frame')}`) : error
    }
  }

  private frame(frame: Frame): void {
    if (frame.stamp.number <= this.frameLimit) {
      this.frames++
      this.dissector.frame(frame)
    }
    if (frame.stamp.number >= this.frameLimit) throw ENOUGH
  }
}
