import { count } from '../support/count.ts'
import { cut, quote } from '../support/quote.ts'
import { COMPUTED, type Tape } from '../model/tape.ts'

/** A value that is no group or list, for people: cut after about `longest` characters, and not yet escaped. */
export function valueText(tape: Tape, row: number, longest: number): string {
  const { kind } = tape.fields[row]
  if (kind === 'text') return quote(String(tape.value(row)), longest)
  if (kind === 'flags') return `[${tape.flags(row).join(', ')}]`
  if (kind !== 'bytes') return String(tape.value(row))
  const start = tape.values[row]
  if (start === COMPUTED) return cut(String(tape.value(row)), longest)
  const length = tape.ends[row] - start
  const shown = Math.min(length, longest >> 1)
  const hex = tape.source.toString('hex', start, start + shown)
  return shown === length && length > 0 ? hex : `${hex}${hex && '… '}(${count(length, 'byte')})`
}
