import type { Cursor } from '../../model/cursor.ts'
import { ABSENT, field, group, list, type Field, type Fields } from '../../model/field.ts'
import { listed, quote } from '../../support/text.ts'

const NAME = field('name', 'text')
const SUBTITLE = field('subtitle', 'text')
const PARTS: readonly Field[] = [
  field('edition', 'text'),
  NAME,
  field('protocol', 'integer'),
  field('version', 'text'),
  field('players', 'integer'),
  field('max_players', 'integer'),
  field('id', 'text', { type: 'guid' }),
  SUBTITLE,
  field('game_mode', 'text'),
  field('game_mode_id', 'integer'),
  field('port_v4', 'integer'),
  field('port_v6', 'integer'),
]
const EXTRA = field('', 'text')
const EXTRAS = list('extras', EXTRA)

const STATUS = field('status', 'text')
const SERVER = group('server', [...PARTS, EXTRAS])
const DATA = field('data', 'bytes')
export const STATUS_FIELDS: readonly Field[] = [STATUS, SERVER, DATA]

const BEDROCK_EDITION = /^MC[PE]E;/
/** The name, then the protocol, version, players and maximum, each in its place. Any of them may be empty. */
const BY_POSITION = /^[^;]*;-?\d*;[^;]*;-?\d*;-?\d*(?:;|$)/
// A server name may contain `;`. Its end is then found by the fields that follow it.
const AFTER_NAME = /;\d+;v?\d+\.[\w.-]*;-?\d*;-?\d*(?:;|$)/
const AFTER_SUBTITLE = /;(?:survival|creative|adventure|spectator|default)(?:;|$)/i
const INTEGER = /^-?\d{1,9}$/

/** What follows a pong's magic: nothing in plain RakNet, a status text in Bedrock, and anything in other games. */
export function readStatus(cursor: Cursor): void {
  const { bytes, offset: start } = cursor
  if (cursor.left === 0) return
  const isBedrock = BEDROCK_EDITION.test(bytes.toString('latin1', start + 2, start + 7))
  const isText = isBedrock || (cursor.left >= 2 && bytes.readUInt16BE(start) === cursor.left - 2)
  if (!isText) return cursor.run(DATA, cursor.left)
  cursor.text(STATUS, cursor.u16(), start)
  if (!isBedrock) return
  cursor.offset = start + 2
  readParts(cursor, start + 2 + bytes.readUInt16BE(start))
}

function readParts(cursor: Cursor, end: number): void {
  cursor.open(SERVER)
  for (const part of PARTS) if (cursor.offset < end) readPart(cursor, part, end)
  if (cursor.offset < end) {
    cursor.open(EXTRAS)
    while (cursor.offset < end) readPart(cursor, EXTRA, end)
    cursor.close()
  }
  cursor.close()
}

/** A number that is empty, or no number at all, is left out. `status` still shows it. */
function readPart(cursor: Cursor, part: Field, end: number): void {
  const start = cursor.offset
  const rest = part === NAME || part === SUBTITLE ? cursor.bytes.toString('latin1', start, end) : ''
  const follower = part === NAME && !BY_POSITION.test(rest) ? AFTER_NAME : part === SUBTITLE ? AFTER_SUBTITLE : null
  let length = follower === null ? -1 : rest.search(follower)
  if (length === -1) length = cursor.bytes.subarray(start, end).indexOf(';')
  if (length === -1) length = end - start
  if (part.kind === 'text') {
    cursor.text(part, length)
  } else {
    const digits = cursor.slice(length).toString('latin1')
    if (INTEGER.test(digits)) cursor.tape.add(part, start, cursor.offset, Number(digits))
  }
  if (cursor.offset < end) cursor.offset++
}

export function describeStatus(fields: Fields): string {
  const server = fields.child(SERVER.name)
  if (server === ABSENT) return fields.child(STATUS.name) === ABSENT ? '' : quote(fields.textOf(STATUS.name))
  const [name, version, protocol, players, most] = ['name', 'version', 'protocol', 'players', 'max_players'].map(
    (part) => fields.textOf(part, server),
  )
  return listed(quote(name), version, protocol && `protocol ${protocol}`, players && `${players}/${most} players`)
}
