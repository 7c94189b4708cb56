// Each line of a log as a frame that a stock Wireshark reads: an "exported PDU" for its JSON dissector.
import { isIPv4 } from 'node:net'
import ipaddr from 'ipaddr.js'
import type { Endpoint } from '../../model/address.ts'
import { LINK_EXPORTED_PDU } from '../../model/log-entry.ts'
import type { Origin } from '../../model/origin.ts'
import { NO_BYTES, padded } from '../../support/bytes.ts'
import { memoised } from '../../support/memoised.ts'
import { count, cut } from '../../support/text.ts'
import type { ByteWriter } from '../byte-writer.ts'
import { escapeControls, safeJson } from '../escape.ts'
import { interfaceBlock, packetBlock, sectionBlock } from '../pcapng/blocks.ts'
import { createSummariser } from '../text/summary.ts'
import { FrameNumbers } from './frame-numbers.ts'
import type { LogFormat, LogLine } from './log-writer.ts'
import { shortJson } from './short-json.ts'

const TAG = { end: 0, dissector: 12, ipv4: 20, ipv6: 22, portType: 24, ports: 25, protocolColumn: 33, infoColumn: 36 }
const UDP_PORTS = 3
/** Wireshark takes a frame above 256 KiB for a corrupt file. The tree and the bytes share what is left of that. */
const FRAME_ROOM = 248 * 1024
const TREE_BYTES = 128 * 1024
const SHOWN_PROBLEMS = 16
const LONGEST_COMMENT = 1000
const CONTINUED = 'continued'
const CACHED_ENDPOINTS = 1024

/** What a frame shows of its line. */
interface FrameDetails {
  /** A packet's name, `gap`, or a problem's code. */
  readonly title: string
  readonly direction: string | null | undefined
  readonly summary: string
  /** One comment for each problem. */
  readonly problems: readonly string[]
  /** More keys, as JSON that starts with a comma. */
  readonly tree: string
}

export function pcapngFormat(out: ByteWriter): LogFormat<FrameDetails | string> {
  const summaryOf = createSummariser()
  const numbers = new FrameNumbers()
  out.bytes(sectionBlock('bedshark'))
  out.bytes(interfaceBlock(LINK_EXPORTED_PDU))

  function writeFrame(origin: Origin, { title, direction, summary, problems }: FrameDetails, json: string): void {
    const { seconds, nanoseconds } = origin.stamp
    const info = title === CONTINUED ? summary : `${title}  ${summary}`.trim()
    // Wireshark 4.0 ignores the tag for the Info column, so the direction goes in the Protocol column.
    const bytes = frameOf(origin, direction ? `${direction} ${title}` : title, info, json)
    const microseconds = Math.max(0, (seconds ?? 0) * 1e6 + Math.floor(nanoseconds / 1000))
    out.bytes(packetBlock({ microseconds, bytes, comments: [info, ...problems] }))
    numbers.written++
  }

  /** Writes a gap, a problem, or another line that has no packet. */
  function writeRemark({ origin, keys }: LogLine, title: string): void {
    const json = `{${numbers.cite(keys)}}`
    const { direction, code, gap, problem = gap } = JSON.parse(json) as Record<string, string | undefined>
    const problems = problem === undefined ? [] : [escapeControls(`${code}: ${cut(problem, LONGEST_COMMENT)}`)]
    writeFrame(origin, { title, direction, summary: '', problems, tree: '' }, json)
  }

  return {
    extraOf(record, title) {
      if (record === null) return title
      const summary = summaryOf(record)
      const fields = record.fields()
      numbers.add(record)
      const cited = record.problems().map((problem) => ({
        ...problem,
        message: numbers.cite(cut(problem.message, LONGEST_COMMENT)),
      }))
      const shown = cited.slice(0, SHOWN_PROBLEMS)
      const problems = shown.map(({ severity, code, message }) => escapeControls(`${severity} ${code}: ${message}`))
      if (cited.length > shown.length) problems.push(`and ${count(cited.length - shown.length, 'more problem')}`)
      const messages = shown.length > 0 ? shown.map(({ message }) => message) : undefined
      const keys = safeJson({ summary, problems: messages }).slice(1, -1)
      const tree = `,${keys},"fields":${fields === null ? null : shortJson(fields, TREE_BYTES)}`
      return { title: escapeControls(title), direction: record.side?.direction, summary, problems, tree }
    },

    write(logged, details) {
      // The frame's own number is the one that bedshark and Wireshark both show.
      const line = { ...logged, keys: logged.keys.replace(',"frame":', ',"original_frame":') }
      if (typeof details === 'string') return writeRemark(line, details)
      const { origin, keys, hex } = line
      const { title, summary, tree } = details
      if (hex === null) return writeFrame(origin, details, `{${keys}${tree}}`)
      const first = Math.max(0, FRAME_ROOM - Buffer.byteLength(keys + tree + title + summary)) & ~1
      let more = Math.ceil(Math.max(0, hex.length - first) / FRAME_ROOM)
      const bytesKeys = (part: string): string => `${more > 0 ? `,"more":${more}` : ''},"hex":"${part}"`
      writeFrame(origin, details, `{${keys}${tree}${bytesKeys(hex.slice(0, first))}}`)
      const lead = keys.slice(0, keys.indexOf(',"time"')).replace('sequence', 'continues')
      for (let at = first; more-- > 0; at += FRAME_ROOM) {
        const continued = { ...details, title: CONTINUED, summary: `more bytes of ${title}`, problems: [] }
        writeFrame(origin, continued, `{${lead}${bytesKeys(hex.slice(at, at + FRAME_ROOM))}}`)
      }
    },
  }
}

/** The tags that name an endpoint as a frame's source (0) or destination (1). */
const endpointTags = [0, 1].map((role) =>
  memoised(CACHED_ENDPOINTS, (end: Endpoint) => {
    if (end.text === '') return NO_BYTES
    const address = Buffer.from(ipaddr.parse(end.address).toByteArray())
    const addressTag = (isIPv4(end.address) ? TAG.ipv4 : TAG.ipv6) + role
    return Buffer.concat([tag(addressTag, address), tag(TAG.ports + role, u32(end.port))])
  }),
)
const DISSECTOR_TAG = tag(TAG.dissector, 'json')
const PORT_TYPE_TAG = tag(TAG.portType, u32(UDP_PORTS))
const END_TAG = tag(TAG.end, '')

/** The tags of an exported PDU, and then its JSON. */
function frameOf({ source, destination }: Origin, title: string, info: string, json: string): Buffer {
  const tags = [
    DISSECTOR_TAG,
    source.text === '' && destination.text === '' ? NO_BYTES : PORT_TYPE_TAG,
    endpointTags[0](source),
    endpointTags[1](destination),
    tag(TAG.protocolColumn, title),
    tag(TAG.infoColumn, info),
    END_TAG,
  ]
  return Buffer.concat([...tags, Buffer.from(json)])
}

/** A tag is big-endian, and its length counts the padding. */
function tag(type: number, value: Buffer | string): Buffer {
  const bytes = Buffer.allocUnsafe(4 + padded(Buffer.byteLength(value))).fill(0)
  bytes.writeUInt16BE(type, 0)
  bytes.writeUInt16BE(bytes.length - 4, 2)
  if (typeof value === 'string') bytes.write(value, 4)
  else value.copy(bytes, 4)
  return bytes
}

function u32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}
