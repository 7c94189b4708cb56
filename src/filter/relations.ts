// Comparisons, sets, `contains` and `matches`.
import { boundsOfForms, boundsText, overlaps, type Bounds } from './bounds.ts'
import { compare, explainMismatch, labelsOf, parseBytes, comparandFor, type Comparand } from './literals.ts'
import { bytesOf, itemsOf, numberOf, type Occurrence } from './occurrence.ts'
import type { Operands } from './operands.ts'
import { compilePattern } from './pattern.ts'
import type { Comparison, FilterLiteral, Membership, Operand, Ordering, Quantifier } from './syntax.ts'
import type { Term, Test } from './term.ts'

type Check = (found: Occurrence) => boolean

interface Meaning {
  /** Which of a repeated field's values must pass, unless the filter says. */
  readonly quantifier: Quantifier
  readonly passes: (order: number) => boolean
  /** The operator that means the same when the two sides change places. */
  readonly mirror?: Ordering
}

const MEANINGS: Readonly<Record<Ordering, Meaning>> = {
  '==': { quantifier: 'any', passes: (order) => order === 0 },
  '===': { quantifier: 'all', passes: (order) => order === 0 },
  '!=': { quantifier: 'all', passes: (order) => order !== 0 },
  '!==': { quantifier: 'any', passes: (order) => order !== 0 },
  '<': { quantifier: 'any', passes: (order) => order < 0, mirror: '>' },
  '<=': { quantifier: 'any', passes: (order) => order <= 0, mirror: '>=' },
  '>': { quantifier: 'any', passes: (order) => order > 0, mirror: '<' },
  '>=': { quantifier: 'any', passes: (order) => order >= 0, mirror: '<=' },
}

const SINGLE_KEYS = ['name', 'layer', 'direction', 'channel', 'connection', 'frame', 'id']

export function compileComparison(operands: Operands, comparison: Comparison): Test {
  const { left, operator, right } = comparison
  if (operator === 'contains' || operator === 'matches') {
    if (left.kind === 'word' && ['frame', 'udp'].includes(left.text)) {
      operands.source.fail('search udp.payload, or a field such as text.message', left)
    }
    const term = termFor(operands, left, [right])
    const search = operator === 'contains' ? containing : matching
    const check = search(operands, left, term, literalAt(operands, right))
    const names =
      term.choices?.() ?? (term.type.mayBeText() || term.type.declares('bytes', 'flags') ? [] : labelsOf(term))
    if (names.length > 0 && !names.some((value) => check({ value, type: term.type }))) {
      operands.source.fail(`no value of ${operands.source.excerpt(left)} ${operator} this`, right)
    }
    return quantified(term, comparison.quantifier ?? 'any', check)
  }
  const { passes, mirror } = MEANINGS[operator]
  if (isValue(left) && !isValue(right)) {
    return compileComparison(operands, { ...comparison, left: right, operator: mirror ?? operator, right: left })
  }
  const quantifier = comparison.quantifier ?? MEANINGS[operator].quantifier
  const term = termFor(operands, left, [right])
  if (isTerm(operands, term, right)) return betweenTerms(operands, left, term, right, quantifier, passes)
  const comparand = comparandAt(operands, left, term, right, mirror !== undefined)
  const { order, number } = comparand
  const isEquality = operator === '==' || operator === '==='
  const bounds = term.bounds ?? boundsOfType(term)
  const reason = isEquality ? whyNever(term, literalAt(operands, right), comparand, comparand) : null
  if (reason !== null) operands.source.fail(`${operands.source.excerpt(left)} ${reason}`, right)
  if (mirror && number !== undefined && bounds !== null && !bounds.some((end) => passes(compare(end, number)))) {
    operands.source.fail(`${operands.source.excerpt(left)} is ${boundsText(bounds)}, so this is never true`, right)
  }
  const check: Check = (found) => passes(order(found))
  const test = quantified(term, quantifier, check, { isNumber: number !== undefined, holdsIfEmpty: operator === '!=' })
  return isEquality ? requiring(test, operands, left, [comparand]) : test
}

export function compileMembership(operands: Operands, { left, members, quantifier }: Membership): Test {
  const term = termFor(
    operands,
    left,
    members.map(({ low }) => low),
  )
  const ranges = members.map(({ low, high }) =>
    [low, high ?? low].map((end) => comparandAt(operands, left, term, end, high !== null)),
  )
  const check: Check = (found) => ranges.some(([low, high]) => low.order(found) >= 0 && high.order(found) <= 0)
  const reasons = members.map(({ low, high }, at) =>
    whyNever(term, high === null ? literalAt(operands, low) : null, ranges[at][0], ranges[at][1]),
  )
  if (!reasons.includes(null)) operands.source.fail(`${operands.source.excerpt(left)} ${reasons[0]}`, members[0].low)
  const test = quantified(term, quantifier ?? 'any', check, {
    isNumber: ranges.every(([low]) => low.number !== undefined),
  })
  const values = ranges.map(([low]) => low)
  return members.every(({ high }) => high === null) ? requiring(test, operands, left, values) : test
}

function boundsOfType({ type }: Term): Bounds | null {
  return type.isOpen ? null : boundsOfForms(type.forms)
}

/** Why no value of the term lies from `low` to `high`, or null if one may. `literal` is null for a range. */
function whyNever(term: Term, literal: FilterLiteral | null, low: Comparand, high: Comparand): string | null {
  if (low.number !== undefined && high.number !== undefined) {
    const bounds = term.bounds ?? boundsOfType(term)
    if (low.number > high.number) return 'is never in a range that ends before it starts'
    if (bounds !== null && !overlaps(bounds, low.number, high.number))
      return `is ${boundsText(bounds)}, so this is never true`
  }
  return (literal && term.whyNever?.(literal)) ?? null
}

/** Adds to a test of equality that one of a record's own keys must have one of these values. */
function requiring(test: Test, operands: Operands, left: Operand, comparands: readonly Comparand[]): Test {
  if (left.kind !== 'word' || !SINGLE_KEYS.includes(left.text)) return test
  const values = comparands.map(({ label, number }) => label ?? String(number))
  return {
    ...test,
    requires: left.text === 'layer' ? operands.vocabulary.inLayers(values) : new Map([[left.text, values]]),
  }
}

/** `network_id == "minecraft:apple"` asks about the name beside the id. JSON has 64-bit ids in quotes too. */
function termFor(operands: Operands, left: Operand, values: readonly Operand[]): Term {
  const term = operands.term(left)
  const areNames = values.every((value) => value.kind === 'string' && !/^-?\d+$/.test(value.text))
  return areNames && term.named !== undefined ? term.named : term
}

/** Flags count as one number when compared with a number, and otherwise as a list of names. */
function quantified(
  term: Term,
  quantifier: Quantifier,
  check: Check,
  { isNumber = false, holdsIfEmpty = false }: { isNumber?: boolean; holdsIfEmpty?: boolean } = {},
): Test {
  return {
    needsBody: term.needsBody,
    requires: term.requires,
    holds(record) {
      const found = term.read(record)
      if (found.length === 0) return false
      const items = isNumber && found[0].type.declares('flags') ? found : itemsOf(found)
      return quantifier === 'any' ? items.some(check) : items.every(check) && (holdsIfEmpty || items.length > 0)
    },
  }
}

function isValue(operand: Operand): boolean {
  return operand.kind === 'string' || (operand.kind === 'word' && /^[-+\d:]/.test(operand.text))
}

/** A word on the right is taken for a value where that is possible: `name == text`. */
function isTerm({ vocabulary }: Operands, left: Term, right: Operand): boolean {
  if (right.kind !== 'word') return right.kind !== 'string'
  const literal = left.interpret?.(right) ?? right
  if (isValue(right) || typeof literal === 'string' || comparandFor(left, literal) !== null) return false
  const term = vocabulary.find(right.steps)
  return term === null ? right.steps.length > 1 && labelsOf(left).length === 0 : !term.type.isCalled('records')
}

function literalAt({ source }: Operands, operand: Operand): FilterLiteral {
  return operand.kind === 'word' || operand.kind === 'string' ? operand : source.fail('expected a value here', operand)
}

function comparandAt(operands: Operands, left: Operand, term: Term, right: Operand, needsOrder: boolean): Comparand {
  const { source } = operands
  const written = literalAt(operands, right)
  const literal = term.interpret?.(written) ?? written
  if (typeof literal === 'string') return source.fail(literal, right)
  if (term.type.isCalled('records')) {
    source.fail(`${source.excerpt(left)} picks records, and has no value: name one of its fields`, left)
  }
  const comparand = comparandFor(term, literal)
  if (comparand === null) {
    return source.fail(`${source.excerpt(left)} ${explainMismatch(term, literal, source.excerpt(right))}`, right)
  }
  if (needsOrder && comparand.label !== undefined) source.fail('names have no order: use == or in {…}', right)
  operands.namesDatagrams ||= term.choices !== undefined && ['udp', 'datagram'].includes(literal.text)
  return comparand
}

function betweenTerms(
  operands: Operands,
  left: Operand,
  a: Term,
  right: Operand,
  quantifier: Quantifier,
  passes: Meaning['passes'],
): Test {
  const b = operands.term(right)
  const areNumbers = a.type.mayBeNumber() && b.type.mayBeNumber()
  const areTexts = (a.type.mayBeText() && b.type.mayBeText()) || (a.type.declares('bytes') && b.type.declares('bytes'))
  if (!areNumbers && !areTexts) {
    operands.refuse(right, b, `and ${operands.source.excerpt(left)} is ${a.type.describe()}`)
  }
  const order = (x: Occurrence, y: Occurrence): number => {
    const byNumber = areNumbers ? compare(numberOf(x), numberOf(y)) : NaN
    const isText = typeof x.value === 'string' && typeof y.value === 'string' && Number.isNaN(byNumber)
    return isText ? compare(String(x.value), String(y.value)) : byNumber
  }
  return {
    needsBody: a.needsBody || b.needsBody,
    holds(record) {
      const [xs, ys] = [a.read(record), b.read(record)]
      if (xs.length === 0 || ys.length === 0) return false
      const method = quantifier === 'any' ? 'some' : 'every'
      return xs[method]((x) => ys[method]((y) => passes(order(x, y))))
    },
  }
}

function containing(operands: Operands, left: Operand, term: Term, literal: FilterLiteral): Check {
  const { type } = term
  // A set of flags contains a flag, not a part of one's name.
  if (type.declares('flags') && !type.mayBeText()) {
    const { order } = comparandAt(operands, left, term, { ...literal, kind: 'string', bytes: Buffer.alloc(0) }, false)
    return (found) => order(found) === 0
  }
  if (type.declares('bytes')) {
    const bytes = parseBytes(literal) ?? operands.source.fail('expected bytes here, such as 0a:ff, or "text"', literal)
    return (found) => bytesOf(found)?.includes(bytes) ?? false
  }
  if (!type.mayBeText() && !type.declares('enum')) operands.refuse(left, term, 'and contains takes text or bytes')
  return ({ value }) => typeof value === 'string' && value.includes(literal.text)
}

function matching(operands: Operands, left: Operand, term: Term, literal: FilterLiteral): Check {
  const { source } = operands
  const { type } = term
  if (!type.mayBeText() && !type.declares('bytes', 'enum', 'flags')) {
    operands.refuse(left, term, 'and matches takes text or bytes')
  }
  if (literal.kind !== 'string') return source.fail('a pattern goes in quotes', literal)
  const isBinary = type.declares('bytes') && !type.mayBeText()
  const matches = compilePattern(isBinary ? literal.bytes.toString('latin1') : literal.text, (predicate) =>
    source.fail(`this pattern ${predicate}`, literal),
  )
  if (isBinary) return (found) => matches(bytesOf(found)?.toString('latin1') ?? '')
  return ({ value }) => typeof value === 'string' && matches(value)
}
