import { field, group, list, type Field } from '../../../model/field.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import type { Tape } from '../../../model/tape.ts'
import { integer, secretText } from '../fields.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import { addCandidate, CANDIDATE_FIELDS, UFRAG_SHAPE } from './candidate.ts'
import { addIdentity, IDENTITY } from './identity.ts'

const UFRAG = field('ice_ufrag', 'text')
const CANDIDATE = group('', CANDIDATE_FIELDS)
const CANDIDATES = list('candidates', CANDIDATE)

/** A value is shown only if it has its shape, so that a damaged line cannot show the credential that follows it. */
const LINES: readonly (readonly [prefix: string, field: Field, shape: RegExp])[] = [
  ['m=', field('media', 'text'), /^[a-z]{1,20} \d{1,5} [A-Z/]{1,20} [a-z\d -]{1,21}$/],
  ['a=ice-ufrag:', UFRAG, UFRAG_SHAPE],
  ['a=ice-pwd:', secretText('ice_pwd'), /^/],
  ['a=ice-options:', field('ice_options', 'text'), /^[a-z\d-]{1,20}(?:[ ,][a-z\d-]{1,20}){0,9}$/],
  ['a=fingerprint:', field('fingerprint', 'text'), /^[\w-]{1,10} [\da-f]{2}(?::[\da-f]{2}){1,63}$/i],
  ['a=setup:', field('setup', 'text'), /^[a-z]{1,10}$/],
  ['a=sctp-port:', integer('sctp_port'), /^\d{1,5}$/],
  ['a=max-message-size:', integer('max_message_size'), /^\d{1,10}$/],
]
const MALFORMED = NETHERNET_PROBLEMS.signalMalformed
const IDENTITY_PREFIX = 'a=identity:'

export const SDP_FIELDS: readonly Field[] = [...LINES.map(([, field]) => field), IDENTITY, CANDIDATES]

interface SdpLine {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** Adds the description's main lines, from `start` on, and gives its ufrag. Malformed ones are reported on `record`. */
export function addSdp(tape: Tape, start: number, record: RecordBuilder | null): string | null {
  const lines = [...tape.source.toString('latin1', start).matchAll(/^[am]=.*/gm)].map(
    ({ 0: text, index }): SdpLine => ({
      start: start + index,
      end: start + index + text.length,
      text,
    }),
  )
  const first = (prefix: string): SdpLine | undefined => lines.find(({ text }) => text.startsWith(prefix))

  let ufrag: string | null = null
  for (const [prefix, field, shape] of LINES) {
    const line = first(prefix)
    const value = line?.text.slice(prefix.length).trimEnd()
    if (line === undefined || value === undefined || !shape.test(value)) continue
    if (field === UFRAG) ufrag = value
    if (field.kind === 'text') tape.addText(field, line.start, line.end, value)
    else tape.add(field, line.start, line.end, Number(value))
  }

  const identity = first(IDENTITY_PREFIX)
  if (identity && !addIdentity(tape, identity.start, identity.end, identity.text.slice(IDENTITY_PREFIX.length))) {
    record?.reportAt(MALFORMED, IDENTITY.name, identity.start, 'is not base64 of an assertion with a token')
  }

  const candidates = lines.filter(({ text }) => text.startsWith('a=candidate:'))
  let malformed: SdpLine | undefined
  tape.open(CANDIDATES, candidates[0]?.start ?? start)
  for (const line of candidates) {
    tape.open(CANDIDATE, line.start)
    const isIntact = addCandidate(tape, line.start, line.end)
    tape.close(line.end)
    if (!isIntact) malformed ??= line
  }
  tape.close(candidates.at(-1)?.end ?? start)
  if (malformed !== undefined)
    record?.reportAt(MALFORMED, CANDIDATES.name, malformed.start, 'has a line that is no candidate')

  if (ufrag === null) record?.reportAt(MALFORMED, UFRAG.name, start, 'is not in the description')
  return ufrag
}
