// The packets that hold signed tokens. They are the same in every version. They are not read by a schema, so that a
// user's schema cannot unmask them.
import type { Cursor } from '../../../model/cursor.ts'
import { Fault, spareBytes } from '../../../model/problem.ts'
import { field, group, type Field } from '../../../model/field.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import { recordType, type Span } from '../../../model/record.ts'
import { addClaims, addFact, claimsField, claimText, firstText, openToken } from '../../../model/jwt.ts'
import type { Layout } from './layout.ts'
import { GAME_PROBLEMS } from '../problems.ts'
import { summaryOf } from '../summary/summaries.ts'
import { writeHandshake, writeLogin, writeTokens } from './token-writers.ts'
import { loginFacts, publicKeyOf } from '../../login/login.ts'
import { openIdentity } from '../../login/identity.ts'

const PROTOCOL = field('protocol_version', 'integer', { type: 'i32' })
const IDENTITY_TEXT = field('identity', 'text', { type: 'string', secrecy: 'secret' })
const CLIENT_TOKEN = field('client', 'text', { type: 'string', secrecy: 'secret' })
const TOKENS = group('tokens', [IDENTITY_TEXT, CLIENT_TOKEN])
const TOKEN = field('token', 'text', { type: 'string', secrecy: 'secret' })
const PLAYER = claimText('player')
const GAME_VERSION = claimText('game_version')
const DEVICE = claimText('device')
const PUBLIC_KEY = claimText('public_key')
const HEADER = claimsField('header')
const CLAIMS = claimsField('claims')
const IDENTITY = claimsField('identity', [
  field('chain', 'list', { type: 'array', children: [claimsField('', [HEADER, CLAIMS])] }),
  claimsField('token', [HEADER, CLAIMS]),
])
const CLIENT = claimsField('client', [HEADER, CLAIMS])
const OPENED_TOKENS = [TOKENS, PLAYER, GAME_VERSION, DEVICE, PUBLIC_KEY, IDENTITY, CLIENT]

function readLogin(cursor: Cursor, record: RecordBuilder | null): void {
  cursor.i32(PROTOCOL)
  readTokens(cursor, record)
}

/** A varint length, then two strings with i32 lengths: the identity as JSON, and the client's data as a JWT. */
function readTokens(cursor: Cursor, record: RecordBuilder | null): void {
  const { offset: start, end, tape } = cursor
  const at = cursor.take(cursor.rawVarint(TOKENS), TOKENS, start)
  cursor.end = cursor.offset
  cursor.offset = at
  tape.open(TOKENS, start)
  const first = readString(cursor, IDENTITY_TEXT)
  const second = readString(cursor, CLIENT_TOKEN)
  const identity = openIdentity(first.text, (reason) =>
    record?.reportAt(GAME_PROBLEMS.token, IDENTITY_TEXT.name, first.start, reason),
  )
  const client = openToken(second.text, (reason) =>
    record?.reportAt(GAME_PROBLEMS.token, CLIENT_TOKEN.name, second.start, reason),
  )
  cursor.close()

  const facts = loginFacts(identity, client)
  addFact(tape, PLAYER, facts.player, first)
  addFact(tape, GAME_VERSION, facts.gameVersion, second)
  addFact(tape, DEVICE, facts.device, second)
  addFact(
    tape,
    PUBLIC_KEY,
    publicKeyOf(identity, () => client),
    first,
  )
  if (identity !== null) addClaims(tape, IDENTITY, identity, first)
  if (client !== null) addClaims(tape, CLIENT, client, second)
  if (cursor.left > 0) throw new Fault('invalid', TOKENS.name, cursor.offset, spareBytes(cursor.left))
  cursor.end = end
}

function readString(cursor: Cursor, into: Field): Span & { readonly text: string } {
  const start = cursor.offset
  const length = cursor.bytes.readInt32LE(cursor.take(4, into))
  cursor.text(into, length, start)
  return { start, end: cursor.offset, text: cursor.bytes.toString('utf8', start + 4, cursor.offset) }
}

function readHandshake(cursor: Cursor, record: RecordBuilder | null): void {
  const { offset: start, bytes, tape } = cursor
  const length = cursor.rawVarint(TOKEN)
  cursor.text(TOKEN, length, start)
  const span = { start, end: cursor.offset }
  const text = bytes.toString('utf8', span.end - length, span.end)
  const token = openToken(text, (reason) => record?.reportAt(GAME_PROBLEMS.token, TOKEN.name, start, reason))
  if (token === null) return
  addFact(tape, PUBLIC_KEY, firstText(token.header.x5u), span)
  addClaims(tape, HEADER, token.header, span)
  addClaims(tape, CLAIMS, token.claims, span)
}

function named(name: string, fields: readonly Field[], read: Layout['read'], write: Layout['write']): [string, Layout] {
  return [name, { type: recordType('game', name, fields, summaryOf(name, fields)), read, write, alternative: null }]
}

export const TOKEN_LAYOUTS: ReadonlyMap<string, Layout> = new Map([
  named('login', [PROTOCOL, ...OPENED_TOKENS], readLogin, writeLogin),
  named('sub_client_login', OPENED_TOKENS, readTokens, writeTokens),
  named('server_to_client_handshake', [TOKEN, PUBLIC_KEY, HEADER, CLAIMS], readHandshake, writeHandshake),
])
