// Each line of a log as a frame that a stock Wireshark reads with its JSON dissector.
import type { Direction } from '../../model/json.ts'
import { LINK_EXPORTED_PDU } from '../../model/log-entry.ts'
import type { Origin } from '../../model/origin.ts'
import type { LayerRecord } from '../../model/record.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { count, cut } from '../../support/text.ts'
import { ByteCollector, type ByteWriter } from '../byte-writer.ts'
import { escapeControls, safeJson } from '../escape.ts'
import { ShortJson } from '../json/short-json.ts'
import { interfaceBlock, sectionBlock, writePacketBlock } from '../pcapng/blocks.ts'
import { createSummariser } from '../text/summary.ts'
import { jsonPduTags } from './exported-pdu.ts'
import { FrameNumbers } from './frame-numbers.ts'
import type { LogFormat, LogLine } from './log-writer.ts'

/** Wireshark takes a frame above 256 KiB for a corrupt file. The tree and the bytes share what is left of that. */
const FRAME_ROOM = 248 * 1024
const TREE_BYTES = 128 * 1024
const SHOWN_PROBLEMS = 16
const LONGEST_COMMENT = 1000
const CONTINUED = 'continued'

/** What a frame shows of its line. */
interface FrameDetails {
  /** A packet's name, `gap`, or a problem's code. */
  readonly title: string
  readonly direction: Direction | null | undefined
  readonly summary: string
  /** One comment for each problem. */
  readonly problems: readonly string[]
  /** More keys, as JSON that starts with a comma. */
  readonly tree: Buffer
}

type Remark = Pick<FrameDetails, 'direction'> & Partial<Record<'code' | 'gap' | 'problem', string>>

/** A part of a packet's bytes, and how many more frames hold the rest. */
interface Piece {
  readonly bytes: Buffer
  readonly more: number
}

export class PcapngFormat implements LogFormat<FrameDetails | string> {
  private readonly summaryOf = createSummariser()
  private readonly numbers = new FrameNumbers()
  private readonly trees = new ByteCollector()
  private readonly shortJson = new ShortJson(this.trees.out, TREE_BYTES)

  constructor(private readonly out: ByteWriter) {
    out.bytes(sectionBlock('bedshark'))
    out.bytes(interfaceBlock(LINK_EXPORTED_PDU))
  }

  extraOf(record: LayerRecord | null, title: string): FrameDetails | string {
    if (record === null) return title
    const summary = this.summaryOf(record)
    const fields = record.fields()
    this.numbers.add(record)
    const found = record.problems()
    const messages = found
      .slice(0, SHOWN_PROBLEMS)
      .map(({ message }) => this.numbers.cite(cut(message, LONGEST_COMMENT)))
    const problems = messages.map((text, at) => escapeControls(`${found[at].severity} ${found[at].code}: ${text}`))
    if (found.length > SHOWN_PROBLEMS) problems.push(`and ${count(found.length - SHOWN_PROBLEMS, 'more problem')}`)
    const tree = this.trees.collect((out) => {
      // A summary has its control characters escaped already.
      out.text(',"summary":')
      out.text(JSON.stringify(summary))
      if (messages.length > 0) out.text(`,"problems":${safeJson(messages)}`)
      out.text(',"fields":')
      if (fields === null) out.text('null')
      else this.shortJson.write(fields)
    })
    return { title: escapeControls(title), direction: record.side?.direction, summary, problems, tree }
  }

  write({ origin, keys: logged, bytes }: LogLine, details: FrameDetails | string): void {
    // The frame's own number is the one that bedshark and Wireshark both show.
    const keys = logged.replace(',"frame":', ',"original_frame":')
    if (typeof details === 'string') return this.writeRemark(origin, keys, details)
    if (bytes === null) return this.writeFrame(origin, details, keys)
    const { title, summary, tree } = details
    // A character takes up to three bytes, and a byte takes two hex digits.
    const first = Math.max(0, FRAME_ROOM - tree.length - 3 * (keys.length + title.length + summary.length)) >> 1
    if (bytes.length <= first) return this.writeFrame(origin, details, keys, { bytes, more: 0 })
    const size = FRAME_ROOM / 2
    let more = Math.ceil((bytes.length - first) / size)
    this.writeFrame(origin, details, keys, { bytes: bytes.subarray(0, first), more })
    const lead = keys.slice(0, keys.indexOf(',"time"')).replace('sequence', 'continues')
    const continued = { ...details, title: CONTINUED, summary: `more bytes of ${title}`, problems: [], tree: NO_BYTES }
    for (let at = first; more-- > 0; at += size) {
      this.writeFrame(origin, continued, lead, { bytes: bytes.subarray(at, at + size), more })
    }
  }

  /** Writes a gap, a problem, or another line that has no packet. */
  private writeRemark(origin: Origin, logged: string, title: string): void {
    const keys = this.numbers.cite(logged)
    const { direction, code, gap, problem = gap } = JSON.parse(`{${keys}}`) as Remark
    const problems = problem === undefined ? [] : [escapeControls(`${code}: ${cut(problem, LONGEST_COMMENT)}`)]
    this.writeFrame(origin, { title, direction, summary: '', problems, tree: NO_BYTES }, keys)
  }

  private writeFrame(origin: Origin, details: FrameDetails, keys: string, piece?: Piece): void {
    const { title, direction, summary, problems, tree } = details
    const { seconds, nanoseconds } = origin.stamp
    const microseconds = Math.max(0, (seconds ?? 0) * 1e6 + Math.floor(nanoseconds / 1000))
    const info = Buffer.from(title === CONTINUED ? summary : `${title}  ${summary}`.trim())
    const tags = jsonPduTags(origin, direction ?? undefined, title, info)
    const beforeHex = piece === undefined ? '' : piece.more > 0 ? `,"more":${piece.more},"hex":"` : ',"hex":"'
    const bytes = piece?.bytes ?? NO_BYTES
    const closing = piece === undefined ? '}' : '"}'
    const json =
      '{'.length + Buffer.byteLength(keys) + tree.length + beforeHex.length + 2 * bytes.length + closing.length
    const write = (out: ByteWriter): void => {
      tags.write(out)
      out.text('{')
      out.text(keys)
      out.bytes(tree)
      out.text(beforeHex)
      out.hex(bytes, 0, bytes.length)
      out.text(closing)
    }
    writePacketBlock(this.out, { microseconds, comments: [info, ...problems] }, { length: tags.length + json, write })
    this.numbers.written++
  }
}
