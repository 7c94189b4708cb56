// tshark's names for a UDP payload. Raw bytes may hold a credential, so without --reveal only some of them are seen.
import type { Layer } from '../../model/layer.ts'
import { MASKED } from '../../model/fields.ts'
import { keyOf, liveRecordOf, type Subject } from './subject.ts'
import { headerTerm, NOTHING, type Term } from './term.ts'
import { typeOf } from './value-type.ts'

const UDP_HEADER = 8
/** A frame set's flags (1) and number (3), and its first frame's flags (1) and length (2). */
export const OPEN_BYTES = 7

/** The layers whose records are a whole UDP payload. */
const WHOLE_DATAGRAMS: ReadonlySet<Layer> = new Set(['udp', 'raknet', 'query'])
const CAVEAT = `udp.payload is masked after ${OPEN_BYTES} bytes where it may hold a credential, as in a frame set: add --reveal`

/** Only bytes that the record's own fields show in full are known to be harmless. */
function mayHoldCredential(subject: Subject): boolean {
  if (subject.layer === 'udp' || subject.name === 'frame_set') return true
  const record = liveRecordOf(subject, 'udp.payload')
  const tape = record.fields()
  if (tape === null || record.bytesRead() < record.bytes.length) return true
  return Array.from({ length: tape.rows }).some((_, row) => tape.field(row).kind === 'masked')
}

export function payloadAliases(reveal: boolean): Record<string, Term> {
  const type = typeOf('bytes')
  return {
    'udp.length': headerTerm(typeOf('integer'), (subject) =>
      WHOLE_DATAGRAMS.has(subject.layer) ? Number(keyOf(subject, 'length')) + UDP_HEADER : null,
    ),
    'udp.payload': {
      type,
      needsBody: true,
      caveat: reveal ? undefined : CAVEAT,
      read(subject) {
        if (!WHOLE_DATAGRAMS.has(subject.layer)) return NOTHING
        const { bytes } = liveRecordOf(subject, 'udp.payload')
        const isOpen = reveal || bytes.length <= OPEN_BYTES || !mayHoldCredential(subject)
        const value = isOpen ? bytes.toString('hex') : bytes.toString('hex', 0, OPEN_BYTES) + MASKED
        return [{ value, type, size: bytes.length }]
      },
    },
  }
}
