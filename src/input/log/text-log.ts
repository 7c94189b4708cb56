import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js'
import { isObject } from '../../model/json.ts'
import { LIMITS } from '../../support/limits.ts'
import { parseJson } from '../../support/parse-json.ts'
import { Trouble } from '../../support/trouble.ts'
import type { CaptureListener, Format } from '../capture/format.ts'
import { EntryFeed } from './entry-feed.ts'
import { isChat, LoggerPrefix } from './line-prefix.ts'
import { LineSequence } from './line-sequence.ts'
import { isLogLine, timeOf, type Line } from './log-line.ts'
import { isSpyglassLine, SpyglassExport } from './spyglass-export.ts'

const OBJECT_START = /\{\s*["']/
/** A packet's keys in any notation: JSON, JSON inside a string, a printed object, or `key=value`. */
const PACKET_KEYS =
  /direction\W{1,9}(?:c2s|s2c)|\b(?:hex|body)\\*["']\W{2,9}(?:[\da-f]{2}){1,64}(?:[\da-f]{2}|\\*["'])/i
/** Matches the remains of a packet's line that was cut, or that another thread wrote into. */
const PIECE_OF_PACKET =
  /"(?:hex|body)"\s*:\s*"[\da-f]|"direction"\s*:\s*"[cs]|\{\s*["'](?:time|frame|log|connection|direction)["'][^{}]*$|\{"[a-z]{0,10}\s*$|[\da-f]{8}["']\}\s*$/i
const PYTHON_WORD = /'|(?<=: )(?:None|True|False)\b/g
const PYTHON_WORDS: Readonly<Record<string, string>> = { "'": '"', None: 'null', True: 'true', False: 'false' }
const DEEPEST_NESTING = 4

/** Reads NDJSON with one packet on each line, and skips any other text. */
export class TextLog implements Format {
  readonly needed = 1
  private readonly decoder: InstanceType<typeof TextDecoder>
  private readonly lines: LineSequence
  private readonly spyglass: SpyglassExport
  private readonly prefix = new LoggerPrefix()
  private unfinished = ''
  private lineNumber = 0
  /** `--json` has begun its array, which has a record on each line. */
  private isInArray = false

  /** `otherwise` describes the file in the error, if the file has no packet line. */
  constructor(
    start: Buffer,
    listener: CaptureListener,
    private readonly otherwise: string,
  ) {
    this.decoder = new TextDecoder(getBOMEncoding(start) ?? 'utf-8')
    this.lines = new LineSequence(new EntryFeed(listener), listener.game)
    this.spyglass = new SpyglassExport(this.lines)
  }

  read(bytes: Buffer): number {
    const lines = this.decoder.decode(bytes, { stream: true }).split('\n')
    lines[0] = this.unfinished + lines[0]
    this.unfinished = lines.pop() ?? ''
    for (const line of lines) this.line(line)
    if (this.unfinished.length > LIMITS.baselineLine) {
      throw new Trouble(`line ${this.lineNumber + 1} is longer than the limit of ${LIMITS.baselineLine} characters`)
    }
    return bytes.length
  }

  end(): void {
    this.line(this.unfinished)
    const { isLog, earlyDamage } = this.lines
    if (!isLog) throw new Trouble(earlyDamage ? `${this.otherwise} (${earlyDamage.join(' ')})` : this.otherwise)
    if (this.isInArray) this.lines.partial('the file ends before its array does')
    this.spyglass.end()
    this.lines.end()
  }

  private line(text: string): void {
    const place = `line ${++this.lineNumber}`
    if (this.lineNumber === 1 || this.isInArray)
      this.isInArray = text.trim() === '[' || (this.isInArray && text.trim() !== ']')
    // A CR alone ends a line too, and a console redraws its prompt with one.
    for (const part of text.split('\r')) this.readObject(part, place)
  }

  private readObject(text: string, place: string): void {
    const start = text.search(OBJECT_START)
    const prefix = start === -1 ? text : text.slice(0, start)
    const json = text.slice(prefix.length, text.lastIndexOf('}') + 1)
    const object = json === '' ? null : parsed(json)
    const lines = logLinesIn(object)
    if (lines.length === 0) {
      const at = Math.max(text.search(PACKET_KEYS), object === null ? text.search(PIECE_OF_PACKET) : -1)
      if (at === -1 || isChat(text.slice(0, at))) return
      const cause =
        object === null
          ? `is not whole JSON${/^ +"/.test(text) ? ': write one record to a line, as jq -c does' : ''}`
          : "has a packet's keys inside a string, or lacks one of them"
      return this.lines.damaged(place, cause)
    }
    if (prefix !== '' && isChat(prefix)) return
    for (const found of lines) {
      const line = isSpyglassLine(found) ? this.spyglass.translate(found) : found
      if (line === null) continue
      if (this.prefix.matches(prefix, line.connection)) this.lines.line(line, timeOf(line, json), place)
      else this.lines.damaged(place, 'may be chat: the text before its JSON is not that of the first packet line')
    }
  }
}

/** The value itself, or the lines that a logger has nested in it. Strings are not opened, since they may be chat. */
function logLinesIn(value: unknown, depth: number = 0): Line[] {
  if (isObject(value) && (isLogLine(value) || isSpyglassLine(value))) return [value]
  if (typeof value !== 'object' || value === null || depth === DEEPEST_NESTING) return []
  const nested = Object.values(value).flatMap((inner) => logLinesIn(inner, depth + 1))
  return 'time' in value ? nested.map((line) => ({ time: value.time, ...line })) : nested
}

/** Parses JSON, or a dictionary as Python prints it. */
function parsed(text: string): unknown {
  return parseJson(text[1] === "'" ? text.replace(PYTHON_WORD, (word) => PYTHON_WORDS[word]) : text)
}
