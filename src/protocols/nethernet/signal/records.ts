import { ABSENT, enumeration, field, type Fields } from '../../../model/field.ts'
import { unreadSpans, recordType, type RecordType } from '../../../model/record.ts'
import { count, listed, quote } from '../../../support/text.ts'
import { long, secretText } from '../fields.ts'
import { CANDIDATE_FIELDS } from './candidate.ts'
import { SDP_FIELDS } from './sdp.ts'

const ERROR_NAMES = {
  0: 'none',
  1: 'destination_not_logged_in',
  2: 'negotiation_timeout',
  3: 'wrong_transport_version',
  4: 'failed_to_create_peer_connection',
  5: 'ice',
  6: 'connect_request',
  7: 'connect_response',
  8: 'candidate_add',
  9: 'inactivity_timeout',
  10: 'failed_to_create_offer',
  11: 'failed_to_create_answer',
  12: 'failed_to_set_local_description',
  13: 'failed_to_set_remote_description',
  14: 'timeout_waiting_for_response',
  15: 'timeout_waiting_for_accept',
  16: 'incoming_connection_ignored',
  17: 'signalling_parse_failure',
  18: 'signalling_unknown_error',
  19: 'unicast_delivery_failed',
  20: 'broadcast_delivery_failed',
  21: 'message_delivery_failed',
  22: 'turn_auth_failed',
  23: 'fell_back_to_best_effort',
  24: 'no_signalling_channel',
  25: 'not_logged_in',
  26: 'failed_to_send',
  27: 'relay_configuration_failed',
  28: 'relay_configuration_lacks_urls',
  29: 'relay_configuration_lacks_credentials',
  30: 'relay_configuration_lacks_servers',
  31: 'relay_configuration_lacks_expiry',
  32: 'data_channel_closed',
  33: 'json_serialisation',
  34: 'invalid_argument',
  35: 'generic_failure',
  37: 'identity_refused',
}

export const CONNECTION_ID = long('connection_id', 'decimal')
export const VERB = field('verb', 'text')
export const ERROR = enumeration('error', ERROR_NAMES)
/** The description as it was sent. It holds the ICE password and the sign-in token. */
export const SDP = secretText('sdp')
/** Data that cannot be read, and so may hold anything. */
export const TEXT = secretText('text')

export const CONNECT_REQUEST = recordType('signal', 'connect_request', [CONNECTION_ID, ...SDP_FIELDS, SDP], describeSdp)
export const CONNECT_RESPONSE = { ...CONNECT_REQUEST, name: 'connect_response' }
export const CANDIDATE_ADD = {
  ...recordType('signal', 'candidate_add', [CONNECTION_ID, ...CANDIDATE_FIELDS], (fields) =>
    listed(fields.textOf('type'), fields.textOf('address'), fields.textOf('port') && `port ${fields.textOf('port')}`),
  ),
  hiddenSpans: unreadSpans,
}
export const CONNECT_ERROR = recordType('signal', 'connect_error', [CONNECTION_ID, ERROR, TEXT], (fields) =>
  fields.textOf('error'),
)
export const UNKNOWN_SIGNAL = recordType('signal', 'unknown_signal', [VERB, CONNECTION_ID, TEXT], (fields) =>
  fields.textOf('verb'),
)

export const SIGNAL_TYPES: readonly RecordType[] = [
  CONNECT_REQUEST,
  CONNECT_RESPONSE,
  CANDIDATE_ADD,
  CONNECT_ERROR,
  UNKNOWN_SIGNAL,
]

function describeSdp(fields: Fields): string {
  const [ufrag, setup] = [fields.textOf('ice_ufrag'), fields.textOf('setup')]
  const candidates = fields.childCount(fields.child('candidates'))
  return listed(
    ufrag && `ufrag ${quote(ufrag)}`,
    setup && `setup ${setup}`,
    candidates > 0 && count(candidates, 'candidate'),
    fields.child('identity') !== ABSENT && 'identity',
  )
}
