// All that comes from a capture stands in code, where GitHub makes no links, mentions or markup of it.
import { code, fenced } from '../../../output/markup.ts'
import { TALLY_HEAD, type Summary } from './summary.ts'
import { HEADING, titleOf } from './lines.ts'
import type { DiffOutcome } from '../difference.ts'

export function markdownReport(summary: Summary, outcome: DiffOutcome): string {
  const blocks = [
    `### bedshark diff: ${summary.verdict(outcome)}`,
    `A is ${code(outcome.a)}, and B is ${code(outcome.b)}.`,
  ]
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
