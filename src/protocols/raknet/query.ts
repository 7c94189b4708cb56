// GameSpy 4 queries, which servers answer on the game's port.
import type { Cursor } from '../../model/cursor.ts'
import { Fault } from '../../model/problem.ts'
import { field, list, type Field } from '../../model/field.ts'
import type { Datagram } from '../../model/origin.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import type { Recorder } from '../../records/recorder.ts'
import { LIMITS } from '../../support/limits.ts'
import { quote } from '../../support/text.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { reportSpareBytes, type MessageLayout } from './layout.ts'
import { RAKNET_PROBLEMS } from './problems.ts'

const HANDSHAKE = 9
const STAT = 0
const REQUEST_HEADER = 2 + 1 + 4
const RESPONSE_HEADER = 1 + 4
const FULL_PADDING = 4
const FULL_PREFIX = 'splitnum\0\x80\0'
const PLAYERS_PREFIX = '\x01player_\0\0'

const SESSION = field('session', 'integer')
const TOKEN = field('token', 'integer')
const TOKEN_TEXT = field('token', 'text')
const IS_FULL = field('full', 'bool')
const VALUE = field('', 'text')
const VALUES = field('values', 'group', { open: true })
const PLAYERS = list('player_names', VALUE)
const BASIC_TEXTS: readonly Field[] = ['name', 'game_type', 'map', 'players', 'max_players'].map((name) =>
  field(name, 'text'),
)
const PORT = field('port', 'integer')
const HOST = field('host', 'text')

const HANDSHAKE_REQUEST: MessageLayout = { type: recordType('query', 'handshake_request', [SESSION]), read: () => {} }

const STAT_REQUEST: MessageLayout = {
  type: recordType('query', 'stat_request', [SESSION, TOKEN, IS_FULL]),
  read(cursor) {
    cursor.i32(TOKEN)
    const isFull = cursor.left >= FULL_PADDING
    cursor.tape.add(IS_FULL, cursor.take(isFull ? FULL_PADDING : 0), cursor.offset, Number(isFull))
  },
}

const HANDSHAKE_RESPONSE: MessageLayout = {
  type: recordType('query', 'handshake_response', [SESSION, TOKEN_TEXT]),
  read(cursor) {
    readTerminated(cursor, TOKEN_TEXT)
    // gophertunnel pads the token with zeros.
    while (cursor.left > 0 && cursor.bytes[cursor.offset] === 0) cursor.offset++
  },
}

const STAT_RESPONSE: MessageLayout = {
  type: recordType('query', 'stat_response', [SESSION, VALUES, PLAYERS, ...BASIC_TEXTS, PORT, HOST], (fields) =>
    quote(fields.textOf('name') || fields.textOf('hostname', fields.child(VALUES.name))),
  ),
  read(cursor) {
    if (cursor.bytes.toString('latin1', cursor.offset, cursor.offset + 9).toLowerCase() === 'splitnum\0') {
      return readFullStat(cursor)
    }
    for (const text of BASIC_TEXTS) readTerminated(cursor, text)
    cursor.u16le(PORT)
    readTerminated(cursor, HOST)
  },
}

export const QUERY_TYPES: readonly RecordType[] = [
  HANDSHAKE_REQUEST,
  STAT_REQUEST,
  HANDSHAKE_RESPONSE,
  STAT_RESPONSE,
].map(({ type }) => type)

function lengthToZero(cursor: Cursor, text: Field): number {
  const zero = cursor.bytes.indexOf(0, cursor.offset)
  if (zero === -1) throw new Fault('short', text.name, cursor.offset, 'has no zero byte to end it')
  return zero - cursor.offset
}

function readTerminated(cursor: Cursor, text: Field): void {
  cursor.text(text, lengthToZero(cursor, text))
  cursor.offset++
}

function readFullStat(cursor: Cursor): void {
  cursor.take(FULL_PREFIX.length)
  cursor.open(VALUES)
  for (let length: number; (length = lengthToZero(cursor, VALUE)) > 0;) {
    cursor.tape.nameNext(cursor.slice(length).toString())
    cursor.offset++
    readTerminated(cursor, VALUE)
  }
  cursor.offset++
  cursor.close()
  if (cursor.left === 0) return
  cursor.take(PLAYERS_PREFIX.length, PLAYERS)
  cursor.open(PLAYERS)
  while (cursor.left > 0 && cursor.bytes[cursor.offset] !== 0) readTerminated(cursor, VALUE)
  cursor.take(Math.min(cursor.left, 1))
  cursor.close()
}

/** A response has no magic, so it is known by the request that it answers. */
export class QueryDissector {
  private readonly askedFlows = new RecentTable<string, true>()

  constructor(private readonly recorder: Recorder) {}

  /** Returns whether the datagram was a query. */
  datagram(datagram: Datagram): boolean {
    const { bytes, flow } = datagram
    const isRequest = bytes[0] === 0xfe && bytes[1] === 0xfd
    const kind = bytes[isRequest ? 2 : 0]
    if (kind !== HANDSHAKE && kind !== STAT) return false
    if (isRequest) {
      if (bytes.length < REQUEST_HEADER || bytes.length > REQUEST_HEADER + 4 + FULL_PADDING) return false
      this.askedFlows.set(flow, true)
      this.askedFlows.trim(LIMITS.candidateFlows)
      this.emit(datagram, kind === HANDSHAKE ? HANDSHAKE_REQUEST : STAT_REQUEST, REQUEST_HEADER)
    } else {
      if (!this.askedFlows.get(flow)) return false
      this.emit(datagram, kind === HANDSHAKE ? HANDSHAKE_RESPONSE : STAT_RESPONSE, RESPONSE_HEADER)
    }
    return true
  }

  private emit(datagram: Datagram, layout: MessageLayout, header: number): void {
    const record = this.recorder.begin(layout.type, datagram, null, datagram.bytes, datagram.missing)
    record.read(RAKNET_PROBLEMS, (cursor) => {
      cursor.take(header - 4)
      cursor.i32(SESSION)
      layout.read(cursor)
      reportSpareBytes(record, cursor)
    })
    record.emit()
  }
}
