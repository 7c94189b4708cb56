import type { CaptureListener } from '../capture/format.ts'
import { mergeFrames } from './merged-frames.ts'
import { CaptureReader } from '../capture/capture-reader.ts'
import { count } from '../../support/text.ts'
import { isRemark } from '../../model/log-entry.ts'
import type { Frame } from '../../model/origin.ts'
import type { GameLayer } from '../../model/clear-packet.ts'
import type { LayerRecord, RecordListener } from '../../model/record.ts'
import type { LoggedProblem } from '../../model/problem.ts'
import { showsBedrock } from '../../model/bedrock.ts'
import { Trouble } from '../../support/trouble.ts'
import { Dissector, type DissectorOptions } from '../../protocols/stack.ts'
import { fileTrouble } from './file-trouble.ts'
import { isAbort, type Input } from './input.ts'
import { keysBeside, type KeyFile } from './key-files.ts'

export interface Anonymization {
  /** The fields that stay, such as `disconnect.message`. */
  readonly keptFields: readonly string[]
  /** The user's filters. They are given each record before it is rewritten, since the user knows only the real names. */
  filters?: ((original: LayerRecord) => void)[]
}

export interface ReadingOptions extends DissectorOptions {
  /** The key logs to decrypt with. If there are none, the one beside the capture is used. */
  readonly keyFiles?: readonly KeyFile[] | undefined
  /** Makes `run` choose an AnonymizedReading. CaptureReading itself ignores it. */
  readonly anonymize?: Anonymization | undefined
  /** Stop after this many frames. */
  readonly frameLimit?: number | undefined
}

/** Thrown through the capture reader to stop it at the frame limit. */
const FRAME_LIMIT_REACHED = Symbol('frame limit reached')

/** How often live input looks for new keys while no traffic comes. */
const KEY_POLL_MS = 200

export function keyFilesOf(input: Input, { keyFiles = [] }: ReadingOptions): readonly KeyFile[] {
  return keyFiles.length > 0 ? keyFiles : keysBeside((input.parts ?? [input]).flatMap(({ path }) => path ?? []))
}

/** What a reading found in the whole input, before any filter. */
export interface Findings {
  /** The first problem of each code, including those of frames that gave no record. */
  readonly problems: readonly LoggedProblem[]
  /** Some traffic was more than plain UDP. */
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
    protected readonly input: Input,
    protected readonly options: ReadingOptions,
    listener: RecordListener,
    game?: GameLayer,
  ) {
    const observe: RecordListener = (record) => {
      this.hasTraffic ||= record.type.layer !== 'udp'
      this.hasBedrock ||= showsBedrock(record)
      listener(record)
    }
    this.dissector = new Dissector(observe, options, game)
    this.frameLimit = options.frameLimit ?? Infinity
    this.keyFiles = keyFilesOf(input, options)
    // With live input, the key file may not have been written yet.
    this.dissector.keys.mayGrow = input.isLive && this.keyFiles.length > 0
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
    const listener: CaptureListener = {
      frame: (frame) => this.frame(frame),
      secrets: (text) => dissector.secrets(text),
      game: this.options,
    }
    const steps = input.parts === undefined ? this.read(listener) : mergeFrames(input.parts, listener)
    try {
      yield* dissector.keys.mayGrow ? this.watchingKeys(steps) : steps
    } catch (error) {
      // Data that is missing at the frame limit may come later in the capture, so it is not reported.
      if (error === FRAME_LIMIT_REACHED) return dissector.retry(true)
      const trouble = input.parts === undefined ? fileTrouble(input.name, error) : error
      if (trouble instanceof Trouble || isAbort(error)) dissector.end()
      throw trouble
    }
    dissector.end()
    if (input.isLive) for (const file of this.keyFiles) file.demandKeys(dissector.keys)
  }

  private async *read(listener: CaptureListener): AsyncGenerator<void> {
    const reader = new CaptureReader(listener)
    for await (const chunk of this.chunks()) {
      if (this.input.isLive) this.refreshKeys()
      reader.push(chunk)
      yield
    }
    reader.end()
  }

  /** Also pauses while the input is silent, so that a late key at once decrypts the packets that wait for it. */
  private async *watchingKeys(steps: AsyncGenerator<void>): AsyncGenerator<void> {
    let next = steps.next()
    try {
      for (;;) {
        let timer: NodeJS.Timeout | undefined
        const silence = new Promise<null>((resolve) => (timer = setTimeout(resolve, KEY_POLL_MS, null)))
        const step = await Promise.race([next, silence]).finally(() => clearTimeout(timer))
        this.refreshKeys()
        if (step?.done) return
        yield
        if (step !== null) next = steps.next()
      }
    } finally {
      // A pending read must not block the caller, and its failure must not be an unhandled rejection.
      void Promise.allSettled([next, steps.return(undefined)])
    }
  }

  private refreshKeys(): void {
    for (const file of this.keyFiles) file.refresh(this.dissector.keys)
    this.dissector.retry(false)
  }

  /** The input's chunks. If reading fails, the message also says how many frames came before. */
  private async *chunks(): AsyncGenerator<Buffer> {
    try {
      yield* this.input.chunks
    } catch (error) {
      throw error instanceof Trouble ? new Trouble(`${error.message}, after ${count(this.frames, 'frame')}`) : error
    }
  }

  private frame(frame: Frame): void {
    if (frame.entry !== undefined) this.hasTraffic = this.hasBedrock = true
    const isLine = Number.isNaN(frame.linkType)
    if (isLine && isRemark(frame.entry)) return this.dissector.frame(frame)
    // JSON records keep their original frame numbers, and several records may share one.
    const number = isLine ? this.frames + 1 : frame.stamp.number
    if (number <= this.frameLimit) {
      this.frames = frame.entry === undefined ? this.frames + 1 : number
      this.dissector.frame(frame)
    }
    if (number >= this.frameLimit) throw FRAME_LIMIT_REACHED
  }
}
