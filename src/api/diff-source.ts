import type { PacketSource } from '../analysis/diff/comparison.ts'
import type { Rules } from '../analysis/diff/rules/rules.ts'
import { Transcript } from '../analysis/diff/transcript.ts'
import type { Filter } from '../analysis/filter/filter.ts'
import { ByteSpool } from '../input/files/byte-spool.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { openInput, type Input } from '../input/files/input.ts'
import { RecordArchive } from '../records/archive/record-archive.ts'
import type { LayerRecord, RecordListener } from '../model/record.ts'
import { adviceFor } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'
import { incompleteReason, GAME_ONLY, run, type RunHooks } from './run.ts'

/** An input that is opened when it is needed. */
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
  /** Null for a stream. */
  private path: string | null = null
  private readonly spool = new ByteSpool()
  private readonly archive: RecordArchive
  /** The archive's index of each stored packet. */
  private readonly indexes = new Map<number, number>()

  constructor(
    private readonly input: LazyInput,
    rules: Rules,
    private readonly options: ReadingOptions,
    private readonly hooks: RunHooks,
  ) {
    this.transcript = new Transcript(rules)
    this.archive = new RecordArchive(this.spool, options.reveal ?? false)
  }

  /** Fills the transcript. A missing or damaged file is not thrown, but becomes the `gap`. */
  async read(filter: Filter | null): Promise<void> {
    const { transcript, options, hooks } = this
    const add: RecordListener = (record) => {
      if (record.type.layer !== 'game') return
      if (this.path === null) this.archive.add(record, undefined)
      transcript.add(record, filter?.matches(record) ?? true)
    }
    try {
      const input = this.input.open()
      this.path = input.path
      const outcome = await run(input, options, hooks, add, GAME_ONLY)
      this.gap = outcome.trouble?.message ?? incompleteReason(outcome)
      this.advice = adviceFor(outcome.problems)
      if (transcript.packets.length === 0) this.gap ??= `${this.input.name}: it holds no game packet`
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      this.gap = error.message
    }
  }

  async fetch(wanted: ReadonlySet<number>): Promise<void> {
    if (this.path === null || wanted.size === 0) return
    const { archive, indexes } = this
    let packet = -1
    const done = new AbortController()
    const store: RecordListener = (record) => {
      if (record.type.layer !== 'game' || !wanted.has(++packet)) return
      if (record.type.name !== this.transcript.packets[packet].name) return
      if (indexes.set(packet, archive.size).size === wanted.size) done.abort()
      archive.add(record, undefined)
    }
    await run(openInput(this.path, done.signal), this.options, this.hooks, store, GAME_ONLY)
    if (indexes.size < wanted.size) throw new Trouble(`${this.input.name}: it changed while it was being compared`)
  }

  record(packet: number): LayerRecord {
    return this.archive.get(this.indexes.get(packet) ?? packet)
  }

  close(): void {
    this.spool.close()
  }
}
