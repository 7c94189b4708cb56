import { hash } from 'node:crypto'
import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import { ABSENT, enumeration, field, group, list, type Field, type Fields } from '../../../model/field.ts'
import type { RecordType } from '../../../model/record.ts'
import { count, listed } from '../../../support/text.ts'
import { integer } from '../fields.ts'
import { dtlsType } from './framing.ts'
import { SUITE_NAMES } from './suites.ts'

const HEADER_BYTES = 12
const SERVER_HELLO = 2
const SUPPORTED_VERSIONS = 43
/** A ServerHello with this random is DTLS 1.3's request for another ClientHello. */
const RETRY_RANDOM = hash('sha256', 'HelloRetryRequest', 'buffer')

const VERSIONS = { 0xfeff: '1.0', 0xfefd: '1.2', 0xfefc: '1.3' }
const EXTENSION_NAMES = {
  0: 'server_name',
  10: 'supported_groups',
  11: 'ec_point_formats',
  13: 'signature_algorithms',
  14: 'use_srtp',
  16: 'application_layer_protocol_negotiation',
  21: 'padding',
  22: 'encrypt_then_mac',
  23: 'extended_master_secret',
  35: 'session_ticket',
  41: 'pre_shared_key',
  [SUPPORTED_VERSIONS]: 'supported_versions',
  44: 'cookie',
  45: 'psk_key_exchange_modes',
  51: 'key_share',
  54: 'connection_id',
  0xff01: 'renegotiation_info',
}

const MESSAGE_TYPE = integer('message_type', 'u8')
const MESSAGE_LENGTH = integer('message_length', 'u24')
const MESSAGE_SEQUENCE = integer('message_sequence', 'u16')
const FRAGMENT_OFFSET = integer('fragment_offset', 'u24')
const FRAGMENT_LENGTH = integer('fragment_length', 'u24')
const VERSION = enumeration('version', VERSIONS)
const RANDOM = field('random', 'bytes')
const SESSION_ID = field('session_id', 'bytes')
const COOKIE = field('cookie', 'bytes')
const SUITE = enumeration('cipher_suite', SUITE_NAMES)
const OFFERED_SUITE = enumeration('', SUITE_NAMES)
const SUITES = list('cipher_suites', OFFERED_SUITE)
const EXTENSION_TYPE = enumeration('type', EXTENSION_NAMES)
const EXTENSION_DATA = field('data', 'bytes')
const EXTENSION = group('', [EXTENSION_TYPE, EXTENSION_DATA])
const EXTENSIONS = list('extensions', EXTENSION)
const SELECTED_VERSION = enumeration('selected_version', VERSIONS)
const FINGERPRINT = field('sha256_fingerprint', 'text')

/** What the keys depend on, as far as a fragment shows it. The random is borrowed. */
export interface Hello {
  messageSequence: number
  clientRandom?: Buffer
  serverRandom?: Buffer
  suite?: number
}

type BodyReader = (cursor: Cursor, hello: Hello, isDtls13: boolean) => void

interface HandshakeLayout {
  readonly type: RecordType
  readonly read: BodyReader | undefined
}

function message(name: string, fields: readonly Field[] = [], read?: BodyReader): HandshakeLayout {
  const header = [MESSAGE_TYPE, MESSAGE_LENGTH, MESSAGE_SEQUENCE, FRAGMENT_OFFSET, FRAGMENT_LENGTH]
  return { type: dtlsType(name, [...header, ...fields], describe), read }
}

const SERVER_HELLO_FIELDS = [VERSION, RANDOM, SESSION_ID, SUITE, EXTENSIONS, SELECTED_VERSION]
const MESSAGES: Readonly<Record<number, HandshakeLayout | undefined>> = {
  0: message('hello_request'),
  1: message('client_hello', [VERSION, RANDOM, SESSION_ID, COOKIE, SUITES, EXTENSIONS], readClientHello),
  [SERVER_HELLO]: message('server_hello', SERVER_HELLO_FIELDS, readServerHello),
  3: message('hello_verify_request', [VERSION, COOKIE], readHelloVerifyRequest),
  4: message('new_session_ticket'),
  8: message('encrypted_extensions', [EXTENSIONS], readExtensions),
  11: message('certificate', [FINGERPRINT], readCertificate),
  12: message('server_key_exchange'),
  13: message('certificate_request'),
  14: message('server_hello_done'),
  15: message('certificate_verify'),
  16: message('client_key_exchange'),
  20: message('finished'),
  24: message('key_update'),
}
const RETRY = message('hello_retry_request', SERVER_HELLO_FIELDS, readServerHello)
const OTHER_MESSAGE = message('handshake_message')

export const HANDSHAKE_TYPES: readonly RecordType[] = [...Object.values(MESSAGES), RETRY, OTHER_MESSAGE].flatMap(
  (known) => known?.type ?? [],
)

/** The size of the message fragment at the start of these bytes, with its header. */
export function fragmentBytes(bytes: Buffer): number {
  return bytes.length < HEADER_BYTES ? HEADER_BYTES : HEADER_BYTES + bytes.readUIntBE(9, 3)
}

export function messageOf(fragment: Buffer): HandshakeLayout {
  const isRetry = fragment[0] === SERVER_HELLO && RETRY_RANDOM.equals(fragment.subarray(14, 46))
  return isRetry ? RETRY : (MESSAGES[fragment[0]] ?? OTHER_MESSAGE)
}

/** u8 type, u24 length, u16 message sequence, u24 fragment offset, u24 fragment length, then the fragment. */
export function readFragment(cursor: Cursor, hello: Hello, isDtls13: boolean): void {
  cursor.u8(MESSAGE_TYPE)
  const length = cursor.unsigned(3, MESSAGE_LENGTH)
  hello.messageSequence = cursor.u16(MESSAGE_SEQUENCE)
  const offset = cursor.unsigned(3, FRAGMENT_OFFSET)
  const size = cursor.unsigned(3, FRAGMENT_LENGTH)
  if (offset + size > length) throw new Fault('invalid', FRAGMENT_LENGTH.name, 9, 'goes past the end of the message')
  try {
    if (offset === 0) messageOf(cursor.bytes).read?.(cursor, hello, isDtls13)
  } catch (fault) {
    // The first fragment of a longer message is read as far as it goes.
    if (size === length || !(fault instanceof Fault) || fault.reason !== 'short') throw fault
  }
  cursor.take(HEADER_BYTES + size - cursor.offset)
}

function readClientHello(cursor: Cursor, hello: Hello): void {
  cursor.u16(VERSION)
  hello.clientRandom = readRandom(cursor)
  cursor.run(SESSION_ID, cursor.u8())
  cursor.run(COOKIE, cursor.u8())
  cursor.open(SUITES)
  for (let left = cursor.u16(); left > 0; left -= 2) cursor.u16(OFFERED_SUITE)
  cursor.close()
  cursor.take(cursor.u8())
  readExtensions(cursor)
}

function readServerHello(cursor: Cursor, hello: Hello): void {
  cursor.u16(VERSION)
  hello.serverRandom = readRandom(cursor)
  cursor.run(SESSION_ID, cursor.u8())
  hello.suite = cursor.u16(SUITE)
  cursor.take(1)
  const at = readExtensions(cursor)
  if (at !== null) cursor.tape.add(SELECTED_VERSION, at, at + 2, cursor.bytes.readUInt16BE(at))
}

function readHelloVerifyRequest(cursor: Cursor): void {
  cursor.u16(VERSION)
  cursor.run(COOKIE, cursor.u8())
}

function readRandom(cursor: Cursor): Buffer {
  cursor.run(RANDOM, 32)
  return cursor.bytes.subarray(cursor.offset - 32, cursor.offset)
}

/** Returns the offset of the version that a server selects, if it does. */
function readExtensions(cursor: Cursor): number | null {
  if (cursor.left === 0) return null
  let versionAt = null
  cursor.open(EXTENSIONS)
  for (const end = cursor.u16() + cursor.offset; cursor.offset < end; cursor.close()) {
    cursor.open(EXTENSION)
    const type = cursor.u16(EXTENSION_TYPE)
    const length = cursor.u16()
    cursor.run(EXTENSION_DATA, length)
    if (type === SUPPORTED_VERSIONS && length === 2) versionAt = cursor.offset - 2
  }
  cursor.close()
  return versionAt
}

/** Shows the first certificate as the SDP's `a=fingerprint` does. */
function readCertificate(cursor: Cursor, _hello: Hello, isDtls13: boolean): void {
  if (isDtls13) cursor.take(cursor.u8())
  if (cursor.unsigned(3) === 0) return
  const start = cursor.offset
  const digest = hash('sha256', cursor.slice(cursor.unsigned(3), FINGERPRINT))
  cursor.tape.addText(FINGERPRINT, start, cursor.offset, digest.toUpperCase().replace(/..(?!$)/g, '$&:'))
}

function describe(fields: Fields): string {
  const [offset, size, length] = [FRAGMENT_OFFSET, FRAGMENT_LENGTH, MESSAGE_LENGTH].map((f) => fields.numberOf(f.name))
  const suites = fields.child('cipher_suites')
  const suite = fields.textOf('cipher_suite')
  return listed(
    suite && `DTLS ${fields.textOf('selected_version') || fields.textOf('version')}`,
    suite,
    suites !== ABSENT && count(fields.childCount(suites), 'suite'),
    size < length && `bytes ${offset}-${offset + size - 1} of ${length}`,
  )
}
