import { escapeControls } from '../../../output/escape.ts'
import type { Palette } from '../../../output/palette.ts'
import { duration, grouped, labelled, several } from '../../../output/text/words.ts'
import { cut } from '../../../support/text.ts'
import type { LagReport, PauseReport, PlayerReport } from './lag-report.ts'

const SHOWN_PAUSES = 10
const SHOWN_PLAYERS = 10
const SHOWN_PACKETS = 3
const LONGEST_NAME = 32

/** Empty if nobody played, because pauses are looked for only during play. */
export function lagText(palette: Palette, report: LagReport): string[] {
  const { stalls, other_pauses: others, unlisted_pauses: unlisted, players } = report
  if (players.length === 0) return []
  const names = new Map(players.map((player) => [player.connection, nameOf(player)]))
  const [network, capture, unknown] = (['network', 'capture', 'unknown'] as const).map((wanted) =>
    others.filter(({ cause }) => cause === wanted),
  )
  const entry = (label: string, text: string): string[] => labelled(palette, label, text)
  const longest = (label: string, pauses: readonly PauseReport[]): string[] => {
    const shown = pauses.toSorted((a, b) => b.duration - a.duration).slice(0, SHOWN_PAUSES)
    const rest = pauses.length - shown.length
    return [
      ...shown
        .sort((a, b) => a.start - b.start)
        .flatMap((pause) => entry(label, pauseText(pause, players.length > 1 ? names : null))),
      ...(rest > 0 ? entry(label, `… and ${grouped(rest)} shorter, listed by --json`) : []),
    ]
  }
  const total = stalls.reduce((sum, stall) => sum + stall.duration, 0)
  const headline =
    stalls.length === 0
      ? 'no stall of the server was seen'
      : `the server stalled ${stalls.length === 1 ? 'once' : several(stalls.length, 'time')}, for ${duration(total)} in all`
  return [
    `${palette.strong('Lag')}  ${headline}`,
    ...longest('Stall', stalls),
    ...longest('Network', network),
    ...longest('Capture', capture),
    ...(unknown.length > 0
      ? entry('Quiet', `${several(unknown.length, 'pause')} in which the server may have been idle, listed by --json`)
      : []),
    ...(unlisted > 0 ? entry('Note', `${several(unlisted, 'later pause')} passed the limit of the list`) : []),
    ...entry('Movement', correctionsText(players)),
  ]
}

function nameOf({ player, connection }: PlayerReport): string {
  return player === null ? `connection ${connection}` : cut(escapeControls(player), LONGEST_NAME)
}

/** `names` is null where there is only one player. */
function pauseText(pause: PauseReport, names: ReadonlyMap<number, string> | null): string {
  const { start, frame, evidence, connections, after, cause } = pause
  const whom = connections.length > 1 ? several(connections.length, 'player') : names?.get(connections[0])
  const when = `${duration(pause.duration)} from ${start.toFixed(3)} s to frame ${frame}${whom ? `, for ${whom}` : ''}`
  const packets = after.slice(0, SHOWN_PACKETS).map(({ name, count }) => `${grouped(count)} ${name}`)
  if (after.length > SHOWN_PACKETS) packets.push('…')
  return `${when}: ${evidence}${cause === 'server' && packets.length > 0 ? `; then ${packets.join(', ')}` : ''}`
}

/** Empty if no player's packets could be read. */
function correctionsText(players: readonly PlayerReport[]): string {
  const readable = players.filter(({ corrections }) => corrections !== null)
  const corrected = readable
    .filter(({ corrections }) => corrections !== 0)
    .sort((a, b) => Number(b.corrections) - Number(a.corrections))
  if (corrected.length === 0) return readable.length === 0 ? '' : 'no corrections'
  const parts = corrected.slice(0, SHOWN_PLAYERS).map((player) => {
    const amount = several(Number(player.corrections), 'correction')
    return `${amount} for ${nameOf(player)} (first in frame ${player.first_correction_frame})`
  })
  const rest = corrected.length - parts.length
  return [...parts, ...(rest > 0 ? [`${several(rest, 'more player')}, listed by --json`] : [])].join(', ')
}
