import { junit, type TestCase } from '../../../output/junit.ts'
import { count } from '../../../support/text.ts'
import type { DiffOutcome } from '../difference.ts'
import { HEADING, titleOf } from './lines.ts'
import type { Summary } from './summary.ts'

/** A test case for each direction of each connection, and one with an error if not everything was compared. */
export function junitReport(summary: Summary, outcome: DiffOutcome): string {
  const { a, b, gaps, notes } = outcome
  const cases: TestCase[] = [
    { name: 'Everything was compared', result: gaps.length > 0 ? 'error' : undefined, message: gaps[0], lines: gaps },
    ...summary.sections.map(({ stream, differences, lines }): TestCase => ({
      name: titleOf(stream, String),
      result: differences > 0 ? 'failure' : undefined,
      message: count(differences, 'difference'),
      lines: lines.length === 0 ? [] : [HEADING, ...lines].map(({ text }) => text),
    })),
  ]
  const output = [summary.verdict(outcome), ...summary.advice(), ...notes]
  return junit({ command: 'diff', name: `${a} against ${b}`, cases, output })
}
