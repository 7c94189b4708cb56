import { field, type Field } from '../../../model/field.ts'
import type { Tape } from '../../../model/tape.ts'
import { integer, secretText } from '../fields.ts'

/** A word of the line, with the shape that it must have to be shown. */
type CandidateWord = readonly [field: Field, shape: RegExp]

const number = (name: string): CandidateWord => [integer(name), /^\d{1,10}$/]
const host = (name: string): CandidateWord => [field(name, 'text'), /^(?=.*[.:])[\w.:%-]{2,255}$/]
const text = (name: string, shape: RegExp): CandidateWord => [field(name, 'text'), shape]

export const UFRAG_SHAPE = /^[\w+/=#-]{1,256}$/

// RFC 8839 section 5.1: six words in fixed places, then pairs of a name and a value.
const FIXED = [
  text('foundation', /^[\w+/]{1,32}$/),
  number('component'),
  text('transport', /^[a-z]{3,6}$/i),
  number('priority'),
  host('address'),
  number('port'),
]
const NAMED = new Map<string, CandidateWord>([
  ['typ', text('type', /^[a-z]{1,10}$/)],
  ['raddr', host('related_address')],
  ['rport', number('related_port')],
  ['tcptype', text('tcp_type', /^[a-z]{1,10}$/)],
  ['generation', number('generation')],
  ['ufrag', text('ufrag', UFRAG_SHAPE)],
  ['network-id', number('network_id')],
  ['network-cost', number('network_cost')],
])
/** Only where the other fields do not account for all of it. */
const LINE = secretText('text')

export const CANDIDATE_FIELDS: readonly Field[] = [...[...FIXED, ...NAMED.values()].map(([field]) => field), LINE]

/** Adds the fields of the candidate in these bytes of the tape's source. Returns false if it is malformed. */
export function addCandidate(tape: Tape, start: number, end: number): boolean {
  const line = tape.source.toString('latin1', start, end).trimEnd()
  // go-nethernet writes the prefix twice, and its peers accept that.
  const [prefix = ''] = /^(?:a=)?(?:candidate:){1,2}/.exec(line) ?? []
  const words = line.slice(prefix.length).split(' ')
  const isIntact = prefix !== '' && FIXED.every(([, shape], index) => shape.test(words[index] ?? ''))
  const shown = new Set<CandidateWord>()
  let at = start + prefix.length
  words.forEach((value, index) => {
    const word = index < FIXED.length ? FIXED[index] : index % 2 === 1 ? NAMED.get(words[index - 1]) : undefined
    if (isIntact && word !== undefined && !shown.has(word) && word[1].test(value)) {
      shown.add(word)
      tape.add(word[0], at, at + value.length, word[0].kind === 'text' ? at : Number(value))
    }
    at += value.length + 1
  })
  if (2 * shown.size - FIXED.length !== words.length) tape.addText(LINE, start, end, line)
  return isIntact
}
