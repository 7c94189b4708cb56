// tshark's names for a frame and its IP and UDP headers. They hold for every record that the frame made readable.
import { epochText, type Stamp } from '../../model/origin.ts'
import { COMMON_PROBLEMS, type Problem } from '../../model/problem.ts'
import type { DissectedRecord } from '../../model/record.ts'
import { hostOf, portOf } from './addresses.ts'
import { ipVersionOf, isOverUdp } from './protocols.ts'
import { keyTerm, problemsOf } from './record-keys.ts'
import { keyOf, liveRecordOf, type Subject } from './subject.ts'
import { bodyTerm, headerTerm, type Term } from './term.ts'
import { typeOf } from './value-type.ts'

type End = 'source' | 'destination'

const NANOSECOND_DIGITS = 9

function endpointsOf(subject: Subject, ends: readonly End[]): string[] {
  return ends.map((end) => keyOf(subject, end) ?? '')
}

function address(version: 4 | 6, ...ends: End[]): Term {
  return headerTerm(typeOf('text', `ipv${version}`), (subject) =>
    ipVersionOf(subject) === version ? endpointsOf(subject, ends).map(hostOf) : null,
  )
}

function port(...ends: End[]): Term {
  return headerTerm(typeOf('integer'), (subject) =>
    isOverUdp(subject) ? endpointsOf(subject, ends).map(portOf) : null,
  )
}

function stampOf(subject: Subject, name: string): Stamp {
  return liveRecordOf(subject, name).origin.stamp
}

function seconds(name: string, key: 'elapsed' | 'delta'): Term {
  const rounded = (subject: Subject): string => stampOf(subject, name)[key].toFixed(NANOSECOND_DIGITS)
  return {
    ...headerTerm(typeOf('double'), (subject) => Number(rounded(subject))),
    show: (_, subject) => rounded(subject),
  }
}

function paddedEpoch(subject: Subject): string {
  const [whole, part = ''] = String(epochText(stampOf(subject, 'frame.time_epoch'))).split('.')
  return `${whole}.${part.padEnd(NANOSECOND_DIGITS, '0')}`
}

function finding(isWanted: (problem: Problem) => boolean): Term {
  return bodyTerm(typeOf('text'), (subject) =>
    problemsOf(subject)
      .filter(isWanted)
      .map(({ code }) => code),
  )
}

export function frameAliases(infoOf: (record: DissectedRecord) => string): Record<string, Term> {
  return {
    'frame.number': keyTerm('frame', 'integer'),
    'frame.len': headerTerm(typeOf('integer'), (subject) => stampOf(subject, 'frame.len').length),
    'frame.time_epoch': { ...keyTerm('time', 'double'), show: (_, subject) => paddedEpoch(subject) },
    'frame.time_relative': seconds('frame.time_relative', 'elapsed'),
    'frame.time_delta': seconds('frame.time_delta', 'delta'),
    'ip.addr': address(4, 'source', 'destination'),
    'ip.src': address(4, 'source'),
    'ip.dst': address(4, 'destination'),
    'ipv6.addr': address(6, 'source', 'destination'),
    'ipv6.src': address(6, 'source'),
    'ipv6.dst': address(6, 'destination'),
    'udp.port': port('source', 'destination'),
    'udp.srcport': port('source'),
    'udp.dstport': port('destination'),
    '_ws.malformed': finding(({ severity }) => severity === 'error'),
    '_ws.short': finding(({ code }) => code === COMMON_PROBLEMS.cut.code),
    '_ws.col.Info': bodyTerm(typeOf('text'), (subject) => infoOf(liveRecordOf(subject, '_ws.col.Info'))),
  }
}
