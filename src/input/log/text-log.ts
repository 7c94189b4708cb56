import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { isObject } from '../../model/is-object.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { withoutStacks } from '../../support/without-stacks.ts'
import type { CaptureListener, Format } from '../capture/format.ts'
import { EntryFeed } from './entry-feed.ts'
import { LineSequence } from './line-sequence.ts'
import { timeOf } from './log-line.ts'

const OBJECT_START = /\{\s*"/
/** What is left of a packet's line after a cut, or after another thread wrote into it. */
const PIECE_OF_PACKET =
  /"(?:hex|body)"\s*:\s*"[\da-f]|"direction"\s*:\s*"[cs]|\{\s*"(?:time|frame|log|connection|direction)"[^{}]*$|\{"[a-z]{0,10}\s*$|[\da-f]{8}"\}\s*$/i

/** Reads NDJSON with a packet to a line, among any other text. */
export class TextLog implements Format {
  readonly needed = 1
  private readonly decoder: InstanceType<typeof TextDecoder>
  private readonly lines: LineSequence
  private unfinished = ''
  private lineNumber = 0

  /** `otherwise` says what the file is, should it have no packet line. */
  constructor(
    start: Buffer,
    listener: CaptureListener,
    private readonly otherwise: string,
  ) {
    this.decoder = new TextDecoder(getBOMEncoding(start) ?? 'utf-8')
    this.lines = new LineSequence(new EntryFeed(listener))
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
    if (!this.lines.isLog) throw new Trouble(this.otherwise)
    this.lines.end()
  }

  private line(text: string): void {
    const place = `line ${++this.lineNumber}`
    // A CR alone ends a line too, and a console redraws its prompt with one.
    for (const part of text.split('\r')) this.readObject(part, place)
  }

  private readObject(text: string, place: string): void {
    const start = text.search(OBJECT_START)
    const json = start === -1 ? '' : text.slice(start, text.lastIndexOf('}') + 1)
    const line = json === '' ? null : parsed(json)
    if (isObject(line)) this.lines.line(line, timeOf(line, json), place)
    else if (PIECE_OF_PACKET.test(text)) this.lines.damaged(place, 'is not whole JSON')
  }
}

function parsed(json: string): unknown {
  try {
    return withoutStacks(() => JSON.parse(json))
  } catch {
    return null
  }
}
