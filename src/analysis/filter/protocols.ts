// The bare words other than record names. As in Wireshark, a protocol's name also picks what that protocol carries.
import { DISCOVERY_PORT } from '../../model/bedrock.ts'
import { LAYERS } from '../../model/layer.ts'
import { NOISE } from '../../protocols/game/noise.ts'
import { portOf } from './addresses.ts'
import { keyOf, type Picks, type Subject } from './subject.ts'

const ENDS = ['source', 'destination'] as const

export function ipVersionOf(subject: Subject): 4 | 6 | null {
  const source = keyOf(subject, 'source')
  return source === null ? null : source.startsWith('[') ? 6 : 4
}

/** Signalling is the body of an HTTP message, unless it is part of LAN discovery. */
const isOverTcp: Picks = (subject) =>
  subject.layer === 'signal' &&
  (subject.name.startsWith('http_') || ENDS.every((end) => portOf(keyOf(subject, end) ?? '') !== DISCOVERY_PORT))

export const isOverUdp: Picks = (subject) => ipVersionOf(subject) !== null && !isOverTcp(subject)

const isBedrock: Picks = ({ layer }) => layer === 'batch' || layer === 'game'
const isOverSctp: Picks = (subject) => subject.layer === 'sctp' || keyOf(subject, 'channel') !== null

export const PROTOCOLS: Readonly<Record<string, Picks>> = {
  ...Object.fromEntries(LAYERS.map((name): [string, Picks] => [name, ({ layer }) => layer === name])),
  ip: (subject) => ipVersionOf(subject) === 4,
  ipv6: (subject) => ipVersionOf(subject) === 6,
  udp: isOverUdp,
  tcp: isOverTcp,
  raknet: (subject) =>
    subject.layer === 'raknet' || subject.layer === 'control' || (isBedrock(subject) && !isOverSctp(subject)),
  dtls: (subject) => subject.layer === 'dtls' || isOverSctp(subject),
  sctp: isOverSctp,
  mcpe: isBedrock,
  noise: ({ layer, name }) => layer === 'game' && NOISE.has(name),
}
