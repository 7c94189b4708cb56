// Which fields are credentials. Decoders only declare; every output gets its masked fields from here.
import { field, type Field } from './field.ts'
import { MASKED, ROOT, type Fields } from './fields.ts'
import type { Exposure } from './record.ts'
import type { Tape } from './tape.ts'
import { isSecretClaim, mayHoldToken, tokenSpans } from './tokens/secrets.ts'

const masks = new WeakMap<Field, Field>()

/** The fields with their credentials masked. `isExact` says that they were read from every byte, with no fault. */
export function maskedView(tape: Tape, exposure: Exposure, isExact: boolean): Fields {
  if (exposure === 'nowhere') return tape
  const strays = exposure === 'declared' ? [] : strayTokenRows(tape)
  if (exposure === 'stray' && strays.length === 0) return tape
  const view = tape.view()
  const mask = (row: number): void => view.redeclare(row, maskOf(tape.field(row)))
  strays.forEach(mask)
  if (exposure !== 'stray') maskDeclared(tape, view, ROOT, '')
  if (exposure !== 'anywhere') return view
  // A misread may have put a credential into any text or bytes.
  for (let row = 0; row < tape.rows; row++) if (isExact ? isPackLink(tape, row) : isRun(tape.field(row))) mask(row)
  return view
}

/** `claim` is the name of the claim that the row is, or is an item of. */
function maskDeclared(tape: Tape, view: Tape, row: number, claim: string): void {
  const declared = tape.field(row)
  const { kind, secrecy } = declared
  const isSecret = secrecy === 'suspect' && kind === 'text' && isSecretClaim(claim, String(tape.value(row)))
  if (secrecy === 'secret' || isSecret) return view.redeclare(row, maskOf(declared))
  const holdsClaims = secrecy === 'suspect' && kind === 'group'
  for (let child = row + 1, place = 1; child < tape.next(row); child = tape.next(child), place++) {
    if (holdsClaims && isSecretClaim('', tape.name(child))) view.rename(child, `${MASKED}#${place}`)
    maskDeclared(tape, view, child, holdsClaims ? tape.name(child) : claim)
  }
}

/** The text and bytes that overlap a signed token. */
function strayTokenRows(tape: Tape): number[] {
  const rows: number[] = []
  if (!mayHoldToken(tape.source)) return rows
  const spans = tokenSpans(tape.source.toString('latin1'))
  for (let row = 0, next = 0; row < tape.rows; row++) {
    while (next < spans.length && spans[next].end <= tape.start(row)) next++
    if (next < spans.length && spans[next].start < tape.end(row) && isRun(tape.field(row))) rows.push(row)
  }
  return rows
}

/** Before `cdn_url` existed, a pack's download link was the `url` of a list beside its content key. */
function isPackLink(tape: Tape, row: number): boolean {
  const declared = tape.field(row)
  return declared.name === 'url' && isRun(declared) && String(tape.value(row)).includes('/')
}

function isRun({ kind }: Field): boolean {
  return kind === 'text' || kind === 'bytes'
}

function maskOf(declared: Field): Field {
  const mask = masks.get(declared) ?? field(declared.name, 'masked', { type: declared.type })
  masks.set(declared, mask)
  return mask
}
