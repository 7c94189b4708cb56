import { escapeControls } from '../../../output/escape.ts'
import type { Paint, Palette } from '../../../output/palette.ts'
import { table } from '../../../output/text/table.ts'
import { TALLY_HEAD, type Summary } from './summary.ts'
import { HEADING, titleOf, type ReportLine } from './lines.ts'
import type { DiffOutcome } from '../difference.ts'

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
    ...summary.advice(),
    ...outcome.notes.map((note) => palette.faint(escapeControls(note))),
  ])
  return `${blocks.map((block) => block.join('\n')).join('\n\n')}\n`
}
