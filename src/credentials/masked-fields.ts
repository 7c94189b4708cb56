// Masks the fields that are credentials. Decoders only declare them, and every output gets its fields from here.
import { createHmac, randomBytes } from 'node:crypto'
import { ABSENT, field, MASKED, pathFinder, ROOT, rowsWhere, type Field, type Fields } from '../model/field.ts'
import type { CredentialRisk, HiddenSpan, HiddenText, LayerRecord, Span } from '../model/record.ts'
import { Tape } from '../model/tape.ts'
import { isBlank } from './masked-bytes.ts'
import { isSecretClaim, mayHoldToken, tokenSpans } from './secrets.ts'

/** The credentials that stay the same from run to run, and are too random to guess: a pack's key and link. */
const STABLE: ReadonlySet<string> = new Set(['content_key', 'cdn_url', 'url'])
const DIGEST_DIGITS = 32

/** A new key for each process, so that nobody can test a guessed password against a digest. */
const PASSWORD_KEY = randomBytes(16)

const masks = new WeakMap<Field, Field>()

/** The fields with their credentials masked. `isExact` says that they were read from every byte, with no fault. */
export function maskedView(
  tape: Tape,
  credentialRisk: CredentialRisk,
  isExact: boolean,
  passwords: readonly HiddenText[] = [],
): Tape {
  if (credentialRisk === 'none') return tape
  const tokenRows = credentialRisk === 'declared_fields' ? [] : rowsWithTokens(tape)
  const roots = tape.rowsWithDetail().filter((row) => isSecretClaim('', tape.detail(row)))
  if (credentialRisk === 'scan_text' && tokenRows.length + roots.length + passwords.length === 0) return tape
  const view = tape.view()
  for (const row of roots) view.setDetail(row, MASKED)
  const mask = (row: number): void => maskRow(tape, view, row)
  for (const { row, spans } of passwords) {
    if (row === ABSENT) continue
    const text = String(tape.value(row))
    view.retext(row, maskedText(text, spans))
    if (tokenRows.length === 0 && credentialRisk === 'scan_text') view.setDetail(row, passwordDigest(text, spans))
  }
  for (const row of tokenRows) {
    if (isTextOrBytes(tape.field(row))) mask(row)
    else if (tape.field(row).kind === 'group') maskNames(tape, view, row)
  }
  if (credentialRisk !== 'scan_text') maskDeclared(tape, view, ROOT, '')
  if (credentialRisk !== 'mask_all_if_malformed') return view
  // A misread may have put a credential into any text or bytes.
  for (let row = 0; row < tape.rows; row++)
    if (isExact ? isPackLink(tape, row) : isTextOrBytes(tape.field(row))) mask(row)
  if (isExact) addDigests(tape, view, ROOT)
  return view
}

/** A record's masked fields, with more of their text masked. `hidden` includes the passwords of its rows. */
export function withHiddenText(record: LayerRecord, hidden: readonly HiddenText[]): Fields | null {
  const [shown, unmasked] = [record.fields(), record.unmasked()]
  if (!(shown instanceof Tape) || unmasked === null) return shown
  const view = shown.view()
  for (const { row, spans } of hidden.filter(({ row }) => row !== ABSENT)) {
    if (view.field(row).kind === 'text') view.retext(row, maskedText(String(unmasked.value(row)), spans))
    else maskRow(shown, view, row)
  }
  return view
}

/** Lets diff tell that two passwords differ. Empty if there are only tokens, or if a written file has blanked them. */
function passwordDigest(text: string, spans: readonly HiddenSpan[]): string {
  const passwords = spans.flatMap(({ start, end, isRandom }) => (isRandom ? [] : text.slice(start, end)))
  if (passwords.every((password) => /^(?:[*\s]|\[masked\])*$/.test(password))) return ''
  return createHmac('sha256', PASSWORD_KEY).update(JSON.stringify(passwords)).digest('base64')
}

/** Sorts the spans, and merges those that overlap. */
export function mergedSpans(spans: HiddenSpan[]): HiddenSpan[] {
  const apart: HiddenSpan[] = []
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1)
    if (last === undefined || span.start > last.end) apart.push(span)
    else
      apart[apart.length - 1] = {
        ...(span.isRandom ? last : span),
        start: last.start,
        end: Math.max(last.end, span.end),
      }
  }
  return apart
}

/** Attaches the digests that a log has stored, by path, to the blanked credentials of its packet. */
export function withDigests(view: Tape, digests: Readonly<Record<string, string>> | undefined): Tape {
  if (digests === undefined) return view
  const rowAt = pathFinder(view)
  for (const [path, digest] of Object.entries(digests)) {
    const row = rowAt(path)
    if (row !== ABSENT && view.field(row).kind === 'masked' && view.detail(row) === '') view.setDetail(row, digest)
  }
  return view
}

/** An empty value is not masked. It reveals nothing, and a missing credential may be the bug that the user seeks. */
function maskRow(tape: Tape, view: Tape, row: number): void {
  if (tape.value(row) !== '') view.redeclare(row, maskOf(tape.field(row)))
}

function addDigests(tape: Tape, view: Tape, parent: number): void {
  for (const row of tape.children(parent)) {
    const digest = view.field(row).kind === 'masked' ? credentialDigest(tape, row, parent) : ''
    if (digest !== '') view.setDetail(row, digest)
    else addDigests(tape, view, row)
  }
}

/**
 * Lets diff compare a pack's key or link that it may not show. The pack's id is the salt, so one key in two packs gives
 * two digests, and digests cannot be precomputed. Returns '' for any other field, and for a masked one.
 */
export function credentialDigest(fields: Fields, row: number, parent: number): string {
  const { name, kind } = fields.field(row)
  if (kind !== 'text' || !STABLE.has(name) || /^\**$/.test(String(fields.value(row)))) return ''
  const salt = `bedshark ${name} ${fields.textOf('uuid', parent) || fields.textOf('id', parent)}`
  return createHmac('sha256', salt)
    .update(String(fields.value(row)))
    .digest('hex')
    .slice(0, DIGEST_DIGITS)
}

/** Masks the tokens in a field's path before a message quotes it, since an NBT name may be a token. */
export function withoutTokens(text: string): string {
  return maskedText(text, tokenSpans(text))
}

/** Replaces each span of a text, by default with `[masked]`. */
export function maskedText(text: string, spans: readonly Span[], mask?: (length: number) => string): string {
  const shown = spans.map(
    ({ start, end }, at) => text.slice(spans[at - 1]?.end ?? 0, start) + (mask?.(end - start) ?? MASKED),
  )
  return shown.join('') + text.slice(spans.at(-1)?.end ?? 0)
}

/** `claim` is the name of the claim that the row is, or is an item of. */
function maskDeclared(tape: Tape, view: Tape, row: number, claim: string): void {
  const declared = tape.field(row)
  const { kind, secrecy } = declared
  const isSecret = secrecy === 'suspect' && kind === 'text' && isSecretClaim(claim, String(tape.value(row)))
  if (secrecy === 'secret' || isSecret) return maskRow(tape, view, row)
  const holdsClaims = secrecy === 'suspect' && kind === 'group'
  if (holdsClaims) maskNames(tape, view, row)
  for (let child = row + 1; child < tape.next(row); child = tape.next(child)) {
    maskDeclared(tape, view, child, holdsClaims ? tape.name(child) : claim)
  }
}

/** The names of claims and NBT tags come from the capture, and so may be tokens. */
function maskNames(tape: Tape, view: Tape, group: number): void {
  tape.children(group).forEach((child, at) => {
    if (isSecretClaim('', tape.name(child))) view.rename(child, `${MASKED}#${at + 1}`)
  })
}

/** The rows that overlap a signed token, with their values or their names. */
function rowsWithTokens(tape: Tape): number[] {
  if (!mayHoldToken(tape.source)) return []
  const spans = tokenSpans(tape.source.toString('latin1'))
  let next = 0
  return rowsWhere(tape, (_, row) => {
    while (next < spans.length && spans[next].end <= tape.start(row)) next++
    return next < spans.length && spans[next].start < tape.end(row)
  })
}

/** Before `cdn_url` existed, a pack's download link was the `url` of a list beside its content key. */
function isPackLink(tape: Tape, row: number): boolean {
  const declared = tape.field(row)
  const text = declared.name === 'url' && isTextOrBytes(declared) ? String(tape.value(row)) : ''
  return text.includes('/') || isBlank(text)
}

function isTextOrBytes({ kind }: Field): boolean {
  return kind === 'text' || kind === 'bytes'
}

function maskOf(declared: Field): Field {
  const mask = masks.get(declared) ?? field(declared.name, 'masked', { type: declared.type })
  masks.set(declared, mask)
  return mask
}
