import type { Cursor } from '../../../model/cursor.ts'
import { ABSENT, enumeration, field, group, list } from '../../../model/field.ts'
import { withHiddenPayload, recordType, type RecordType } from '../../../model/record.ts'
import { count, listed } from '../../../support/text.ts'
import { integer } from '../fields.ts'
import { COMMON_HEADER, isSctp, readCommonHeader } from '../sctp/framing.ts'
import { CONTENT, dtlsType, EPOCH, SEQUENCE } from './framing.ts'
import { HANDSHAKE_TYPES } from './handshake.ts'

const ALERTS = {
  0: 'close_notify',
  10: 'unexpected_message',
  20: 'bad_record_mac',
  22: 'record_overflow',
  40: 'handshake_failure',
  42: 'bad_certificate',
  43: 'unsupported_certificate',
  44: 'certificate_revoked',
  45: 'certificate_expired',
  46: 'certificate_unknown',
  47: 'illegal_parameter',
  48: 'unknown_ca',
  49: 'access_denied',
  50: 'decode_error',
  51: 'decrypt_error',
  70: 'protocol_version',
  71: 'insufficient_security',
  80: 'internal_error',
  86: 'inappropriate_fallback',
  90: 'user_canceled',
  100: 'no_renegotiation',
  109: 'missing_extension',
  110: 'unsupported_extension',
  116: 'certificate_required',
  120: 'no_application_protocol',
}

const LEVEL = enumeration('level', { 1: 'warning', 2: 'fatal' })
const DESCRIPTION = enumeration('description', ALERTS)
const ACKNOWLEDGED = group('', [EPOCH, SEQUENCE])
const RECORD_NUMBERS = list('record_numbers', ACKNOWLEDGED)
const CONTENT_LENGTH = integer('content_length')
const DECRYPTED = field('decrypted', 'bool')

/** A record type whose content can be read. */
interface Content {
  readonly type: RecordType
  readonly read: (cursor: Cursor) => void
}

const APPLICATION_DATA = withHiddenPayload(
  dtlsType('application_data', [DECRYPTED, CONTENT_LENGTH, COMMON_HEADER], (fields) =>
    fields.child('content_length') === ABSENT ? 'encrypted' : count(fields.numberOf('content_length'), 'byte'),
  ),
)
const ALERT = dtlsType('alert', [LEVEL, DESCRIPTION], (fields) =>
  listed(fields.textOf('level'), fields.textOf('description')),
)

export const CONTENTS: Readonly<Record<number, Content | undefined>> = {
  [CONTENT.changeCipherSpec]: { type: dtlsType('change_cipher_spec'), read: (cursor) => cursor.u8() },
  [CONTENT.alert]: { type: ALERT, read: readAlert },
  [CONTENT.applicationData]: { type: APPLICATION_DATA, read: readApplicationData },
  [CONTENT.ack]: { type: dtlsType('dtls_ack', [RECORD_NUMBERS]), read: readAck },
}

export const ENCRYPTED_HANDSHAKE = dtlsType('encrypted_handshake')
const ENCRYPTED_ALERT = dtlsType('encrypted_alert')
/** DTLS 1.3 hides the type. */
const ENCRYPTED_RECORD = dtlsType('encrypted_record')
export const UNKNOWN_RECORD = withHiddenPayload(recordType('dtls', 'unknown_record', [EPOCH, SEQUENCE]))

export const DTLS_TYPES: readonly RecordType[] = [
  ...HANDSHAKE_TYPES,
  ...Object.values(CONTENTS).flatMap((content) => content?.type ?? []),
  ENCRYPTED_HANDSHAKE,
  ENCRYPTED_ALERT,
  ENCRYPTED_RECORD,
  UNKNOWN_RECORD,
]

/** The record type for content that stays undecrypted. */
export function undecryptedType(content: number | undefined): RecordType {
  if (content === CONTENT.handshake) return ENCRYPTED_HANDSHAKE
  if (content === CONTENT.alert) return ENCRYPTED_ALERT
  return content === CONTENT.applicationData ? APPLICATION_DATA : ENCRYPTED_RECORD
}

export function mayHoldData(type: RecordType): boolean {
  return type === APPLICATION_DATA || type === ENCRYPTED_RECORD
}

export function markUndecrypted(cursor: Cursor, type: RecordType): void {
  if (type === APPLICATION_DATA) cursor.derived(DECRYPTED, false)
}

function readAlert(cursor: Cursor): void {
  cursor.u8(LEVEL)
  cursor.u8(DESCRIPTION)
}

function readApplicationData(cursor: Cursor): void {
  cursor.derived(DECRYPTED, true)
  cursor.derived(CONTENT_LENGTH, cursor.left)
  if (isSctp(cursor.bytes)) readCommonHeader(cursor)
  cursor.take(cursor.left)
}

/** u16 length, then for each record a u64 epoch and a u64 sequence number. */
function readAck(cursor: Cursor): void {
  cursor.open(RECORD_NUMBERS)
  for (let left = cursor.u16(); left > 0; left -= 16) {
    cursor.open(ACKNOWLEDGED)
    cursor.take(4, EPOCH)
    cursor.u32(EPOCH)
    cursor.u64(SEQUENCE)
    cursor.close()
  }
  cursor.close()
}
