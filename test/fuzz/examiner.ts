// Sends records through every output, and throws if one of them breaks a promise that holds for any input.
import assert from 'node:assert/strict'
import { CaptureReader } from '../../src/input/capture/capture-reader.ts'
import { jsonRecord } from '../../src/records/json-record.ts'
import type { LayerRecord } from '../../src/model/record.ts'
import { ROOT } from '../../src/model/field.ts'
import type { Tape } from '../../src/model/tape.ts'
import { Trouble } from '../../src/support/trouble.ts'
import { Dissector, type DissectorOptions } from '../../src/protocols/stack.ts'
import { ByteWriter } from '../../src/output/byte-writer.ts'
import { safeJson } from '../../src/output/escape.ts'
import { JsonPrinter } from '../../src/output/json/json-printer.ts'
import { createPalette } from '../../src/output/palette.ts'
import { print } from '../../src/output/printer.ts'
import { TextPrinter } from '../../src/output/text/text-printer.ts'
import { createRegistry, PROBLEM_KINDS } from '../../src/protocols/registry.ts'
import { ProblemTally } from '../../src/analysis/check/problem-tally.ts'
import { markdownReport } from '../../src/analysis/check/bug-report.ts'
import { junitReport, textReport } from '../../src/analysis/check/reports.ts'
import { reportText } from '../../src/analysis/stats/report-text.ts'
import { Statistics } from '../../src/analysis/stats/statistics.ts'
import { SECRETS } from './corpus.ts'

/** Any control but the line break that ends a line, and the marks that reorder text. */
const RAW_CONTROL = /[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069]/u
const SECRET = new RegExp(SECRETS.join('|'))
const CODES = new Set(PROBLEM_KINDS.map(({ code }) => code))
/** The most JSON that one record may give: so much, and so much more for each of its bytes. */
const JSON_BYTES = { fixed: 40_000, perByte: 400 }
/** A hex dump is slow, and much the same for every record. */
const DUMP_EVERY = 3
const LONGEST_DUMP = 4000

export const registry = createRegistry({})
const strictUtf8 = new TextDecoder('utf-8', { fatal: true })
const palette = createPalette(false)

let written: string[] = []
const out = new ByteWriter((bytes) => written.push(bytes.toString('latin1')))

/** What `write` prints, which must be fit for a terminal. */
function printed(write: (out: ByteWriter) => void): string {
  out.flush()
  written = []
  write(out)
  out.flush()
  const text = strictUtf8.decode(Buffer.from(written.join(''), 'latin1'))
  assertFitForTerminal(text)
  return text
}

export function assertFitForTerminal(text: string): void {
  assert.ok(!RAW_CONTROL.test(text), 'a raw control character is printed')
}

export function assertNoSecret(text: string, where: string): void {
  assert.ok(!SECRET.test(text), `a token or key is printed in ${where}`)
}

/** Trouble is a right answer to bad input. Returns it, or null. */
export function troubleOf(run: () => void): Trouble | null {
  try {
    run()
    return null
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    assertNoSecret(error.message, 'the message of a Trouble')
    return error
  }
}

export class Examiner {
  /** The records so far, as lines of NDJSON. */
  readonly lines: string[] = []
  private isLogged = false
  private readonly json = new JsonPrinter(out, { isArray: false, withHex: false })
  private readonly list = new TextPrinter(out, { palette, timeFormat: 'r', withTree: false, withHex: false })
  private readonly tree = new TextPrinter(out, { palette, timeFormat: 'ud', withTree: true, withHex: false })
  private readonly dump = new TextPrinter(out, { palette, timeFormat: 'd', withTree: true, withHex: true })
  private readonly statistics = new Statistics(() => true, PROBLEM_KINDS)
  private readonly problems = new ProblemTally()

  constructor(readonly options: DissectorOptions = {}) {}

  readonly record = (record: LayerRecord): void => {
    const { layer, name } = record.type
    const list = printed(() => print(this.list, record))
    const tree = printed(() => print(this.tree, record))
    const json = printed(() => print(this.json, record))
    if (this.lines.length % DUMP_EVERY === 0 && record.bytes.length <= LONGEST_DUMP)
      printed(() => print(this.dump, record))
    const plain = jsonRecord(record)
    assert.deepEqual(JSON.parse(json), plain, `the JSON of ${layer} differs from its plain record`)
    assert.ok(json.length < JSON_BYTES.fixed + JSON_BYTES.perByte * record.bytes.length, `${name} gives too much JSON`)
    assert.equal(list.split('\n').length, this.lines.length === 0 ? 3 : 2, `${name} is not one line of the list`)
    if (!this.options.reveal) assertNoSecret(list + tree + json, layer)
    for (const { code, severity, offset = 0 } of plain.problems) {
      assert.ok(CODES.has(code), `${code} is not declared`)
      assert.ok(list.includes(`[${severity}: `) && tree.includes(`${severity} ${code}: `), `the text lacks ${code}`)
      assert.ok(offset >= 0 && offset <= Math.max(record.length, record.bytes.length), `${code} lies outside ${layer}`)
    }
    const tape = record.fields()
    if (tape !== null) checkRows(record, tape, ROOT, '', false)
    assert.ok(record.bytesRead() <= record.bytes.length, `${name} is read past its end`)
    this.isLogged ||= record.side?.connection.isLogged ?? false
    this.lines.push(json)
    this.statistics.record(record)
    this.problems.record(record)
  }

  /** What stats and check make of the records so far. */
  conclude(): void {
    const [report, groups] = [this.statistics.report(this.lines.length), this.problems.sorted()]
    const result = {
      name: 'input',
      frames: this.lines.length,
      groups,
      endings: [],
      connections: [],
      ignored: 0,
      failing: [],
      unseen: null,
    }
    const texts = [
      reportText(palette, report, false),
      textReport(result, palette),
      junitReport(result),
      markdownReport(result, '1.0.0'),
    ]
    const json = safeJson([report, groups])
    assertFitForTerminal(texts.join(''))
    if (!this.options.reveal) assertNoSecret(texts.join('') + json, 'stats or check')
    JSON.stringify(report, (key, value) => {
      // A log does not tell the size on the wire, nor that of a packet whose body it lacks.
      const isUnknown = this.isLogged && Number.isNaN(value) && key.endsWith('bytes')
      assert.ok(typeof value !== 'number' || Number.isFinite(value) || isUnknown, `${key} of stats is no number`)
      return value
    })
  }

  /** Reads a capture file in chunks of the given sizes, over and over. */
  capture(file: Buffer, keys: string, sizes = [file.length]): Trouble | null {
    const dissector = new Dissector(this.record, this.options)
    const reader = new CaptureReader({
      frame: (frame) => dissector.frame(frame),
      secrets: (text) => dissector.secrets(text),
    })
    const trouble = troubleOf(() => {
      dissector.keys.addText(keys)
      for (let at = 0, index = 0; at < file.length; index++) {
        const chunk = Buffer.from(file.subarray(at, (at += sizes[index % sizes.length])))
        reader.push(chunk)
        // The chunk was only lent.
        chunk.fill(0xdd)
      }
      reader.end()
    })
    dissector.end()
    return trouble
  }
}

function checkRows(record: LayerRecord, tape: Tape, parent: number, above: string, isOpen: boolean): void {
  const { name } = record.type
  const isList = tape.fields[parent].kind === 'list'
  for (let row = parent + 1; row < tape.nexts[parent]; row = tape.nexts[row]) {
    const path = isList || isOpen ? above : `${above}${above && '.'}${tape.name(row)}`
    const [start, end] = [tape.starts[row], tape.ends[row]]
    if (start < 0 || start > end || end > record.bytes.length) assert.fail(`${name}.${path} lies outside its record`)
    const forms = registry.paths(name).get(path)
    if (forms === undefined && !registry.isOpen(name, path)) assert.fail(`${name}.${path} is not declared`)
    checkRows(record, tape, row, path, isOpen || forms === undefined)
  }
}
