// tshark's names for a frame and its IP and UDP headers. They hold for every record that the frame made readable.
import { epochText, type Stamp } from '../model/origin.ts'
import { COMMON_PROBLEMS, type Problem } from '../model/problem.ts'
import type { LayerRecord } from '../model/record.ts'
import { ipVersionOf, isOverUdp } from './protocols.ts'
import { FRAME, TIME } from './record-keys.ts'
import type { FilterLiteral } from './syntax.ts'
import { bodyTerm, headerTerm, type Term } from './term.ts'
import { typeOf } from './value-type.ts'

type EndpointKey = 'source' | 'destination'

const NANOSECOND_DIGITS = 9

function address(version: 4 | 6, ...ends: EndpointKey[]): Term {
  return headerTerm(typeOf('text', `ipv${version}`), (record) =>
    ipVersionOf(record) === version ? ends.map((end) => record.origin[end].address) : null,
  )
}

function port(...ends: EndpointKey[]): Term {
  const ports = (record: LayerRecord): number[] => (isOverUdp(record) ? ends.map((end) => record.origin[end].port) : [])
  return { ...headerTerm(typeOf('integer'), ports), bounds: [0, 0xffff] }
}

function seconds(key: 'elapsed' | 'delta'): Term {
  const rounded = (record: LayerRecord): string => record.origin.stamp[key].toFixed(NANOSECOND_DIGITS)
  return {
    ...headerTerm(typeOf('double'), (record) => Number(rounded(record))),
    show: (_, record) => rounded(record),
  }
}

/** The seconds since the previous record for which the term was read. In a column, that is the line above. */
function deltaDisplayed(): Term {
  let last: { readonly number: number; readonly elapsed: number; readonly delta: string } | null = null
  const rounded = ({ number, origin }: LayerRecord): string => {
    const { elapsed } = origin.stamp
    const delta = elapsed - (last?.elapsed ?? elapsed)
    if (last?.number !== number) last = { number, elapsed, delta: delta.toFixed(NANOSECOND_DIGITS) }
    return last.delta
  }
  const term = headerTerm(typeOf('double'), (record) => Number(rounded(record)))
  return { ...term, isStateful: true, show: (_, record) => rounded(record) }
}

function paddedEpoch(record: LayerRecord): string {
  const [whole, part = ''] = String(epochText(record.origin.stamp)).split('.')
  return `${whole}.${part.padEnd(NANOSECOND_DIGITS, '0')}`
}

/** In local time, as tshark writes it: `Dec  3, 2026 07:00:50.123456000 CET`. */
function dateText({ seconds, nanoseconds }: Stamp): string {
  const date = new Date((seconds ?? 0) * 1000)
  const [, month, day, year, clock] = date.toString().split(' ')
  const zone = date.toLocaleDateString('en-US', { timeZoneName: 'short' }).split(' ').at(-1)
  return `${month} ${day.replace(/^0/, ' ')}, ${year} ${clock}.${String(nanoseconds).padStart(NANOSECOND_DIGITS, '0')} ${zone}`
}

/** A date with no zone is local. An all-numeric date must start with its year, since 01/02 is ambiguous. */
function secondsOfDate(literal: FilterLiteral): FilterLiteral | string {
  const [, date, clock = ' 00:00', fraction = '', zone = ''] =
    /^(\d{4}-\d\d-\d\d|[a-z]{3} +\d\d?, \d{4})([ T]\d\d:\d\d(?::\d\d)?)?(\.\d+)?(.*)$/i.exec(literal.text) ?? []
  const seconds = Date.parse(`${date} ${clock.slice(1)} ${zone}`) / 1000
  if (Number.isNaN(seconds))
    return 'expected a date in quotes, such as "2026-01-31 18:30:00"; seconds go to frame.time_relative'
  return { kind: 'word', text: `${seconds}${fraction}`, steps: [], start: literal.start, end: literal.end }
}

function problemCodes(isWanted: (problem: Problem) => boolean): Term {
  return bodyTerm(typeOf('text'), (record) =>
    record
      .problems()
      .filter(isWanted)
      .map(({ code }) => code),
  )
}

export function frameAliases(infoOf: (record: LayerRecord) => string): Record<string, Term> {
  return {
    'frame.number': FRAME,
    'frame.len': headerTerm(typeOf('integer'), (record) => record.origin.stamp.length),
    'frame.time': { ...TIME, show: (_, record) => dateText(record.origin.stamp), interpret: secondsOfDate },
    'frame.time_epoch': { ...TIME, show: (_, record) => paddedEpoch(record) },
    'frame.time_relative': seconds('elapsed'),
    'frame.time_delta': seconds('delta'),
    'frame.time_delta_displayed': deltaDisplayed(),
    'ip.addr': address(4, 'source', 'destination'),
    'ip.src': address(4, 'source'),
    'ip.dst': address(4, 'destination'),
    'ipv6.addr': address(6, 'source', 'destination'),
    'ipv6.src': address(6, 'source'),
    'ipv6.dst': address(6, 'destination'),
    'udp.port': port('source', 'destination'),
    'udp.srcport': port('source'),
    'udp.dstport': port('destination'),
    'udp.stream': headerTerm(typeOf('integer'), (record) => record.origin.source.udpStream ?? null),
    '_ws.malformed': problemCodes(({ severity }) => severity === 'error'),
    '_ws.short': problemCodes(({ code }) => code === COMMON_PROBLEMS.cut.code),
    '_ws.col.Info': bodyTerm(typeOf('text'), (record) => infoOf(record)),
  }
}
