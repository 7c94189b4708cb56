import { escapeControls } from '../../../output/escape.ts'
import type { Paint, Palette } from '../../../output/palette.ts'
import { table } from '../../../output/text/table.ts'
import { TALLY_HEAD, type Digest } from './digest.ts'
import { HEADING, titleOf, type Line } from './lines.ts'
import type { Outcome } from './report.ts'

export function textReport(digest: Digest, outcome: Outcome, palette: Palette): string {
  const paints: Record<Line['kind'], Paint> = {
    equal: palette.faint,
    changed: palette.strong,
    removed: palette.error,
    added: palette.good,
    field: (text) => text,
  }
  const blocks = [[`A: ${outcome.a}`, `B: ${outcome.b}`].map(escapeControls)]
  for (const { stream, lines } of digest.sections) {
    if (lines.length === 0) continue
    const title = palette[stream.direction ?? 'strong'](titleOf(stream, escapeControls))
    blocks.push([title, ...[HEADING, ...lines].map(({ kind, text }) => paints[kind](text))])
  }
  if (digest.hasDifferences) {
    const rows = digest.rows().map(([name, ...counts]) => [escapeControls(name), ...counts])
    blocks.push([table(palette, TALLY_HEAD, rows)])
  }
  const isPass = !digest.hasDifferences && outcome.gaps.length === 0
  blocks.push([
    (isPass ? palette.good : palette.error)(digest.verdict(outcome)),
    ...outcome.gaps.map(escapeControls),
    ...digest.advice(),
    ...outcome.notes.map((note) => palette.faint(escapeControls(note))),
  ])
  return `${blocks.map((block) => block.join('\n')).join('\n\n')}\n`
}
