import type { LayerRecord } from '../../model/record.ts'
import { itemsOf, type Occurrence } from './occurrence.ts'
import { Operands } from './operands.ts'
import { compileComparison, compileMembership } from './relations.ts'
import { FilterText } from './filter-text.ts'
import type { Expression, Operand } from './syntax.ts'
import { requirementsOf, type Requirements, type Term, type Test } from './term.ts'
import type { Vocabulary } from './vocabulary.ts'

export interface Filter {
  /** Throws Trouble if a baseline's record lacks what the filter needs, such as `frame.len`. */
  matches(record: LayerRecord): boolean
  /** What the user should be told before trusting the result. */
  readonly caveats: readonly string[]
  /** It asks for records of the udp layer, which are hidden by default. */
  readonly namesDatagrams: boolean
  /** False if it asks only about the layers below batches. */
  readonly mayMatchGame: boolean
}

/** Throws Trouble, with a caret, for a wrong name, type or syntax. */
export function compileFilter(text: string, vocabulary: Vocabulary): Filter {
  const source = new FilterText(text)
  const operands = new Operands(source, vocabulary)
  const expression = source.expression()
  const { holds } = compile(operands, expression)
  const mayMatchGame = !isBelowBatches(expression, vocabulary)
  return { matches: holds, caveats: [...operands.caveats], namesDatagrams: operands.namesDatagrams, mayMatchGame }
}

function isBelowBatches(expression: Expression, vocabulary: Vocabulary): boolean {
  const isBelow = (test: Expression): boolean => isBelowBatches(test, vocabulary)
  if ('tests' in expression)
    return expression.kind === 'and' ? expression.tests.some(isBelow) : expression.tests.every(isBelow)
  if (expression.kind === 'not') return false
  const operand = firstOperand(expression)
  return operand.kind === 'word' && vocabulary.isBelowBatches(operand.steps)
}

function compile(operands: Operands, expression: Expression): Test {
  switch (expression.kind) {
    case 'and':
    case 'or': {
      const tests = expression.tests.map((test) => compile(operands, test))
      const requires = expression.kind === 'or' ? eitherOf(tests) : allOf(operands, tests, expression.tests)
      return { ...joined(expression.kind, tests), requires }
    }
    case 'not': {
      const { needsBody, holds } = compile(operands, expression.test)
      return { needsBody, holds: (record) => !holds(record) }
    }
    case 'presence': {
      const term = operands.term(expression.operand)
      return { ...presence(term), requires: requirementsOf(term) }
    }
    case 'comparison':
      return compileComparison(operands, expression)
    case 'membership':
      return compileMembership(operands, expression)
  }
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

/** Header terms go first, so that a body is decoded only if the answer depends on it. */
function joined(kind: 'and' | 'or', tests: readonly Test[]): Test {
  const ordered = tests.toSorted((a, b) => Number(a.needsBody) - Number(b.needsBody))
  const decisive = kind === 'or'
  return {
    needsBody: tests.some(({ needsBody }) => needsBody),
    holds(record) {
      for (const { holds } of ordered) if (holds(record) === decisive) return decisive
      return !decisive
    },
  }
}

function presence({ needsBody, read, isCondition }: Term): Test {
  if (isCondition) return { needsBody, holds: (record) => read(record).some(isSet) }
  return { needsBody, holds: (record) => itemsOf(read(record)).length > 0 }
}

/** A condition gives true or false, or the digits that a mask left. */
function isSet({ value }: Occurrence): boolean {
  return typeof value === 'string' ? /[^0]/.test(value) : value === true
}
