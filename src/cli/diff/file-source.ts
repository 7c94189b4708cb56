import { hash } from 'node:crypto'
import { BaselineReading, type BaselineOptions } from '../../input/baseline/reading.ts'
import { sniffBaseline } from '../../input/baseline/sniff.ts'
import { StoredRecords } from '../../input/baseline/stored-records.ts'
import { jsonRecord } from '../../model/json-record.ts'
import { withoutPasswords } from '../../model/masked-bytes.ts'
import type { LayerRecord, RecordListener } from '../../model/record.ts'
import { Trouble } from '../../support/trouble.ts'
import type { PacketSource } from '../../analysis/diff/comparison.ts'
import type { Rules } from '../../analysis/diff/rules/rules.ts'
import { Transcript } from '../../analysis/diff/transcript.ts'
import { CaptureReading, type ReadingOptions } from '../../input/files/capture-reading.ts'
import { openInput, type Input } from '../../input/files/input.ts'
import { Spool } from '../../input/files/spool.ts'
import type { Filter } from '../../analysis/filter/filter.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { refuseTerminal } from '../capture-operand.ts'
import { blindSpot, GAME_ONLY, run } from '../../api/run.ts'
import type { Terminal } from '../terminal.ts'

export interface SourceOptions {
  readonly rules: Rules
  readonly filter: Filter | null
  readonly capture: ReadingOptions
  readonly baseline: BaselineOptions
}

export type PacketListener = (record: LayerRecord, isSelected: boolean) => void

/** A capture or a baseline. A file is read again for the packets that differ; a pipe's packets are all spooled. */
export class FileSource implements PacketSource {
  readonly name: string
  readonly transcript: Transcript
  /** Why some of its packets may be missing from the transcript. */
  gap: string | null = null
  /** What the user can do about the problems that were met. */
  advice: readonly string[] = []
  private isBaseline = false
  private isSpooled = false
  private readonly spool = new Spool()
  /** What is spooled is masked already. To mask it again, away from the packets before it, would hide too much. */
  private readonly spooled: StoredRecords

  constructor(
    private readonly path: string,
    private readonly options: SourceOptions,
    hasFingerprints: boolean = true,
  ) {
    this.name = path === '-' ? 'standard input' : path
    this.spooled = new StoredRecords(options.baseline.registry, true)
    this.transcript = new Transcript(options.rules, hasFingerprints)
  }

  /** Fills the transcript. `onPacket` also gets each game packet, and what the filter said of it. */
  async read(terminal: Terminal, onPacket?: PacketListener): Promise<void> {
    const add: RecordListener = (record) => {
      if (record.type.layer !== 'game') return
      if (this.isSpooled) this.store(this.transcript.packets.length, record)
      const isSelected = this.options.filter?.matches(record) ?? true
      onPacket?.(record, isSelected)
      this.transcript.add(record, isSelected)
    }
    try {
      refuseTerminal(this.path, terminal)
      const opened = openInput(this.path, undefined, terminal.host.stdin)
      const { input, isBaseline, close } = await sniffBaseline(opened)
      this.isBaseline = isBaseline
      this.isSpooled = input.path === null
      await (isBaseline ? this.readBaseline(input, add) : this.readCapture(input, terminal, add)).finally(close)
      if (this.transcript.packets.length === 0) this.gap ??= `${this.name}: it holds no game packet`
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      this.gap = error.message
    }
  }

  async fetch(packets: readonly number[]): Promise<void> {
    if (this.isSpooled || packets.length === 0) return
    const wanted = new Int32Array(packets).sort()
    let found = 0
    let packet = 0
    const offer = (record: LayerRecord): void => {
      if (record.type.layer !== 'game' || packet++ !== wanted[found]) return
      if (record.type.name === this.transcript.packets[wanted[found]].name) this.store(wanted[found++], record)
    }
    const input = openInput(this.path)
    const reading = this.isBaseline
      ? new BaselineReading(input, this.options.baseline, offer)
      : new CaptureReading(input, this.options.capture, offer)
    const steps = reading.steps()
    try {
      while (found < wanted.length && !(await steps.next()).done);
    } catch (error) {
      // The first pass met the same trouble, after the same packets.
      if (!(error instanceof Trouble) || found < wanted.length) throw error
    }
    await steps.return(undefined)
    if (found < wanted.length) throw new Trouble(`${this.name}: it changed while it was being compared`)
  }

  record(packet: number): LayerRecord {
    return this.spooled.record(JSON.parse(this.spool.get(packet)))
  }

  private store(packet: number, record: LayerRecord): void {
    const { stored } = record
    const more =
      stored === undefined
        ? { wholeSha256: hash('sha256', withoutPasswords(record)) }
        : { unknownPaths: stored.unknownPaths }
    this.spool.put(packet, JSON.stringify({ ...jsonRecord(record), ...more }))
  }

  private async readCapture(input: Input, terminal: Terminal, add: RecordListener): Promise<void> {
    const outcome = await run(input, this.options.capture, terminal.runHooks, add, GAME_ONLY)
    this.gap = outcome.trouble?.message ?? blindSpot(outcome)
    this.advice = adviceFor(outcome.problems)
  }

  private async readBaseline(input: Input, add: RecordListener): Promise<void> {
    const reading = new BaselineReading(input, this.options.baseline, add)
    for (const steps = reading.steps(); !(await steps.next()).done;);
    this.gap = reading.blindSpot()
  }
}
