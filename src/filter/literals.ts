// What a value in a filter means depends on the type that it is compared with: 84 is a number, or one byte in hex.
import { MASKED } from '../model/field.ts'
import { shortestFloat32 } from '../support/float32.ts'
import { suggestion } from '../support/text.ts'
import { parseNetwork } from './addresses.ts'
import { numberOf, type Numeric, type Occurrence } from './occurrence.ts'
import type { FilterLiteral } from './syntax.ts'
import type { Term } from './term.ts'
import type { ValueType } from './value-type.ts'

/** A literal, ready to be compared with. */
export interface Comparand {
  /** Below 0 if the value is less, 0 if equal, above 0 if greater, and NaN if the two cannot be compared. */
  readonly order: (occurrence: Occurrence) => number
  readonly number?: Numeric
  /** The name of an enum value, a flag or a choice. Such names have no order. */
  readonly label?: string | undefined
}

const LISTED_LABELS = 12
const WHOLE_NUMBER = /^([-+]?)(0x[0-9a-f]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i
const DECIMAL = /^-?(?:0|[1-9]\d{0,19})$/
const FRACTION = /^[-+]?\d+(\.\d+|(\.\d+)?e[-+]?\d+)$/i
const BYTE_PAIRS = /^([0-9a-f]{2})+$/i
const SEPARATED_BYTES = /^[0-9a-f]{1,2}([:.-][0-9a-f]{1,2})*$/i

export function compare<Compared extends Numeric | string>(a: Compared, b: Compared): number {
  return a < b ? -1 : a > b ? 1 : a <= b ? 0 : NaN
}

/** As in C and Wireshark: 0x10, 0b10000, 020 and 16 are the same. */
export function parseNumber(text: string): Numeric | null {
  if (FRACTION.test(text)) return Number(text)
  const [, sign, digits] = WHOLE_NUMBER.exec(text) ?? []
  if (digits === undefined) return null
  const whole = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n)
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : whole
}

/** `0a:ff`, `0aff`, `0x0aff`, or the bytes of a quoted text. */
export function parseBytes(literal: FilterLiteral): Buffer | null {
  if (literal.kind === 'string') return literal.bytes
  const text = literal.text.replace(/^0x/i, '')
  if (BYTE_PAIRS.test(text)) return Buffer.from(text, 'hex')
  return SEPARATED_BYTES.test(text) ? Buffer.from(text.split(/[:.-]/).map((byte) => parseInt(byte, 16))) : null
}

export function labelsOf({ choices, type }: Term): readonly string[] {
  return choices?.() ?? type.labels()
}

/** Null if the term cannot be compared with the literal. */
export function comparandFor(term: Term, literal: FilterLiteral): Comparand | null {
  const { type } = term
  const { text } = literal
  const isQuoted = literal.kind === 'string'
  if (type.isCalled('guid') && DECIMAL.test(text)) return byGuid(BigInt(text))
  const number = isQuoted || !type.mayBeNumber() ? null : parseNumber(text)
  if (number !== null) return byNumber(number, type)
  if (!isQuoted && /^(true|false)$/i.test(text) && (type.isOpen || type.declares('bool')))
    return byTruth(/^t/i.test(text))
  const label = labelFor(term, text)
  if (label !== null) return { ...byText(label), label: !type.mayBeText() || term.choices ? label : undefined }
  if (term.choices !== undefined) return null
  if (isQuoted && type.forms.some(({ derived, name }) => derived && name.endsWith('name'))) return byName(text)
  if (isQuoted && text !== MASKED && type.isOnly('uuid')) return byText(text.toLowerCase())
  if (type.isIp()) return byAddress(text, type.isCalled('ipv4') ? 4 : 6)
  if (type.isCalled('address')) {
    const address = byAddress(text, null)
    if (address !== null || /^[\d.]+:\d+$/.test(text)) return address ?? byText(text)
    if (!/:\d+$/.test(text) && text !== MASKED) return null
  }
  const bytes = type.declares('bytes') && text !== MASKED ? parseBytes(literal) : null
  if (bytes !== null) return byBytes(bytes, literal, type)
  if (!isQuoted) return null
  // JSON has these as strings, so people copy them with their quotes.
  if (type.declares('long') && !type.mayBeText() && /^-?\d+$/.test(text)) return byNumber(BigInt(text), type)
  const isOddFloat = type.declares('float', 'double') && /^(NaN|-?Infinity)$/.test(text)
  return type.mayBeText() || isOddFloat || text === MASKED ? byText(text) : null
}

/** The message is appended to the term's name. */
export function explainMismatch(term: Term, literal: FilterLiteral, written: string): string {
  const labels = labelsOf(term)
  if (labels.length > 0 && (term.choices !== undefined || !term.type.mayBeText())) {
    const hint = labels.length <= LISTED_LABELS ? `; it takes ${labels.join(', ')}` : suggestion(literal.text, labels)
    return `is never ${written}${hint}`
  }
  if (term.type.isCalled('address')) return `is an address, with or without a port, and never ${written}`
  const fitsInQuotes = literal.kind === 'word' && term.type.mayBeText() && !term.type.isIp()
  return fitsInQuotes
    ? `is compared with text in quotes: "${written}"`
    : `is ${term.type.describe()}, and cannot be compared with ${written}`
}

/** tshark writes "reliable ordered" and "Unconnected Ping". */
function labelFor(term: Term, text: string): string | null {
  const labels = labelsOf(term)
  if (labels.includes(text) || (term.type.declares('flags') && /^bit_\d+$/.test(text))) return text
  const snakeCase = text.toLowerCase().replaceAll(' ', '_')
  return !term.type.mayBeText() && labels.includes(snakeCase) ? snakeCase : null
}

/** A field that is a bool in one version may be an enum of "true" and "false" in another. */
function byTruth(truth: boolean): Comparand {
  const order = (found: Occurrence): number =>
    typeof found.value !== 'string' ? compare(numberOf(found), Number(truth)) : found.value === String(truth) ? 0 : NaN
  return { order }
}

function byNumber(number: Numeric, type: ValueType): Comparand {
  // 65.62000274658203 is how other tools print the float that JSON has as 65.62.
  const isFloat32 = typeof number === 'number' && Math.fround(number) === number
  const asFloat = isFloat32 && type.declares('float') ? shortestFloat32(number) : number
  const isOnlyFloat = (of: ValueType): boolean => asFloat !== number && !of.declares('integer', 'long', 'double')
  return { number, order: (found) => compare(numberOf(found), isOnlyFloat(found.type) ? asFloat : number) }
}

/** A RakNet GUID is 64 bits, which some programs print signed and others unsigned. */
function byGuid(guid: bigint): Comparand {
  const unsigned = (number: bigint): bigint => (number < 0 ? number + 2n ** 64n : number)
  const order = ({ value }: Occurrence): number =>
    typeof value === 'string' && DECIMAL.test(value) ? compare(unsigned(BigInt(value)), unsigned(guid)) : NaN
  return { number: guid, order }
}

function byText(text: string): Comparand {
  return { order: ({ value }) => (typeof value === 'string' ? compare(value, text) : NaN) }
}

/** The name of an id equals the forms that `diff` prints too: without `minecraft:`, and a block with its states. */
function byName(text: string): Comparand {
  const [full, hasStates] = [`minecraft:${text}`, text.endsWith(']')]
  const order = ({ value, withStates }: Occurrence): number => {
    const name = hasStates && withStates ? withStates() : value
    return typeof name !== 'string' ? NaN : name === full ? 0 : compare(name, text)
  }
  return { order }
}

function byAddress(text: string, version: number | null): Comparand | null {
  const network = parseNetwork(text)
  if (network === null || (version !== null && network.version !== version)) return null
  return { order: ({ value }) => (typeof value === 'string' ? network.place(value) : NaN) }
}

/** Quoted text stands for its bytes, as in Wireshark. It also equals the hex that JSON shows. */
function byBytes(bytes: Buffer, literal: FilterLiteral, type: ValueType): Comparand {
  const hex = bytes.toString('hex')
  const shown = literal.kind !== 'string' ? hex : type.mayBeText() ? literal.text : literal.text.toLowerCase()
  return {
    order: ({ value }) =>
      typeof value !== 'string' || value === MASKED ? NaN : value === shown ? 0 : compare(value, hex),
  }
}
