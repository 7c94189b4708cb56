// Anonymizes the records below the game layer. Numbers are kept, and bytes, addresses, ids and text are replaced.
import { isIP } from 'node:net'
import { parseEndpoint } from '../../model/address.ts'
import { field, ROOT, type Field, type Fields } from '../../model/field.ts'
import type { SideView } from '../../model/connection.ts'
import type { Origin } from '../../model/origin.ts'
import type { LayerRecord } from '../../model/record.ts'
import { BLANK } from '../../credentials/masked-bytes.ts'
import type { Problem } from '../../model/problem.ts'
import type { Tape } from '../../model/tape.ts'
import { memoised } from '../../support/memoised.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { JSON_KEYS, JSON_TIMES, LOWER_COUNTERS, LOWER_LABELS, LOWER_WORD, LOWER_WORDS, VERSION } from './allowed.ts'
import type { Pseudonyms } from './pseudonyms.ts'

const LONGEST_PLAIN_NUMBER = 1e6
/** Finds what a problem's message may quote from the capture: text, an address, an id or a DTLS random. */
const FROM_CAPTURE =
  /"(?:[^"\\]|\\.)*"|\b\d{1,3}(?:\.\d{1,3}){3}\b|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}|[\da-f]{32,}|\d{12,}/gi
/** Problems of a packet log quote these JSON keys, which are not from the capture. */
const LOG_KEY = /^"(?:hex|id|body|direction|sender|target)"$/

/** Printers cache every field declaration that they see, so each is made only once. */
const asText = memoised(Infinity, ({ name, type }: Field) => field(name, 'text', { type }))

/** The fields are anonymized only when they are asked for, which `-w` never does. */
export function anonymizeLowerRecord(
  original: LayerRecord,
  origin: Origin,
  side: SideView | null,
  pseudonyms: Pseudonyms,
): LayerRecord {
  const { number, parent, frames, type, channel, length } = original
  const problems = original.problems().map(anonymizeProblem)
  const bytes = Buffer.allocUnsafe(original.bytes.length).fill(BLANK)
  const bytesRead = original.bytesRead()
  let anonymized: Fields | null | undefined
  const fields = (): Fields | null => {
    if (anonymized !== undefined) return anonymized
    const shown = original.fields()
    return (anonymized = shown && anonymizeFields(shown, pseudonyms))
  }
  // prettier-ignore
  const record: LayerRecord = {
    number, parent, frames, type, origin, side, channel, length, bytes, header: null, context: null, passwords: [],
    fields,
    unmasked: fields,
    content: () => null,
    shownBytes: () => bytes,
    problems: () => problems,
    bytesRead: () => bytesRead,
    keep() {
      fields()
      return record
    },
  }
  return record
}

function anonymizeFields(fields: Fields, pseudonyms: Pseudonyms): Fields {
  const copy = (fields as Tape).copy(NO_BYTES)
  const replaced = (text: string): string =>
    pseudonyms.text(Buffer.from(text).toString('latin1')).replace(/\xc2\xa7/g, '§')
  const visit = (row: number, name: string): void => {
    const declared = fields.field(row)
    const { kind } = declared
    if (kind === 'group' || kind === 'list') {
      for (const child of fields.children(row)) {
        const childName = kind === 'list' ? name : fields.name(child)
        const isFromCapture = kind === 'group' && fields.field(child).name === '' && !JSON_KEYS.has(childName)
        if (isFromCapture) copy.rename(child, replaced(childName))
        visit(child, childName)
      }
      return
    }
    const text = String(fields.value(row))
    const isId =
      kind === 'long'
        ? !LOWER_COUNTERS.test(name)
        : kind === 'double' && Math.abs(Number(text)) > LONGEST_PLAIN_NUMBER && !JSON_TIMES.has(name)
    if (kind === 'bytes') copy.retext(row, 'ff'.repeat(text.length / 2))
    else if (declared.type === 'sentence') copy.retext(row, text.replace(FROM_CAPTURE, '…'))
    else if (kind === 'text')
      copy.retext(row, isAllowed(text, name) ? text : (addressIn(text, pseudonyms) ?? replaced(text)))
    else if (isId) {
      copy.redeclare(row, asText(declared))
      copy.retext(row, within64Bits(replaced(text)))
    }
  }
  visit(ROOT, '')
  return copy
}

export function anonymizeProblem<Found extends Problem>(problem: Found): Found {
  return { ...problem, message: problem.message.replace(FROM_CAPTURE, (found) => (LOG_KEY.test(found) ? found : '…')) }
}

/** A GUID's pseudonym has the same number of digits, so it may not fit in 64 bits. */
function within64Bits(digits: string): string {
  return /^\d{20}$/.test(digits) ? String(BigInt.asUintN(64, BigInt(digits))) : digits
}

function isAllowed(text: string, name: string): boolean {
  if (name.endsWith('version')) return VERSION.test(text)
  return LOWER_LABELS.has(text) || (LOWER_WORDS.has(name) && LOWER_WORD.test(text))
}

function addressIn(text: string, pseudonyms: Pseudonyms): string | null {
  if (isIP(text) !== 0) return pseudonyms.address(text)
  const parsed = parseEndpoint(text)
  return parsed === undefined ? null : pseudonyms.endpoint(parsed).text
}
