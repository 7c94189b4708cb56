import { escapeControls } from '../../output/escape.ts'
import { junit, type TestCase } from '../../output/junit.ts'
import type { Palette } from '../../output/palette.ts'
import { labelled } from '../../output/text/words.ts'
import { framesOf, placeOf, suspectLines, verdictOf } from './report-phrases.ts'
import { newGroupsOf, type CheckResult, type ProblemGroup } from './result.ts'

/** A heading and a message for each group, and then a summary line. */
export function textReport(result: CheckResult, palette: Palette): string {
  const shown = new Set<ProblemGroup['suspects']>()
  const groupLines = (group: ProblemGroup): string[] => {
    const heading = [
      palette[group.severity](group.severity) + ' '.repeat(11 - group.severity.length),
      palette.strong(group.code),
      escapeControls(placeOf(group)),
      palette.faint(framesOf(group)),
    ]
    const suspects = suspectLines(shown.has(group.suspects) ? [] : group.suspects).flatMap((line, index) =>
      labelled(palette, index === 0 ? 'Suspects' : '', line),
    )
    // Two problems of one connection may share their suspects.
    shown.add(group.suspects)
    return [heading.filter(Boolean).join('  '), ...labelled(palette, '', group.message), ...suspects, '']
  }
  const groups = newGroupsOf(result)
  const isClean = groups.length === 0 && result.unseen === null
  const verdict = isClean ? palette.good(verdictOf(result)) : verdictOf(result)
  return [...groups.flatMap(groupLines), verdict, ''].join('\n')
}

/** Each group is a test case, which fails if its severity fails the check. An incomplete check adds an `<error>`. */
export function junitReport(result: CheckResult): string {
  const { name, groups, failing, unseen } = result
  const cases: TestCase[] = [
    { name: 'Everything was checked', ...(unseen !== null && { result: 'error', message: unseen }) },
    ...groups.map((group): TestCase => ({
      name: `${group.code} ${placeOf(group)}`.trim(),
      result: 'system-out',
      lines: [`${group.severity}, ${framesOf(group)}: ${group.message}`, ...suspectLines(group.suspects)],
      ...(!group.known &&
        failing.includes(group.severity) && { result: 'failure', type: group.code, message: group.message }),
    })),
  ]
  return junit({ command: 'check', name, cases, output: [verdictOf(result)] })
}
