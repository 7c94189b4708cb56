import { cut } from '../../support/quote.ts'
import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { labelled } from '../stats/paragraph.ts'
import { SEVERITIES, type ProblemGroup } from './problem-tally.ts'
import { several } from '../stats/words.ts'

const LONGEST_PLACE = 200

/** Two lines for each group, and one that sums up. `isWhole` says that all of the capture could be checked. */
export function problemText(
  palette: Palette,
  groups: readonly ProblemGroup[],
  frames: number,
  isWhole: boolean,
): string {
  const totals = SEVERITIES.flatMap((severity) => {
    const total = groups.reduce((sum, group) => sum + (group.severity === severity ? (group.count ?? 1) : 0), 0)
    return total === 0 ? [] : several(total, severity)
  })
  const found = totals.join(', ') || (isWhole ? palette.good('No problems') : 'No problems')
  const verdict = `${found} in ${isWhole ? '' : 'what could be checked of '}${several(frames, 'frame')}`
  return [...groups.flatMap((group) => [...groupText(palette, group), '']), verdict, ''].join('\n')
}

function groupText(palette: Palette, { severity, code, name, field, count, frame, message }: ProblemGroup): string[] {
  const place = escapeControls(cut([name, field].filter(Boolean).join('.'), LONGEST_PLACE))
  const when =
    count === 1 ? `frame ${frame}` : `${count === null ? '' : `${several(count, 'time')}, `}first in frame ${frame}`
  const heading = [
    palette[severity](severity) + ' '.repeat(11 - severity.length),
    palette.strong(code),
    place,
    palette.faint(when),
  ]
  return [heading.filter(Boolean).join('  '), ...labelled(palette.faint, '', message)]
}
