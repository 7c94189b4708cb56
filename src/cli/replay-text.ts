// The result of `replay`, as text.
import type { JsonRecord } from '../model/json.ts'
import { jsonLines } from '../output/text/json-tree.ts'
import type { BisectResult, ReplayedJoin } from '../replay/result.ts'
import { count, quote } from '../support/text.ts'

const SHOWN = { packets: 10, lines: 40, characters: 200 } as const

export function joinLine({ connection, player, reason, played, packets }: ReplayedJoin): string {
  const name = `Connection ${connection}${player === null ? '' : ` (${quote(player)})`}`
  return `${name}: ${reason}; ${played} of ${count(packets, 'packet')} played`
}

export function bisectLines({ status, failure, trials, packets, notes }: BisectResult): string[] {
  if (status === 'not_repeated') {
    return [`The failure does not repeat: ${failure}.`, 'If it comes late, give a longer --linger.']
  }
  if (status === 'hang')
    return [`The replay hangs with both ends alive, so there is no failure to search for: ${failure}.`]
  if (status === 'unsteady') {
    return [
      `The failure does not repeat steadily: ${failure}.`,
      `In ${count(trials, 'trial')}, the same packets gave it once and not again. If it comes late, give a longer --linger.`,
    ]
  }
  const hidden = packets.length - SHOWN.packets
  return [
    `The failure: ${failure}.`,
    `${count(trials, 'trial')} have shown that it needs ${count(packets.length, 'packet')}:`,
    ...(hidden > 0 ? ['', `${count(hidden, 'earlier packet')}, which --json lists, and then:`] : []),
    ...packets.slice(-SHOWN.packets).flatMap(packetLines),
    '',
    ...notes,
  ]
}

function packetLines({ name, frame, number, length, fields, problems }: JsonRecord): string[] {
  const tree = [...jsonLines(fields, SHOWN.characters)].map(([depth, text]) => `${'  '.repeat(depth + 1)}${text}`)
  const more = `  ${count(tree.length - SHOWN.lines, 'more line')}: bedshark FILE -V -Y 'number == ${number}'`
  return [
    '',
    `${name} in frame ${frame}, ${count(length, 'byte')} (-Y 'number == ${number}' selects it in the recording)`,
    ...problems.map(({ severity, message }) => `  ${severity}: ${message}`),
    ...tree.slice(0, SHOWN.lines),
    ...(tree.length > SHOWN.lines ? [more] : []),
  ]
}
