import { methods } from 'http-parser-js'
import type { Cursor } from '../../../model/cursor.ts'
import { ABSENT, field, group, list, type Field, type Fields } from '../../../model/field.ts'
import { type LayerRecord, type Span, recordType, type RecordType } from '../../../model/record.ts'
import type { Tape } from '../../../model/tape.ts'
import { parseObject } from '../../../model/jwt.ts'
import { listed, quote } from '../../../support/text.ts'
import { GAME_TYPE } from '../discovery/server-data.ts'
import { addFreeText, freeText, integer, secretText } from '../fields.ts'
import type { HttpHead, HttpMessage } from './http-reader.ts'

const METHOD = field('method', 'text')
const PATH = freeText('path')
const STATUS = integer('status')
const REASON = freeText('reason')
const NAME = freeText('name')
const VALUE = freeText('value')
const HEADER = group('', [...NAME, ...VALUE])
const HEADERS = list('headers', HEADER)
const BODY_LENGTH = integer('body_length')
const BODY = freeText('body')
/** A message that ends, or breaks, inside its head. */
const TEXT = secretText('text')

/** The keys of a server's answer to `GET /v1/join`, with the names that LAN discovery has for the same facts. */
const INFO_FIELDS = new Map<string, Field>([
  ['name', field('server_name', 'text')],
  ['protocol', integer('protocol')],
  ['version', field('game_version', 'text')],
  ['level', field('level_name', 'text')],
  ['players', integer('players')],
  ['maxPlayers', integer('max_players')],
  ['gameType', GAME_TYPE],
])
const SERVER_DATA = group('server_data', [...INFO_FIELDS.values()])

const JOIN_PATH = /^\/v1\/join\/\d{1,20}$/
/** Any other header may be a credential, however short. */
const PUBLIC_HEADER =
  /^(?:accept.*|cache-control|connection|content-.*|date|expect|host|keep-alive|server|transfer-encoding|user-agent)$/i

const COMMON_FIELDS = [HEADERS, BODY_LENGTH, ...BODY, TEXT]
export const HTTP_REQUEST = {
  ...recordType('signal', 'http_request', [METHOD, ...PATH, ...COMMON_FIELDS], (fields) =>
    `${fields.textOf('method')} ${fields.textOf('path')}`.trim(),
  ),
  hiddenSpans,
}
export const HTTP_RESPONSE = {
  ...recordType('signal', 'http_response', [STATUS, ...REASON, SERVER_DATA, ...COMMON_FIELDS], describeResponse),
  hiddenSpans,
}
export const HTTP_TYPES: readonly RecordType[] = [HTTP_REQUEST, HTTP_RESPONSE]

/** What a message's body is: a signal, which is the next record; the answer to a GET; or anything else. */
export type BodyUse = 'signal' | 'server_data' | 'text'

export function methodOf(head: HttpHead): string {
  return methods[head.method]
}

/** The parser gives no offsets, so each field spans the head or the body. */
export function readHttp(cursor: Cursor, type: RecordType, message: HttpMessage, use: BodyUse): void {
  const { tape, end } = cursor
  const { head, headBytes, body } = message
  if (head === null) return cursor.text(TEXT, cursor.left)
  if (type === HTTP_REQUEST) {
    tape.addText(METHOD, 0, headBytes, methodOf(head))
    if (JOIN_PATH.test(head.url)) tape.addText(PATH[0], 0, headBytes, head.url)
    else if (head.url.includes('?')) tape.addText(PATH[1], 0, headBytes, head.url)
    else addFreeText(tape, PATH, 0, headBytes, head.url)
  } else {
    tape.add(STATUS, 0, headBytes, head.statusCode)
    addFreeText(tape, REASON, 0, headBytes, head.statusMessage)
  }
  addHeaders(tape, head.headers, headBytes)
  tape.add(BODY_LENGTH, headBytes, end, body.length)
  cursor.offset = end
  if (use === 'signal' || body.length === 0) return
  const isAccountedFor = use === 'server_data' && addServerData(tape, headBytes, end, body.toString())
  if (!isAccountedFor) addFreeText(tape, BODY, headBytes, end, body.toString())
}

function addHeaders(tape: Tape, headers: readonly string[], end: number): void {
  tape.open(HEADERS, 0)
  for (let index = 0; index < headers.length; index += 2) {
    const [name, value] = headers.slice(index, index + 2)
    tape.open(HEADER, 0)
    addFreeText(tape, NAME, 0, end, name)
    if (PUBLIC_HEADER.test(name)) addFreeText(tape, VALUE, 0, end, value)
    else tape.addText(VALUE[1], 0, end, value)
    tape.close(end)
  }
  tape.close(end)
}

/** Returns false if the body holds more than the known keys. */
function addServerData(tape: Tape, start: number, end: number, json: string): boolean {
  const info = parseObject(json)
  if (info === null) return false
  let isAllKnown = true
  tape.open(SERVER_DATA, start)
  for (const [key, value] of Object.entries(info)) {
    const known = INFO_FIELDS.get(key)
    if (known?.kind === 'text' && typeof value === 'string') tape.addText(known, start, end, value)
    else if (known && known.kind !== 'text' && Number.isSafeInteger(value)) tape.add(known, start, end, Number(value))
    else isAllKnown = false
  }
  tape.close(end)
  return isAllKnown
}

function describeResponse(fields: Fields): string {
  const text = (name: string): string => fields.textOf(name, fields.child('server_data'))
  return listed(
    `${fields.textOf('status')} ${fields.textOf('reason')}`.trim(),
    text('server_name') && quote(text('server_name')),
    text('game_version'),
    text('max_players') && `${text('players')}/${text('max_players')} players`,
  )
}

/** A message's body is hidden unless the fields show it. */
function hiddenSpans(record: LayerRecord): Span[] {
  const fields = record.fields()
  const has = (name: string): boolean => (fields?.child(name) ?? ABSENT) !== ABSENT
  const isHidden = fields !== null && has('body_length') && !has('body') && !has('server_data')
  const body = isHidden ? fields.start(fields.child('body_length')) : Infinity
  return [{ start: Math.min(record.bytesRead(), body), end: record.bytes.length }]
}
