// tshark's names for a UDP payload. Raw bytes may hold a credential, so without --reveal only some of them are seen.
import { CLEAR_BYTES } from '../model/bedrock.ts'
import { MASKED } from '../model/field.ts'
import type { Layer } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import { headerTerm, NOTHING, type Term } from './term.ts'
import { typeOf } from './value-type.ts'

const UDP_HEADER = 8

/** The layers whose records are a whole UDP payload. */
const WHOLE_DATAGRAMS: ReadonlySet<Layer> = new Set(['udp', 'raknet', 'query'])
const CAVEAT = `udp.payload is masked after ${CLEAR_BYTES} bytes where it may hold a credential, as in a frame set: add --reveal`

/** Only bytes that the record's own fields show in full are known to be harmless. */
function mayHoldCredential(record: LayerRecord): boolean {
  if (record.type.layer === 'udp' || record.type.name === 'frame_set') return true
  const fields = record.fields()
  if (fields === null || record.bytesRead() < record.bytes.length) return true
  return Array.from({ length: fields.rows }).some((_, row) => fields.field(row).kind === 'masked')
}

export function payloadAliases(reveal: boolean): Record<string, Term> {
  const type = typeOf('bytes')
  return {
    'udp.length': headerTerm(typeOf('integer'), (record) =>
      WHOLE_DATAGRAMS.has(record.type.layer) ? record.length + UDP_HEADER : null,
    ),
    'udp.payload': {
      type,
      needsBody: true,
      caveat: reveal ? undefined : CAVEAT,
      read(record) {
        if (!WHOLE_DATAGRAMS.has(record.type.layer)) return NOTHING
        const { bytes } = record
        const isShown = reveal || bytes.length <= CLEAR_BYTES || !mayHoldCredential(record)
        const value = isShown ? bytes.toString('hex') : bytes.toString('hex', 0, CLEAR_BYTES) + MASKED
        return [{ value, type, size: bytes.length }]
      },
    },
  }
}
