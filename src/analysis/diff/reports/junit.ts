import { count } from '../../../support/text.ts'
import { testCase, xml } from '../../../output/markup.ts'
import type { Summary, Section } from './summary.ts'
import { HEADING, titleOf } from './lines.ts'
import type { DiffOutcome } from './report.ts'

/** A test case for each direction of each connection, and one that errs if not everything was compared. */
export function junitReport(summary: Summary, outcome: DiffOutcome): string {
  const { sections } = summary
  const { a, b, gaps, notes } = outcome
  const failures = sections.filter(({ differences }) => differences > 0).length
  const counts = `tests="${sections.length + 1}" failures="${failures}" errors="${Math.min(gaps.length, 1)}"`
  const error = gaps.length === 0 ? null : `<error message="${xml(gaps[0])}">${gaps.map(xml).join('\n')}</error>`
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="bedshark diff" ${counts}>`,
    `  <testsuite name="${xml(`${a} against ${b}`)}" ${counts}>`,
    testCase('bedshark.diff', 'Everything was compared', error),
    ...sections.map((section) => testCase('bedshark.diff', titleOf(section.stream, String), failure(section))),
    `    <system-out>${[summary.verdict(outcome), ...summary.advice(), ...notes].map(xml).join('\n')}</system-out>`,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n')
}

function failure({ differences, lines }: Section): string | null {
  if (differences === 0) return null
  const texts = lines.length === 0 ? [] : [HEADING, ...lines].map(({ text }) => xml(text))
  return `<failure message="${count(differences, 'difference')}">${texts.join('\n')}</failure>`
}
