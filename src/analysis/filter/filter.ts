import type { LayerRecord } from '../../model/record.ts'
import { itemsOf, type Occurrence } from './occurrence.ts'
import { Operands } from './operands.ts'
import { compileComparison, compileMembership } from './relations.ts'
import { FilterText } from './filter-text.ts'
import type { Expression } from './syntax.ts'
import type { Term, Test } from './term.ts'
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
  const operand = expression.kind === 'presence' ? expression.operand : expression.left
  return operand.kind === 'word' && vocabulary.isBelowBatches(operand.steps)
}

function compile(operands: Operands, expression: Expression): Test {
  switch (expression.kind) {
    case 'and':
    case 'or':
      return joined(
        expression.kind,
        expression.tests.map((test) => compile(operands, test)),
      )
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
