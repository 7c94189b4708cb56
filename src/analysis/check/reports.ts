import { escapeControls } from '../../output/escape.ts'
import { code, fenced, testCase, xml } from '../../output/markup.ts'
import type { Palette } from '../../output/palette.ts'
import { labelled } from '../../output/text/paragraph.ts'
import type { ProblemGroup } from './problem-tally.ts'
import { framesOf, placeOf, verdictOf, type CheckResult } from './result.ts'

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
  const isFailure = ({ severity }: ProblemGroup): boolean => failing.includes(severity)
  const outcomeOf = (group: ProblemGroup): string => {
    const text = xml(`${group.severity}, ${framesOf(group)}: ${group.message}`)
    if (!isFailure(group)) return `<system-out>${text}</system-out>`
    return `<failure type="${group.code}" message="${xml(group.message)}">${text}</failure>`
  }
  const failures = groups.filter(isFailure).length
  const counts = `tests="${groups.length + 1}" failures="${failures}" errors="${Number(unseen !== null)}"`
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="bedshark check" ${counts}>`,
    `  <testsuite name="${xml(name)}" ${counts}>`,
    testCase('bedshark.check', 'Everything was checked', unseen && `<error message="${xml(unseen)}"/>`),
    ...groups.map((group) => testCase('bedshark.check', `${group.code} ${placeOf(group)}`.trim(), outcomeOf(group))),
    `    <system-out>${verdictOf(result)}</system-out>`,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n')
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
