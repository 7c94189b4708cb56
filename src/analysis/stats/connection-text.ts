import { cut, listed } from '../../support/text.ts'
import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { table } from '../../output/text/table.ts'
import type { ConnectionReport, FlowReport, ServerLegReport } from './connection-report.ts'
import { duration, grouped, indented, labelled } from '../../output/text/words.ts'

const TRANSPORTS = { raknet: 'RakNet', nethernet: 'NetherNet', webrtc: 'WebRTC', unknown: 'unknown' }
const LONGEST_NAME = 40
const HEAD = [
  'Sender',
  'Datagrams',
  'Bytes',
  'Resends',
  'NACKs',
  'Lost',
  'Missing',
  'Copies',
  'RTT',
  'Min RTT',
  'Max RTT',
]

export function connectionText(palette: Palette, report: ConnectionReport): string[] {
  const { connection, client, server, senders = [], ending, c2s, s2c } = report
  const ends =
    c2s === null ? senders.map(({ source }) => source).join(' ↔ ') : `${client ?? 'client'} → ${server ?? 'server'}`
  const entry = (label: string, text: string): string[] => labelled(palette, label, text)
  const when = ending.frame === null ? '' : ` (frame ${ending.frame}, at ${ending.time?.toFixed(3)} s)`
  const rows = [
    ...(c2s && s2c ? [row(palette.c2s('client'), c2s), row(palette.s2c('server'), s2c)] : []),
    ...senders.map((sender) => row(escapeControls(sender.source), sender)),
  ]
  return [
    `${palette.strong(`Connection ${connection}`)}  ${ends}`,
    ...entry('Game', gameFacts(report)),
    ...entry('Transport', transportFacts(report)),
    ...entry(
      'Time',
      `${duration(report.duration)} from ${report.start.toFixed(3)} s, frames ${report.first_frame} to ${report.last_frame}`,
    ),
    ...entry('Handshake', report.handshake),
    ...entry('Ending', report.ended + when),
    ...(report.server_leg ? entry('Server', serverLegFacts(report.server_leg)) : []),
    ...report.notes.flatMap((note) => entry('Note', note)),
    '',
    ...indented(table(palette, HEAD, rows)),
  ]
}

function gameFacts({ player, version, protocol }: ConnectionReport): string {
  return listed(
    player !== null && `player ${cut(player, LONGEST_NAME)}`,
    version !== null && `version ${cut(version, LONGEST_NAME)}`,
    protocol !== null && `protocol ${protocol}`,
  )
}

function transportFacts({ transport, mtu, compression, encrypted, proxied_for }: ConnectionReport): string {
  return listed(
    TRANSPORTS[transport],
    mtu !== null && `MTU ${mtu}`,
    compression !== null && (compression === 'none' ? 'uncompressed' : compression),
    encrypted !== null && (encrypted ? 'encrypted' : 'not encrypted'),
    proxied_for !== null && `proxied for ${proxied_for}`,
  )
}

function serverLegFacts({ sent, resent, received, missed, rtt_ms, last_answer }: ServerLegReport): string {
  const facts = listed(
    `${grouped(sent)} datagrams sent and ${grouped(resent)} of them again`,
    `${grouped(received)} received and ${grouped(missed)} lost`,
    rtt_ms !== null && `RTT ${milliseconds(rtt_ms)}`,
    `last answer at ${last_answer.toFixed(3)} s`,
  )
  return `between record and the server: ${facts}. The table is of the client's leg`
}

function milliseconds(time: number): string {
  return `${time.toFixed(time < 1 ? 2 : time < 100 ? 1 : 0)} ms`
}

function row(sender: string, flow: FlowReport): string[] {
  const counts = [flow.datagrams, flow.bytes, flow.resends, flow.nacks, flow.lost, flow.missing, flow.copies]
  const times = [flow.rtt_ms, flow.rtt_min_ms, flow.rtt_max_ms]
  return [
    sender,
    ...counts.map((amount) => (amount === null ? '-' : grouped(amount))),
    ...times.map((time) => (time === null ? '-' : milliseconds(time))),
  ]
}
