import type { PacketSource } from '../analysis/diff/comparison.ts'
import type { Rules } from '../analysis/diff/rules/rules.ts'
import { Transcript } from '../analysis/diff/transcript.ts'
import type { Filter } from '../analysis/filter/filter.ts'
import { ByteSpool } from '../input/files/byte-spool.ts'
import { CaptureReading, type ReadingOptions } from '../input/files/capture-reading.ts'
import type { Input } from '../input/files/input.ts'
import { RecordArchive } from '../model/archive/record-archive.ts'
import type { LayerRecord, RecordListener } from '../model/record.ts'
import { adviceFor } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'
import { blindSpot, GAME_ONLY, run, type RunHooks } from './run.ts'

/** An input that is opened when it is needed. Only a regular file is opened twice. */
export interface LazyInput {
  readonly name: string
  open(): Input
}

/** One side of a comparison. A file is read again for the packets that differ. All packets of a stream are archived. */
export class DiffSource implements PacketSource {
  readonly transcript: Transcript
  /** Why some of its packets may be missing from the transcript. */
  gap: string | null = null
  /** What the user can do about the problems that were found. */
  advice: readonly string[] = []
  private isStream = false
  private readonly spool = new ByteSpool()
  private readonly archive: RecordArchive
  /** The archive's index of each stored packet. */
  private readonly indexes = new Map<number, number>()

  constructor(
    private readonly input: LazyInput,
    rules: Rules,
    private readonly options: ReadingOptions,
  ) {
    this.transcript = new Transcript(rules)
    this.archive = new RecordArchive(this.spool, options.reveal ?? false)
  }

  /** Fills the transcript. A missing or damaged file is not thrown, but becomes the `gap`. */
  async read(filter: Filter | null, hooks: RunHooks): Promise<void> {
    const { transcript, options } = this
    const add: RecordListener = (record) => {
      if (record.type.layer !== 'game') return
      if (this.isStream) this.archive.add(record, undefined)
      transcript.add(record, filter?.matches(record) ?? true)
    }
    try {
      const input = this.input.open()
      this.isStream = input.path === null
      const outcome = await run(input, options, hooks, add, GAME_ONLY)
      this.gap = outcome.trouble?.message ?? blindSpot(outcome)
      this.advice = adviceFor(outcome.problems)
      if (transcript.packets.length === 0) this.gap ??= `${this.input.name}: it holds no game packet`
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      this.gap = error.message
    }
  }

  async fetch(wanted: ReadonlySet<number>): Promise<void> {
    if (this.isStream || wanted.size === 0) return
    const { archive, indexes } = this
    let packet = -1
    const steps = new CaptureReading(this.input.open(), this.options, (record) => {
      if (record.type.layer !== 'game' || !wanted.has(++packet)) return
      if (record.type.name !== this.transcript.packets[packet].name) return
      indexes.set(packet, archive.size)
      archive.add(record, undefined)
    }).steps()
    try {
      while (indexes.size < wanted.size && !(await steps.next()).done);
    } catch (error) {
      // The first pass met the same trouble after the same packets, and has reported it.
      if (!(error instanceof Trouble) || indexes.size < wanted.size) throw error
    }
    await steps.return(undefined)
    if (indexes.size < wanted.size) throw new Trouble(`${this.input.name}: it changed while it was being compared`)
  }

  record(packet: number): LayerRecord {
    return this.archive.get(this.indexes.get(packet) ?? packet)
  }

  close(): void {
    this.spool.close()
  }
}
