import type { LayerRecord } from '../model/record.ts'
import { FilterText } from './filter-text.ts'
import { itemsOf, type Occurrence } from './occurrence.ts'
import { Operands } from './operands.ts'
import { compileComparison, compileMembership } from './relations.ts'
import type { Expression, Operand } from './syntax.ts'
import type { Requirements, Term, Test } from './term.ts'
import type { Vocabulary } from './vocabulary.ts'

export interface Filter {
  matches(record: LayerRecord): boolean
  /** What the user should be told before trusting the result. */
  readonly caveats: readonly string[]
  /** The filter names records of the udp layer, which are hidden by default. */
  readonly namesDatagrams: boolean
  /** False if the filter matches only records of the layers below batches. */
  readonly mayMatchGame: boolean
  /** It must see the records once, in order and on one thread. */
  readonly isStateful: boolean
}

/** Throws Trouble, with a caret, for a wrong name, type or syntax. */
export function compileFilter(text: string, vocabulary: Vocabulary): Filter {
  const source = new FilterText(text)
  const operands = new Operands(source, vocabulary)
  const { holds, requires } = compile(operands, source.expression())
  const allows = (key: string, values: readonly string[]): boolean =>
    requires?.get(key)?.some((value) => values.includes(value)) ?? true
  const mayMatchGame = ['batch', 'game'].some(
    (layer) => allows('layer', [layer]) && allows('name', vocabulary.namesIn(layer)),
  )
  const { namesDatagrams, statefulNames } = operands
  const isStateful = statefulNames > 0
  return { matches: holds, caveats: [...operands.caveats], namesDatagrams, mayMatchGame, isStateful }
}

function compile(operands: Operands, expression: Expression): Test {
  switch (expression.kind) {
    case 'and':
    case 'or': {
      const tests = expression.tests.map((test) => compileRanked(operands, test))
      const requires = expression.kind === 'or' ? eitherOf(tests) : allOf(operands, tests, expression.tests)
      return { ...joined(expression.kind, tests), requires }
    }
    case 'not': {
      const { needsBody, holds } = compile(operands, expression.test)
      return { needsBody, holds: (record) => !holds(record) }
    }
    case 'presence':
      return presence(operands.term(expression.operand))
    case 'comparison':
      return compileComparison(operands, expression)
    case 'membership':
      return compileMembership(operands, expression)
  }
}

/** An operand of `&&` or `||`. Those with a lower rank are tested first. */
interface RankedTest extends Test {
  readonly rank: number
}

/**
 * Header terms go first, so that a body is decoded only if the answer depends on it. Stateful names go last, so that
 * they see only the records that the other tests let through.
 */
function compileRanked(operands: Operands, expression: Expression): RankedTest {
  const statefulBefore = operands.statefulNames
  const test = compile(operands, expression)
  return { ...test, rank: operands.statefulNames > statefulBefore ? 2 : Number(test.needsBody) }
}

function eitherOf(tests: readonly Test[]): Requirements {
  const keys = [...(tests[0].requires?.keys() ?? [])].filter((key) => tests.every(({ requires }) => requires?.has(key)))
  return new Map(keys.map((key) => [key, [...new Set(tests.flatMap(({ requires }) => requires?.get(key) ?? []))]]))
}

/** Refuses tests that no one record can pass together, such as `frame_set && text`. */
function allOf({ source }: Operands, tests: readonly Test[], expressions: readonly Expression[]): Requirements {
  const all = new Map<string, readonly string[]>()
  for (const [index, { requires }] of tests.entries()) {
    for (const [key, values] of requires ?? []) {
      const common = all.get(key)?.filter((value) => values.includes(value)) ?? values
      all.set(key, common)
      if (common.length > 0) continue
      const message = `this can never match, since a filter tests one record at a time and a record has one ${key}`
      source.fail(`${message}; did you mean ||?`, firstOperand(expressions[index]))
    }
  }
  return all
}

function firstOperand(expression: Expression): Operand {
  if ('tests' in expression) return firstOperand(expression.tests[0])
  if (expression.kind === 'not') return firstOperand(expression.test)
  return expression.kind === 'presence' ? expression.operand : expression.left
}

function joined(kind: 'and' | 'or', tests: readonly RankedTest[]): Test {
  const ordered = tests.toSorted((a, b) => a.rank - b.rank)
  const decisive = kind === 'or'
  return {
    needsBody: tests.some(({ needsBody }) => needsBody),
    holds(record) {
      for (const { holds } of ordered) if (holds(record) === decisive) return decisive
      return !decisive
    },
  }
}

function presence({ needsBody, read, isCondition, requires }: Term): Test {
  if (isCondition) return { needsBody, requires, holds: (record) => read(record).some(isSet) }
  return { needsBody, requires, holds: (record) => itemsOf(read(record)).length > 0 }
}

/** A condition gives true or false, or the digits that a mask left. */
function isSet({ value }: Occurrence): boolean {
  return typeof value === 'string' ? /[^0]/.test(value) : value === true
}
