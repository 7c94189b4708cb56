import type { PacketSource } from '../analysis/diff/comparison.ts'
import type { Rules } from '../analysis/diff/rules/rules.ts'
import type { DiffRules } from '../analysis/diff/rules/options.ts'
import { Transcript, type FilterMatch } from '../analysis/diff/transcript.ts'
import { ByteSpool } from '../input/files/byte-spool.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { openInput, type Input } from '../input/files/input.ts'
import { RecordArchive } from '../records/archive/record-archive.ts'
import type { LayerRecord, RecordListener } from '../model/record.ts'
import { adviceFor } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'
import { filterFrom } from './filter.ts'
import type { Sharing } from './parallel/threaded-reading.ts'
import { incompleteReason, GAME_ONLY, run, type RunHooks } from './run.ts'

/** An input that is opened when it is needed. */
export interface LazyInput {
  readonly name: string
  open(): Input
}

/** The packet by which the client says that its join is over. */
const SPAWN = 'set_local_player_as_initialized'
/**
 * The first packets of each name are archived as they are read, up to this count and size. A report shows the first
 * differences of each name, so most comparisons then need no second pass.
 */
const SAMPLE = { packets: 300, bytes: 2 * 1024 * 1024 }

/** A larger file is read without the second thread. That thread's memory would take the comparison past 300 MB. */
const LARGEST_THREADED_FILE = 64 * 1024 * 1024

/** Compiles `filter` and `until`. `caveats` are what the user should know about them. */
export function selectorOf(
  rules: DiffRules,
  options: ReadingOptions,
): { select(record: LayerRecord): FilterMatch; caveats: string[] } {
  const filter = filterFrom(rules.filter, options)
  const until = filterFrom(rules.until?.trim().toLowerCase() === 'spawn' ? SPAWN : rules.until, options)
  return {
    select: (record) => ({ isSelected: filter?.matches(record) ?? true, isLast: until?.matches(record) ?? false }),
    caveats: [...(filter?.caveats ?? []), ...(until?.caveats ?? [])],
  }
}

/** One side of a comparison. A file is read again for the packets that its sample lacks. All packets of a stream are archived. */
export class DiffSource implements PacketSource {
  readonly transcript: Transcript
  /** Why some of its packets may be missing from the transcript. */
  gap: string | null = null
  /** What the user can do about the problems that were found. */
  advice: readonly string[] = []
  frames = 0
  private sharing: Sharing | null = GAME_ONLY
  /** Null for a stream. */
  private path: string | null = null
  private readonly options: ReadingOptions
  private readonly spool = new ByteSpool()
  private readonly archive: RecordArchive
  /** The archive's index of each stored packet. */
  private readonly indexes = new Map<number, number>()

  constructor(
    private readonly input: LazyInput,
    rules: Rules,
    options: ReadingOptions,
    private readonly hooks: RunHooks,
    isForLearning: boolean = false,
  ) {
    // Only a filter can ask for the problems that the session rules find.
    this.options = { ...options, skipsRules: !rules.given.filter && !rules.given.until }
    this.transcript = new Transcript(rules, isForLearning)
    this.archive = new RecordArchive(this.spool, options.reveal ?? false)
  }

  /** Fills the transcript. A missing or damaged file throws nothing, but sets `gap`. */
  async read(select: (record: LayerRecord) => FilterMatch): Promise<void> {
    const { transcript, options, hooks } = this
    const samples = new Map<string, { packets: number; bytes: number }>()
    const add: RecordListener = (record) => {
      if (record.type.layer !== 'game') return
      const packet = transcript.size
      transcript.add(record, select(record))
      if (this.path === null) return this.archive.add(record, undefined)
      const { name, method } = transcript.ruleOf(packet)
      const sample = samples.get(name) ?? { packets: 0, bytes: 0 }
      if (sample.packets++ === 0) samples.set(name, sample)
      sample.bytes += record.bytes.length
      const isInSample = sample.packets <= SAMPLE.packets && sample.bytes <= SAMPLE.bytes
      if (isInSample && method !== 'none' && method !== 'shape') this.store(record, packet)
    }
    try {
      const input = this.input.open()
      this.path = input.path
      if (input.size > LARGEST_THREADED_FILE) this.sharing = null
      const outcome = await run(input, options, hooks, add, this.sharing)
      this.gap = outcome.trouble?.message ?? incompleteReason(outcome)
      this.frames = outcome.frames
      this.advice = adviceFor(outcome.problems)
      if (transcript.size === 0) this.gap ??= `${this.input.name}: it holds no game packet`
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      this.gap = error.message
    }
  }

  async fetch(packets: Iterable<number>): Promise<void> {
    const wanted = new Set([...packets].filter((packet) => !this.indexes.has(packet)))
    if (this.path === null || wanted.size === 0) return
    let packet = -1
    const done = new AbortController()
    const store: RecordListener = (record) => {
      if (record.type.layer !== 'game' || !wanted.has(++packet)) return
      if (record.type.name !== this.transcript.ruleOf(packet).name) return
      this.store(record, packet)
      if (wanted.delete(packet) && wanted.size === 0) done.abort()
    }
    await run(openInput(this.path, done.signal), this.options, this.hooks, store, this.sharing)
    if (wanted.size > 0) throw new Trouble(`${this.input.name}: it changed while it was being compared`)
  }

  record(packet: number): LayerRecord {
    return this.archive.get(this.indexes.get(packet) ?? packet)
  }

  close(): void {
    this.spool.close()
  }

  private store(record: LayerRecord, packet: number): void {
    const ofOriginal = this.indexes.get(this.transcript.repeats.originalOf(packet) ?? packet)
    this.indexes.set(packet, ofOriginal ?? this.archive.size)
    if (ofOriginal === undefined) this.archive.add(record, undefined)
  }
}
