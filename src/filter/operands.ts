import { CLEAR_BYTES } from '../model/bedrock.ts'
import { MASKED } from '../model/field.ts'
import type { Value } from '../model/json.ts'
import { count, suggestion } from '../support/text.ts'
import { NOT_NEGATIVE } from './bounds.ts'
import type { FilterText } from './filter-text.ts'
import { parseBytes, parseNumber } from './literals.ts'
import { bytesOf, itemsOf, numberOf, type Occurrence } from './occurrence.ts'
import type { ByteRange, FilterLiteral, Operand, TextRange, BareWord } from './syntax.ts'
import { NOTHING, type Term } from './term.ts'
import { typeOf, type ValueType } from './value-type.ts'
import type { Vocabulary } from './vocabulary.ts'

const INTEGER = typeOf('integer')
const LONG = typeOf('long')
const BYTES = typeOf('bytes')
const TEXT = typeOf('text')

/** Checks the operands of one filter, and makes terms of them. */
export class Operands {
  /** What the user should be told about the terms made so far. */
  readonly caveats = new Set<string>()
  namesDatagrams = false
  /** How many of the names so far depend on the record that was read before. */
  statefulNames = 0

  constructor(
    readonly source: FilterText,
    readonly vocabulary: Vocabulary,
  ) {}

  term(operand: Operand): Term {
    const term = this.compile(operand)
    if (term.caveat !== undefined) this.caveats.add(term.caveat)
    return term
  }

  /** Throws a message with the operand's type, followed by `what`. */
  refuse(operand: TextRange, { type }: Term, what: string): never {
    this.source.fail(`${this.source.excerpt(operand)} is ${type.describe()}, ${what}`, operand)
  }

  private compile(operand: Operand): Term {
    switch (operand.kind) {
      case 'word':
        return this.name(operand)
      case 'string':
        return this.source.fail('expected a name here, not text in quotes', operand)
      case 'slice':
        return this.slice(operand.operand, this.name(operand.operand), operand.ranges)
      case 'mask':
        return this.mask(operand.operand, operand.mask)
      case 'call':
        return this.call(operand.name, operand.argument, operand.start)
    }
  }

  private name(word: BareWord): Term {
    const { steps, start } = word
    const term = this.vocabulary.find(steps)
    this.namesDatagrams ||= steps[0] === 'datagram'
    if (term?.isStateful) this.statefulNames++
    if (term !== null) return term
    // On a field that is not a list, a final index is a slice of one byte.
    const offset = steps.at(-1)
    const whole = typeof offset === 'number' ? this.vocabulary.find(steps.slice(0, -1)) : null
    if (whole !== null && typeof offset === 'number') {
      return this.slice({ start, end: start + word.text.lastIndexOf('[') }, whole, [{ offset, length: 1, last: null }])
    }
    const isKnown = this.vocabulary.find(steps.filter((step) => typeof step === 'string')) !== null
    if (isKnown) this.source.fail('only a list takes an index', word)
    if (/^[-+\d:]/.test(word.text)) this.source.fail('expected a name here, not a value', word)
    return this.source.fail(this.vocabulary.explain(steps), word)
  }

  private call(name: string, argument: Operand, start: number): Term {
    const functions = ['len', 'count', 'lower', 'upper']
    if (!functions.includes(name)) {
      this.source.fail(`there is no function ${name}${suggestion(name, functions)}`, {
        start,
        end: start + name.length,
      })
    }
    const term = this.compile(argument)
    if (name === 'count') return countOf(term)
    if (name === 'len') {
      if (!holdsBytes(term.type)) this.refuse(argument, term, 'and len() takes text or bytes; count() counts values')
      return {
        ...derived(term, INTEGER, (found) => found.size ?? bytesOf(found)?.length ?? null),
        bounds: NOT_NEGATIVE,
      }
    }
    if (!term.type.mayBeText()) this.refuse(argument, term, `and ${name}() takes text`)
    const convert = (text: string): string => (name === 'lower' ? text.toLowerCase() : text.toUpperCase())
    return {
      ...derived(term, TEXT, ({ value }) => (typeof value === 'string' ? convert(value) : null)),
      whyNever: ({ text }) => (convert(text) === text ? null : `is always in ${name} case`),
    }
  }

  private slice(operand: TextRange, term: Term, ranges: readonly ByteRange[]): Term {
    if (!holdsBytes(term.type) || term.type.isIp()) this.refuse(operand, term, 'and only text and bytes have slices')
    const sliced = derived(term, BYTES, (found) => {
      const bytes = bytesOf(found)
      if (bytes === null) return null
      const bounds = ranges.map((range) => boundsOf(range, found.size ?? bytes.length))
      if (bounds.some(([from, to]) => from < 0 || from >= to || to > bytes.length)) return null
      return bounds.map(([from, to]) => bytes.toString('hex', from, to)).join('')
    })
    const isNeverMasked = ranges.every((range) => boundsOf(range, Infinity)[1] <= CLEAR_BYTES)
    const size = ranges.reduce((sum, { length }) => sum + (length ?? NaN), 0)
    const whyNever = (literal: FilterLiteral): string | null =>
      literal.kind === 'word' && size > 0 && parseBytes(literal)?.length !== size ? `has ${count(size, 'byte')}` : null
    return { ...sliced, whyNever, caveat: isNeverMasked ? undefined : term.caveat }
  }

  private mask(operand: Operand, mask: Operand): Term {
    const term = this.term(operand)
    const { type } = term
    if (!type.isOpen && !type.declares('integer', 'long', 'enum', 'flags')) {
      if (!type.declares('bytes')) this.refuse(operand, term, 'and & takes whole numbers, flags or bytes')
      const bytes = mask.kind === 'word' ? parseBytes(mask) : null
      return maskedBytes(term, bytes ?? this.source.fail('expected bytes here, such as 0f:ff', mask))
    }
    const bits = mask.kind === 'word' ? parseNumber(mask.text) : null
    if (bits === null || !Number.isInteger(Number(bits))) this.source.fail('expected a whole number here', mask)
    return maskedNumber(term, BigInt(bits))
  }
}

function holdsBytes(type: ValueType): boolean {
  return type.mayBeText() || type.declares('bytes')
}

/** Maps each value of a term. A result of null is dropped, and so is a masked credential. */
function derived({ needsBody, read, requires }: Term, type: ValueType, valueOf: (found: Occurrence) => Value): Term {
  return {
    type,
    needsBody,
    requires,
    read: (record) =>
      read(record).flatMap((found) => {
        const value = found.value === MASKED ? null : valueOf(found)
        return value === null ? [] : { value, type }
      }),
  }
}

/** A name that the record lacks has no count, as in Wireshark. An empty list has the count 0. */
function countOf({ needsBody, read, requires }: Term): Term {
  return {
    type: INTEGER,
    bounds: NOT_NEGATIVE,
    requires,
    needsBody,
    read(record) {
      const found = read(record)
      return found.length === 0 ? NOTHING : [{ value: itemsOf(found).length, type: INTEGER }]
    },
  }
}

function boundsOf({ offset, length, last }: ByteRange, size: number): [number, number] {
  const place = (index: number): number => (index < 0 ? size + index : index)
  return [place(offset), length !== null ? place(offset) + length : last !== null ? place(last) + 1 : size]
}

function maskedNumber(term: Term, bits: bigint): Term {
  const masked = derived(term, LONG, (found) => {
    const number = numberOf(found)
    return Number.isInteger(Number(number)) ? String(BigInt(number) & bits) : null
  })
  const whyNever = ({ text }: FilterLiteral): string | null => {
    const number = parseNumber(text)
    return number !== null && Number.isInteger(Number(number)) && BigInt(number) & ~bits
      ? 'has only the bits of its mask'
      : null
  }
  return { ...masked, whyNever, isCondition: true }
}

function maskedBytes(term: Term, mask: Buffer): Term {
  const masked = derived(term, BYTES, (found) => {
    const bytes = bytesOf(found)
    if (bytes?.length !== mask.length) return null
    return Buffer.from(bytes.map((byte, index) => byte & mask[index])).toString('hex')
  })
  return { ...masked, isCondition: true }
}
