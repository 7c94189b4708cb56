import type { RecordType } from '../../model/record.ts'
import { DISCOVERY_TYPES } from './discovery/records.ts'
import { DTLS_TYPES } from './dtls/records.ts'
import { SCTP_TYPES } from './sctp/records.ts'
import { HTTP_TYPES } from './signal/http-records.ts'
import { SIGNAL_TYPES } from './signal/records.ts'
import { STUN_TYPES } from './stun/records.ts'

export const NETHERNET_TYPES: readonly RecordType[] = [
  ...DISCOVERY_TYPES,
  ...HTTP_TYPES,
  ...SIGNAL_TYPES,
  ...STUN_TYPES,
  ...DTLS_TYPES,
  ...SCTP_TYPES,
]
