// The statistics for a person to read. Each list is cut to a screenful or two, and says how much more JSON has.
import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { table } from '../../output/text/table.ts'
import { byteSize, duration, grouped, indented, labelled, several } from '../../output/text/words.ts'
import { cut } from '../../support/text.ts'
import { framesOf } from '../check/report-phrases.ts'
import { bar, timelineChart } from './chart.ts'
import type { ConnectionReport } from './connection-report.ts'
import { connectionText } from './connection-text.ts'
import { lagText } from './lag/lag-text.ts'
import type { PacketReport } from './packet-tally.ts'
import type { ServerReport } from './servers.ts'
import type { StatsReport } from './statistics.ts'

const FULL_CONNECTIONS = 8
const SHOWN_CONNECTIONS = 40
const SHOWN_SERVERS = 10
const SHOWN_NOTES = 10
const SHOWN_BY_BYTES = 20
/** The most frequent packets are shown too, however small they are. */
const SHOWN_BY_COUNT = 10
const BAR_WIDTH = 12

const FILTER_NOTE =
  'counts cover only what the filter matches; handshakes, endings, notes, lag, lost and missing datagrams and round ' +
  'trips are those of whole connections'

export function reportText(palette: Palette, report: StatsReport, isFiltered: boolean): string {
  const stallTimes = report.stalls.map(({ start, duration }) => start + duration / 2)
  const sections = [
    summary(palette, report, isFiltered),
    ...connections(palette, report.connections),
    lagText(palette, report),
    problems(palette, report.problems),
    servers(palette, report.servers),
    packets(palette, report.packets),
    report.timeline === null ? [] : timelineChart(palette, report.timeline, stallTimes),
  ]
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n')
}

function summary(palette: Palette, report: StatsReport, isFiltered: boolean): string[] {
  const counts = [
    several(report.connections.length + report.unlisted_connections, 'connection'),
    ...(report.datagrams === null ? [] : [`${several(report.datagrams, 'datagram')} (${byteSize(report.bytes ?? 0)})`]),
    several(sumOf(report.packets, 'count'), 'game packet'),
  ]
  const notes = [...(isFiltered ? [FILTER_NOTE] : []), ...report.notes.slice(0, SHOWN_NOTES)]
  return [
    `${palette.strong('Capture')}  ${several(report.frames, 'frame')} in ${duration(report.duration)}`,
    ...labelled(palette, 'Traffic', counts.join(', ')),
    ...notes.flatMap((note) => labelled(palette, 'Note', note)),
    ...more(palette, report.notes.length - SHOWN_NOTES, 'note'),
  ]
}

function problems(palette: Palette, all: StatsReport['problems']): string[] {
  const entries = all.flatMap(({ severity, code, count, frame, message }) =>
    labelled(palette, severity, `${code}, ${framesOf({ count, frame })}: ${message}`),
  )
  return all.length === 0 ? [] : [palette.strong('Session problems'), ...entries]
}

/** The busiest connections are shown in full, and the next busiest get one line each. */
function connections(palette: Palette, all: readonly ConnectionReport[]): string[][] {
  const ranked = all.toSorted((a, b) => datagramsOf(b) - datagramsOf(a))
  const inOrder = (from: number, to: number): ConnectionReport[] =>
    ranked.slice(from, to).sort((a, b) => a.connection - b.connection)
  const full = inOrder(0, FULL_CONNECTIONS).map((report) => connectionText(palette, report))
  if (all.length <= FULL_CONNECTIONS) return full
  const rows = inOrder(FULL_CONNECTIONS, SHOWN_CONNECTIONS).map((report) => [
    report.connection,
    report.client ?? '?',
    shown(report.player, 16),
    report.c2s?.datagrams === null ? '-' : grouped(datagramsOf(report)),
    report.notes.length,
    [report.ending.kind, report.ending.by && `(${report.ending.by})`].join(' '),
  ])
  const brief = [
    `${palette.strong('More connections')}  ${palette.faint("-Y 'connection == N' shows one in full")}`,
    ...indented(table(palette, ['No.', 'Client', 'Player', 'Datagrams', 'Notes', 'Ending'], rows)),
    ...more(palette, all.length - SHOWN_CONNECTIONS, 'connection'),
  ]
  return [...full, brief]
}

function datagramsOf({ c2s, s2c, senders = [] }: ConnectionReport): number {
  return [c2s, s2c, ...senders].reduce((sum, flow) => sum + (flow?.datagrams ?? 0), 0)
}

function servers(palette: Palette, all: readonly ServerReport[]): string[] {
  if (all.length === 0) return []
  const rows = all
    .toSorted((a, b) => b.pings + b.pongs - a.pings - a.pongs)
    .slice(0, SHOWN_SERVERS)
    .map(({ server, pings, pongs, name, version }) => [
      server,
      grouped(pings),
      grouped(pongs),
      shown(version, 12),
      shown(name, 40),
    ])
  return [
    palette.strong('Pings'),
    ...indented(table(palette, ['Server', 'Pings', 'Pongs', 'Version', 'Name'], rows)),
    ...more(palette, all.length - SHOWN_SERVERS, 'server'),
  ]
}

function packets(palette: Palette, all: readonly PacketReport[]): string[] {
  if (all.length === 0) return []
  const frequent = all.toSorted((a, b) => b.count - a.count).slice(0, SHOWN_BY_COUNT)
  const isShown = (report: PacketReport, rank: number): boolean => rank < SHOWN_BY_BYTES || frequent.includes(report)
  const rows = all.filter(isShown).map(({ name, direction, count, bytes, estimated_wire_bytes }) => {
    const paint = direction === null ? palette.faint : palette[direction]
    return [
      shown(name, 32),
      paint(direction ?? '?'),
      grouped(count),
      paint(bar(count, frequent[0].count, BAR_WIDTH)),
      amountText(bytes),
      paint(bytes > 0 ? bar(bytes, all[0].bytes, BAR_WIDTH) : ''),
      amountText(estimated_wire_bytes),
    ]
  })
  const total = (label: string, reports: readonly PacketReport[]): string[] => {
    const [count, bytes, wire] = (['count', 'bytes', 'estimated_wire_bytes'] as const).map((key) =>
      amountText(sumOf(reports, key)),
    )
    return [palette.faint(label), '', count, '', bytes, '', wire]
  }
  const rest = all.filter((report, rank) => !isShown(report, rank))
  if (rest.length > 0) rows.push(total(`${grouped(rest.length)} more, listed by --json`, rest))
  rows.push(total('total', all))
  return [
    palette.strong('Game packets'),
    ...indented(table(palette, ['Packet', 'Way', 'Count', '', 'Bytes', '', 'On wire*'], rows)),
    palette.faint('  * An estimate: the compressed size of each batch, shared out among its packets by their length.'),
  ]
}

function amountText(amount: number): string {
  return Number.isNaN(amount) ? '-' : grouped(amount)
}

function sumOf(reports: readonly PacketReport[], key: 'count' | 'bytes' | 'estimated_wire_bytes'): number {
  return reports.reduce((sum, report) => sum + report[key], 0)
}

function shown(text: string | null, longest: number): string {
  return cut(escapeControls(text ?? ''), longest)
}

function more(palette: Palette, amount: number, noun: string): string[] {
  return amount > 0 ? [palette.faint(`  … and ${several(amount, `more ${noun}`)}, listed by --json`)] : []
}
