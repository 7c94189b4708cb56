import { LINK_EXPORTED_PDU } from '../../model/log-entry.ts'
import type { Frame } from '../../model/origin.ts'
import { LOG_PROBLEMS } from '../../protocols/log/problems.ts'
import { parseJson } from '../../support/parse-json.ts'
import type { CaptureListener, Format } from '../capture/format.ts'
import { EntryFeed, type Time } from './entry-feed.ts'
import { LineSequence } from './line-sequence.ts'
import { textOf, timeOf, type Line } from './log-line.ts'

const OWN_START = Buffer.from('{"log":')

/** A packet whose bytes continue in the next frames. */
interface SplitPacket {
  readonly line: Line
  readonly time: Time
  readonly place: string
  hex: string
  more: number
}

/** Opens a capture, and turns each frame that `-w` wrote into an entry of a packet log. Other frames pass unchanged. */
export function withExportedFrames(
  open: (listener: CaptureListener) => Format | null,
  listener: CaptureListener,
): Format | null {
  const frames = new ExportedFrames(listener)
  const format = open({ frame: (frame) => frames.add(frame), secrets: (text) => listener.secrets(text) })
  return (
    format && {
      read: (bytes, offset) => format.read(bytes, offset),
      get needed() {
        return format.needed
      },
      end(left, offset) {
        frames.end()
        format.end(left, offset)
      },
    }
  )
}

class ExportedFrames {
  private readonly feed: EntryFeed
  private readonly lines: LineSequence
  private unfinished: SplitPacket | null = null

  constructor(private readonly listener: CaptureListener) {
    this.feed = new EntryFeed(listener)
    this.lines = new LineSequence(this.feed)
  }

  add(frame: Frame): void {
    const json = frame.linkType === LINK_EXPORTED_PDU ? unitOf(frame.bytes) : null
    if (json === null || !json.subarray(0, OWN_START.length).equals(OWN_START)) return this.listener.frame(frame)
    const place = `frame ${frame.stamp.number} of the file`
    const text = json.toString()
    const line = parseJson<Line>(text)
    if (line === null) {
      this.abandon()
      this.feed.fileFrame = frame.stamp.number
      return this.lines.damaged(place, 'is not whole JSON')
    }
    const [hex, more] = [textOf(line.hex), Number(textOf(line.more ?? 0))]
    const { unfinished } = this
    if (line.continues === undefined) {
      this.abandon()
      // A packet has the number that Wireshark gives its first frame.
      this.feed.fileFrame = frame.stamp.number
      const time = timeOf(line, text)
      if (more > 0) this.unfinished = { line, time, place, hex, more }
      else this.lines.line(line, time, place)
    } else if (unfinished !== null && line.continues === unfinished.line.sequence && more === --unfinished.more) {
      unfinished.hex += hex
      if (more > 0) return
      this.unfinished = null
      this.lines.line({ ...unfinished.line, hex: unfinished.hex }, unfinished.time, unfinished.place)
    } else {
      this.abandon()
    }
  }

  end(): void {
    this.abandon()
    this.lines.end()
  }

  private abandon(): void {
    const { unfinished } = this
    this.unfinished = null
    if (unfinished === null) return
    this.lines.line(
      {
        ...unfinished.line,
        gap: `${unfinished.place} lacks a frame that continues it`,
        code: LOG_PROBLEMS.damaged.code,
      },
      unfinished.time,
      unfinished.place,
    )
  }
}

/** Returns the bytes after the tags. A tag is a u16 type, a u16 length and a value, and the last tag has type 0. */
function unitOf(bytes: Buffer): Buffer | null {
  for (let at = 0; at + 4 <= bytes.length; at += 4 + bytes.readUInt16BE(at + 2)) {
    if (bytes.readUInt16BE(at) === 0) return bytes.subarray(at + 4 + bytes.readUInt16BE(at + 2))
  }
  return null
}
