import { TextDecoder } from 'node:util'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { LIMITS } from '../../support/limits.ts'
import type { ProblemKind } from '../../model/problem.ts'
import { Fault } from '../../model/fault.ts'
import type { JsonRecord } from '../../model/json.ts'
import type { LayerRecord, RecordListener, StoredJson } from '../../model/record.ts'
import type { Registry } from '../../model/registry.ts'
import { cut } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { fileTrouble } from '../files/file-trouble.ts'
import type { Input } from '../files/input.ts'
import { upgradeFields } from './format-1.ts'
import { parseRecord } from './record.ts'
import { StoredRecords } from './stored-records.ts'

const LONGEST_REASON = 300

export interface BaselineOptions {
  readonly problemKinds: readonly ProblemKind[]
  readonly registry: Registry
  readonly reveal: boolean
}

/** One pass over the game packets in bedshark's own NDJSON, or in its JSON array, which also has a record to a line. */
export class BaselineReading {
  private lineNumber = 0
  private array: 'none' | 'open' | 'closed' = 'none'
  private firstBlindProblem: string | null = null
  private tellsOfGaps = false
  /** The frames of the server's handshakes after which a connection has said nothing more. */
  private readonly lastHandshakes = new Map<number | null, number>()
  private readonly protocols = new Map<number | null, number>()
  private readonly blindCodes: ReadonlySet<string>
  private readonly records: StoredRecords

  constructor(
    private readonly input: Input,
    options: BaselineOptions,
    private readonly listener: RecordListener,
  ) {
    this.records = new StoredRecords(options.registry, options.reveal)
    this.blindCodes = new Set(options.problemKinds.flatMap(({ code, blinds }) => (blinds ? code : [])))
  }

  /** The first reason why the baseline may lack game packets, or null. */
  blindSpot(): string | null {
    if (this.firstBlindProblem !== null) return `${this.input.name}: ${this.firstBlindProblem}`
    // Format 2 says when batches stayed undecrypted. Format 1 does so only in its batch records.
    const [frame] = this.tellsOfGaps ? [] : this.lastHandshakes.values()
    if (frame === undefined) return null
    return `${this.input.name}: frame ${frame}: a connection ends where encryption starts; write the baseline again with --keys`
  }

  /** Pauses after each chunk. A broken file gives all that could be read, and then Trouble. */
  async *steps(): AsyncGenerator<void> {
    let decoder: TextDecoder | undefined
    let unfinished = ''
    try {
      for await (const chunk of this.input.chunks) {
        decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8')
        const lines = decoder.decode(chunk, { stream: true }).split('\n')
        lines[0] = unfinished + lines[0]
        unfinished = lines.pop() ?? ''
        for (const line of lines) this.line(line)
        if (unfinished.length > LIMITS.baselineLine) {
          throw new Trouble(`line ${this.lineNumber + 1} is longer than the limit of ${LIMITS.baselineLine} characters`)
        }
        yield
      }
      if (unfinished !== '') this.line(unfinished)
      if (this.array === 'open') throw new Trouble(`the file ends at line ${this.lineNumber}, before its array does`)
    } catch (error) {
      throw fileTrouble(this.input.name, error)
    }
  }

  private line(whole: string): void {
    this.lineNumber++
    const line = whole.trim()
    if (line === '' || line === '[]') return
    if (line === '[' && this.array === 'none') this.array = 'open'
    else if (line === ']' && this.array === 'open') this.array = 'closed'
    else {
      const record = this.parse(this.array === 'open' && line.endsWith(',') ? line.slice(0, -1) : line)
      if (record !== null) this.listener(record)
    }
  }

  private parse(line: string): LayerRecord | null {
    try {
      const json = parseRecord(line)
      this.lookForGaps(json)
      return json.layer === 'game' ? this.records.record(this.upgraded(json)) : null
    } catch (error) {
      throw error instanceof Trouble || error instanceof Fault
        ? new Trouble(`line ${this.lineNumber} ${error.message}`)
        : error
    }
  }

  private upgraded(json: JsonRecord): StoredJson {
    const { name, connection } = json
    if (json.format > 1 || json.fields === null) return { ...json, unknownPaths: undefined }
    const stated =
      name === 'login'
        ? json.fields.protocol_version
        : name === 'request_network_settings' && json.fields.client_protocol
    if (typeof stated === 'number') this.protocols.set(connection, stated)
    const { fields, leftOut } = upgradeFields(name, json.fields, this.protocols.get(connection) ?? null)
    return { ...json, fields, unknownPaths: fields === json.fields ? undefined : leftOut }
  }

  private lookForGaps(record: JsonRecord): void {
    const { frame, layer, name, connection } = record
    for (const { code, message } of record.problems) {
      if (this.blindCodes.has(code)) this.firstBlindProblem ??= `frame ${frame}: ${message} (${code})`
    }
    if (record.incomplete !== undefined)
      this.firstBlindProblem ??= `it is no whole baseline: ${cut(record.incomplete, LONGEST_REASON)}`
    this.tellsOfGaps ||= layer === 'batch' || record.format > 1
    if (layer !== 'game') return
    if (name === 'server_to_client_handshake') this.lastHandshakes.set(connection, frame)
    else if (record.direction === 's2c' || name === 'client_to_server_handshake') this.lastHandshakes.delete(connection)
  }
}
