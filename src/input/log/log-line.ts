// The keys of one line of a packet log. docs/packet-logs.md describes them.
import { inspect } from 'node:util'
import { parseEndpoint } from '../../model/address.ts'
import { MASKED } from '../../model/field.ts'
import { isObject, type Direction } from '../../model/json.ts'
import { HASH_FINDINGS, type LoggedPacket, type LoggedRoute, type PacketNotes } from '../../model/log-entry.ts'
import { withoutTokens } from '../../credentials/masked-fields.ts'
import { versionHintOf, type Problem } from '../../model/problem.ts'
import { cut } from '../../support/text.ts'
import { headerBytes, NO_TIME, timeOfMilliseconds, type Time } from './entry-feed.ts'

export type Line = Readonly<Record<string, unknown>>
/** Encodes a JSON record's fields, or describes the fault. */
type RecordEncoder = (line: Line) => { bytes: Buffer; notes: PacketNotes } | string

const HIGHEST_HEADER = 0x3fff
/** More digits than this would be seconds past the year 5000, so they are milli-, micro- or nanoseconds since 1970. */
const DIGITS_OF_SECONDS = 11
const LONGEST_MESSAGE = 1000
const DIGEST = /^[\da-f]{1,64}$/

/** Any value of a line as text. `String` throws on an object with the key "toString", and on very deep arrays. */
export function textOf(value: unknown): string {
  return typeof value === 'object' ? inspect(value, { depth: 8 }) : String(value)
}

/** Whether the line is a record as `--ndjson` prints it. */
export function isRecordLine(line: Line): boolean {
  return 'layer' in line && 'problems' in line
}

export function problemsOf({ problems }: Line): Problem[] {
  return (Array.isArray(problems) ? problems.filter(isObject) : []).map(({ code, message, field, offset }) => ({
    code: textOf(code),
    severity: 'note',
    message: withoutTokens(cut(textOf(message), LONGEST_MESSAGE)),
    ...(typeof field === 'string' && { field: withoutTokens(field) }),
    ...(typeof offset === 'number' && { offset }),
  }))
}

/** Whether the line is meant to hold a packet. Other JSON may have one of these keys too. */
export function isPacketLine(line: Line): boolean {
  if (isRecordLine(line)) return line.layer === 'game'
  const hasRoute = 'direction' in line || 'connection' in line
  return (hasRoute && ('hex' in line || ('id' in line && 'body' in line))) || directionOf(line) !== null
}

/** Whether the line is a packet, a gap, or another record that bedshark wrote. */
export function isLogLine(line: Line): boolean {
  return isPacketLine(line) || isRecordLine(line) || ('log' in line && 'sequence' in line)
}

/** The packet and its bytes, or a description of the fault that can follow "line 3". */
export function packetOf(line: Line, encode: RecordEncoder): { entry: LoggedPacket; bytes: Buffer } | string {
  const route = routeOf(line)
  if (route === null) return 'has no "direction" of c2s or s2c'
  const encoded = isRecordLine(line) && !('hex' in line) ? encode(line) : null
  if (typeof encoded === 'string') return encoded
  const bytes = encoded?.bytes ?? bytesOf(line)
  if (typeof bytes === 'string') return bytes
  const notes = encoded === null ? notesOf(line) : { ...notesOf(line), ...encoded.notes }
  const [lowest, highest] = Array.isArray(line.protocols) ? line.protocols : []
  const protocols = Number.isInteger(lowest) ? ([lowest, Number(textOf(highest ?? Infinity))] as const) : undefined
  return { entry: { kind: 'packet', route, notes, protocols }, bytes }
}

/** Null if the line lacks a direction. bedshark's own lines may lack one, if the capture did not show it. */
export function routeOf(line: Line): LoggedRoute | null {
  const direction = directionOf(line)
  const isOwn = ('log' in line || 'layer' in line) && Number.isSafeInteger(line.connection)
  if (direction === null && !isOwn && !isRecordLine(line)) return null
  const connection = textOf(line.connection)
  const client = isOwn ? undefined : parseEndpoint(line.connection)
  const channel = line.channel === 'reliable' || line.channel === 'unreliable' ? line.channel : undefined
  return {
    connection,
    number: isOwn ? Number(line.connection) : undefined,
    direction,
    source: parseEndpoint(line.source) ?? (direction === 'c2s' ? client : undefined),
    destination: parseEndpoint(line.destination) ?? (direction === 's2c' ? client : undefined),
    transport: line.transport === 'raknet' || line.transport === 'nethernet' ? line.transport : channel && 'nethernet',
    channel,
    isCopy: 'log' in line,
    isSelective: line.selective === true || ('layer' in line && 'incomplete' in line),
  }
}

/** `json` is the line's text, which has more digits than a double keeps. */
export function timeOf({ time }: Line, json: string): Time {
  const seconds = typeof time === 'string' && time.trim() !== '' ? Number(time) : time
  if (typeof seconds !== 'number') return NO_TIME
  if (Number.isNaN(seconds)) return Date.parse(String(time)) ? timeOfMilliseconds(Date.parse(String(time))) : NO_TIME
  if (seconds < 0) return timeOfMilliseconds(seconds * 1000)
  if (seconds >= 1e20) return NO_TIME
  const written = /["']time["']:\s*["']?([\d.]+)/.exec(json)?.[1]
  const [whole, fraction = ''] = (written && Number(written) === seconds ? written : seconds.toFixed(9)).split('.')
  const point = whole.length - 3 * Math.max(0, Math.ceil((whole.length - DIGITS_OF_SECONDS) / 3))
  return [Number(whole.slice(0, point)), Number((whole.slice(point) + fraction).padEnd(9, '0').slice(0, 9))]
}

function directionOf({ direction }: Line): Direction | null {
  const word = typeof direction === 'string' ? direction.toLowerCase() : null
  return word === 'c2s' || word === 's2c' ? word : null
}

function bytesOf(line: Line): Buffer | string {
  const { hex, body, sender = 0, target = 0 } = line
  const id = typeof line.id === 'string' && /^\d+$/.test(line.id) ? Number(line.id) : line.id
  if (hex !== undefined) return fromHex(hex) ?? 'has a "hex" that is not pairs of hex digits'
  if (id === undefined || body === undefined) return 'has neither "hex" nor "id" and "body"'
  if (!isUpTo(id, HIGHEST_HEADER)) return `has an "id" that is not a whole number up to ${HIGHEST_HEADER}`
  if (!isUpTo(sender, 3) || !isUpTo(target, 3)) return 'has a "sender" or "target" that is not 0 to 3'
  const header = headerBytes(id, sender, target)
  if (body === null) return header
  const rest = fromHex(body)
  return rest === null ? 'has a "body" that is not pairs of hex digits' : Buffer.concat([header, rest])
}

function fromHex(hex: unknown): Buffer | null {
  if (typeof hex !== 'string') return null
  const bytes = Buffer.from(hex, 'hex')
  return bytes.length * 2 === hex.length && Buffer.byteLength(hex) === hex.length ? bytes : null
}

function notesOf(line: Line): PacketNotes | undefined {
  const { protocol, version, digests, sha256, anonymized } = line
  const isMasked = isRecordLine(line) ? hasMaskedValue(line.fields) : line.masked === true
  const isBlanked = isMasked || isObject(digests)
  const notes: PacketNotes = {
    protocol: /^[1-9]\d{0,8}$/.test(textOf(protocol)) ? Number(protocol) : undefined,
    version: typeof version === 'string' && /^[\d.]{1,20}$/.test(version) ? version : undefined,
    lacksBody: (line.hex === undefined && line.body === null) || undefined,
    wasRejected: line.rejected === true || undefined,
    isBlanked: isBlanked || undefined,
    versionHint: typeof line.hint === 'string' ? versionHintOf([{ message: line.hint }]) : undefined,
    findings: Array.isArray(anonymized) ? HASH_FINDINGS.filter((code) => anonymized.includes(code)) : undefined,
    digests:
      isObject(digests) && Object.values(digests).every(isDigest) ? (digests as Record<string, string>) : undefined,
    sha256: (isMasked || (isRecordLine(line) && !('hex' in line))) && isDigest(sha256) ? sha256 : undefined,
  }
  return Object.values(notes).some((note) => note !== undefined) ? notes : undefined
}

function hasMaskedValue(fields: unknown): boolean {
  const waiting = [fields]
  while (waiting.length > 0) {
    const value = waiting.pop()
    if (typeof value === 'string' && value.includes(MASKED)) return true
    if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) waiting.push(inner)
  }
  return false
}

function isDigest(value: unknown): value is string {
  return typeof value === 'string' && DIGEST.test(value)
}

function isUpTo(value: unknown, highest: number): value is number {
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) <= highest
}
