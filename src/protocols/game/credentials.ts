import { field, type Field } from '../../model/field.ts'
import type { Tape } from '../../model/tape.ts'
import { mayHoldToken, tokenSpans } from '../../model/tokens/secrets.ts'

const masks = new WeakMap<Field, Field>()

/** For a packet that holds credentials and does not fit its layout: a misread may have put one in any of its runs. */
export function maskAllRuns(tape: Tape): void {
  for (let row = 0; row < tape.rows; row++) maskRun(tape, row)
}

/** Before `cdn_url` existed, a pack's download link was the `url` of a list beside its content key. */
export function maskLinks(tape: Tape): void {
  for (let row = 0; row < tape.rows; row++) {
    if (tape.fields[row].name === 'url' && String(tape.value(row)).includes('/')) maskRun(tape, row)
  }
}

/** Masks the text and bytes that overlap a signed token in any packet, such as a Login under a broken id. */
export function maskStrayTokens(tape: Tape): void {
  const { source } = tape
  if (tape.reveal || !hasRun(tape) || !mayHoldToken(source)) return
  const spans = tokenSpans(source.toString('latin1'))
  for (let row = 0, next = 0; row < tape.rows; row++) {
    while (next < spans.length && spans[next].end <= tape.starts[row]) next++
    if (next < spans.length && spans[next].start < tape.ends[row]) maskRun(tape, row)
  }
}

function isRun({ kind }: Field): boolean {
  return kind === 'text' || kind === 'bytes'
}

function hasRun(tape: Tape): boolean {
  for (let row = 0; row < tape.rows; row++) if (isRun(tape.fields[row])) return true
  return false
}

function maskRun(tape: Tape, row: number): void {
  const run = tape.fields[row]
  if (tape.reveal || !isRun(run)) return
  const mask = masks.get(run) ?? field(run.name, 'masked', { type: run.type })
  masks.set(run, mask)
  tape.fields[row] = mask
}
