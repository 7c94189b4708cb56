import { escapeControls } from '../../../output/escape.ts'
import type { Paint, Palette } from '../../../output/palette.ts'
import { table } from '../../../output/text/table.ts'
import { TALLY_HEAD, type Summary } from './summary.ts'
import { HEADING, titleOf, type ReportLine } from './lines.ts'
import type { DiffOutcome } from '../difference.ts'
import { code, fenced } from '../../../output/markup.ts'
import { junit, type TestCase } from '../../../output/junit.ts'
import { count } from '../../../support/text.ts'

export function textReport(summary: Summary, outcome: DiffOutcome, palette: Palette): string {
  const paints: Record<ReportLine['kind'], Paint> = {
    equal: palette.faint,
    changed: palette.strong,
    removed: palette.error,
    moved: palette.strong,
    added: palette.good,
    field: (text) => text,
  }
  const blocks = [[`A: ${outcome.a}`, `B: ${outcome.b}`].map(escapeControls)]
  if (outcome.changes.length > 0)
    blocks.push([
      palette.strong('What changed'),
      ...outcome.changes.map((line) => `  ${escapeControls(line)}`),
      palette.faint(coverageLine(outcome)),
    ])
  for (const { stream, lines } of summary.sections) {
    if (lines.length === 0) continue
    const title = palette[stream.direction ?? 'strong'](titleOf(stream, escapeControls))
    blocks.push([title, ...[HEADING, ...lines].map(({ kind, text }) => paints[kind](text))])
  }
  if (summary.hasDifferences) {
    const rows = summary.rows().map(([name, ...counts]) => [escapeControls(name), ...counts])
    blocks.push([table(palette, TALLY_HEAD, rows)])
  }
  const isPass = !summary.hasDifferences && outcome.gaps.length === 0
  blocks.push([
    (isPass ? palette.good : palette.error)(summary.verdict(outcome)),
    ...outcome.gaps.map(escapeControls),
    ...(outcome.changes.length > 0 ? [] : [coverageLine(outcome)]),
    ...summary.advice(),
    ...outcome.notes.map((note) => palette.faint(escapeControls(note))),
  ])
  return `${blocks.map((block) => block.join('\n')).join('\n\n')}\n`
}

/** Text from a capture is put in code spans, where GitHub makes no links, mentions or markup of it. */
export function markdownReport(summary: Summary, outcome: DiffOutcome): string {
  const blocks = [
    `### bedshark diff: ${summary.verdict(outcome)}`,
    `A is ${code(outcome.a)}, and B is ${code(outcome.b)}. ${coverageLine(outcome)}`,
  ]
  if (outcome.changes.length > 0) blocks.push(fenced('text', outcome.changes))
  if (outcome.gaps.length > 0) blocks.push(fenced('text', outcome.gaps))
  if (summary.hasDifferences) {
    const rows = summary.rows().map(([name, ...counts]) => [code(name).replaceAll('|', '\\|'), ...counts])
    blocks.push(
      [TALLY_HEAD, [':--', '--:', '--:', '--:', '--:'], ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n'),
    )
  }
  for (const { stream, lines } of summary.sections) {
    if (lines.length === 0) continue
    const texts = [HEADING, ...lines].map(({ text }) => text)
    blocks.push(`#### ${titleOf(stream, code)}`, fenced('diff', texts))
  }
  const remarks = [...summary.advice(), ...outcome.notes]
  if (remarks.length > 0) blocks.push(fenced('text', remarks))
  return `${blocks.join('\n\n')}\n`
}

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
  const output = [summary.verdict(outcome), ...outcome.changes, coverageLine(outcome), ...summary.advice(), ...notes]
  return junit({ command: 'diff', name: `${a} against ${b}`, cases, output })
}

function coverageLine({ coverage: { exact, shape, none } }: DiffOutcome): string {
  return `Of the ${count(exact + shape + none, 'game packet')} in both inputs, ${exact} were compared exactly, ${shape} by shape, and ${none} not at all.`
}
