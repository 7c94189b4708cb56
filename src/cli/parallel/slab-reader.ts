import type { Precomputed } from '../../model/handover.ts'
import type { Stamp } from '../../model/origin.ts'
import type { Route } from '../../model/route.ts'
import type { Call, Slab, Tables } from './slab.ts'

/** Takes a slab's numbers and runs of bytes in the order in which they were written. */
export class SlabReader {
  /** The slab's bytes, in the form that is quickest to copy from. */
  readonly words: DataView
  /** Of the run that was taken last. */
  runStart = 0
  runEnd = 0
  private at = 0
  private readonly bytes: Buffer
  private readonly tables: Tables

  /** `routes` are those of the earlier slabs. This slab's are added to them. */
  constructor(
    private readonly slab: Slab,
    private readonly routes: Route[],
  ) {
    this.bytes = Buffer.from(slab.bytes.buffer)
    this.words = new DataView(slab.bytes.buffer)
    this.tables = JSON.parse(slab.tables)
    routes.splice(this.tables.keptRoutes, Infinity, ...this.tables.routes)
  }

  get isDone(): boolean {
    return this.at === this.slab.events.length
  }

  number(): number {
    return this.slab.events[this.at++]
  }

  route(): Route {
    return this.routes[this.number()]
  }

  call(): Call {
    return this.tables.calls[this.number()]
  }

  secrets(): string {
    return this.tables.secrets[this.number()]
  }

  stamp(): Stamp {
    const number = this.number()
    const length = this.number()
    const time = this.number()
    const seconds = Number.isNaN(time) ? null : time
    return { number, length, seconds, nanoseconds: this.number(), elapsed: this.number(), delta: this.number() }
  }

  passRun(): void {
    this.runStart = this.runEnd
    this.runEnd = this.number() | 0
  }

  /** Null for an empty one. */
  run(): Buffer | null {
    this.passRun()
    return this.runStart === this.runEnd ? null : this.bytes.subarray(this.runStart, this.runEnd)
  }

  precomputed(batch: Buffer): Precomputed {
    const decrypted = this.run()
    const inflated = this.run()
    const offset = this.number()
    const counter = this.number()
    return {
      decryption: decrypted && { offset, counter, result: decrypted },
      inflation: inflated && { data: (decrypted ?? batch.subarray(1)).subarray(1), result: inflated },
    }
  }

  frames(): number[] {
    const frames = new Array<number>(this.number())
    for (let index = 0; index < frames.length; index++) frames[index] = this.number()
    return frames
  }
}
