// The bare words other than record names. As in Wireshark, a protocol's name also picks what that protocol carries.
import { LAYERS } from '../../model/layer.ts'
import type { LayerRecord } from '../../model/record.ts'
import { NOISE } from '../../protocols/game/summary/noise.ts'
import type { Picks } from './term.ts'

export function ipVersionOf({ origin: { source } }: LayerRecord): 4 | 6 | null {
  return source.text === '' ? null : source.text.startsWith('[') ? 6 : 4
}

const isOverTcp: Picks = ({ origin }) => origin.carrier === 'tcp'
export const isOverUdp: Picks = (record) => ipVersionOf(record) !== null && !isOverTcp(record)

const isBedrock: Picks = ({ type }) => type.layer === 'batch' || type.layer === 'game'
const isOverSctp: Picks = ({ type, channel }) => type.layer === 'sctp' || channel !== null

export const PROTOCOLS: Readonly<Record<string, Picks>> = {
  ...Object.fromEntries(LAYERS.map((name): [string, Picks] => [name, ({ type }) => type.layer === name])),
  ip: (record) => ipVersionOf(record) === 4,
  ipv6: (record) => ipVersionOf(record) === 6,
  udp: isOverUdp,
  tcp: isOverTcp,
  raknet: (record) =>
    record.type.layer === 'raknet' || record.type.layer === 'control' || (isBedrock(record) && !isOverSctp(record)),
  dtls: (record) => record.type.layer === 'dtls' || isOverSctp(record),
  sctp: isOverSctp,
  mcpe: isBedrock,
  noise: ({ type }) => type.layer === 'game' && NOISE.has(type.name),
}

/** The layers that each word can pick, where that is not all of them. */
export const LAYERS_OF: Readonly<Partial<Record<string, readonly string[]>>> = {
  ...Object.fromEntries(LAYERS.filter((layer) => layer !== 'udp').map((layer) => [layer, [layer]])),
  raknet: ['raknet', 'control', 'batch', 'game'],
  dtls: ['dtls', 'sctp', 'batch', 'game'],
  sctp: ['sctp', 'batch', 'game'],
  mcpe: ['batch', 'game'],
}
