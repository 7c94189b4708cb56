import { escapeControls } from '../../output/escape.ts'
import { junit, type TestCase } from '../../output/junit.ts'
import { code, fenced } from '../../output/markup.ts'
import type { Palette } from '../../output/palette.ts'
import { labelled } from '../../output/text/words.ts'
import { framesOf, placeOf, verdictOf, type CheckResult, type ProblemGroup } from './result.ts'

/** A comment on GitHub holds 65,536 characters. */
const MARKDOWN_GROUPS = 50

/** A heading and a message for each group, and a line that sums up. */
export function textReport(result: CheckResult, palette: Palette): string {
  const groupLines = (group: ProblemGroup): string[] => {
    const heading = [
      palette[group.severity](group.severity) + ' '.repeat(11 - group.severity.length),
      palette.strong(group.code),
      escapeControls(placeOf(group)),
      palette.faint(framesOf(group)),
    ]
    return [heading.filter(Boolean).join('  '), ...labelled(palette, '', group.message), '']
  }
  const isClean = result.groups.length === 0 && result.unseen === null
  const verdict = isClean ? palette.good(verdictOf(result)) : verdictOf(result)
  return [...result.groups.flatMap(groupLines), verdict, ''].join('\n')
}

/** A test case for each group, which fails if it is grave enough, and one that errs if not everything was checked. */
export function junitReport(result: CheckResult): string {
  const { name, groups, failing, unseen } = result
  const cases: TestCase[] = [
    { name: 'Everything was checked', ...(unseen !== null && { result: 'error', message: unseen }) },
    ...groups.map((group): TestCase => ({
      name: `${group.code} ${placeOf(group)}`.trim(),
      result: 'system-out',
      lines: [`${group.severity}, ${framesOf(group)}: ${group.message}`],
      ...(failing.includes(group.severity) && { result: 'failure', type: group.code, message: group.message }),
    })),
  ]
  return junit({ command: 'check', name, cases, output: [verdictOf(result)] })
}

export function markdownReport(result: CheckResult): string {
  const { name, groups, unseen } = result
  const blocks = [`### bedshark check: ${verdictOf(result)}`, `The capture is ${code(name)}.`]
  if (unseen !== null) blocks.push(fenced('text', [unseen]))
  for (const group of groups.slice(0, MARKDOWN_GROUPS)) {
    const place = placeOf(group) && ` in ${code(placeOf(group))}`
    blocks.push(
      `**${group.severity}** ${code(group.code)}${place}, ${framesOf(group)}`,
      fenced('text', [group.message]),
    )
  }
  if (groups.length > MARKDOWN_GROUPS)
    blocks.push(`The gravest ${MARKDOWN_GROUPS} of ${groups.length} groups are shown.`)
  return `${blocks.join('\n\n')}\n`
}
