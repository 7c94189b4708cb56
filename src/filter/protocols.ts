// The bare words other than record names. As in Wireshark, a protocol's name also picks what that protocol carries.
import { LAYERS, type Layer } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { RecordTest } from './term.ts'

export function ipVersionOf({ origin: { source } }: LayerRecord): 4 | 6 | null {
  return source.text === '' ? null : source.text.startsWith('[') ? 6 : 4
}

function isOverIp(version: 4 | 6): RecordTest {
  return (record) => ipVersionOf(record) === version
}

const isOverTcp: RecordTest = ({ origin }) => origin.carrier === 'tcp'
export const isOverUdp: RecordTest = (record) => ipVersionOf(record) !== null && !isOverTcp(record)

const isBedrock: RecordTest = ({ type }) => type.layer === 'batch' || type.layer === 'game'
const isOverSctp: RecordTest = ({ type, channel, side }) =>
  type.layer === 'sctp' ||
  channel !== null ||
  (type.name === 'connection_end' && side?.connection.transport === 'nethernet')

const isOverDtls: RecordTest = (record) => record.type.layer === 'dtls' || isOverSctp(record)
const isOverRaknet: RecordTest = (record) =>
  record.type.layer === 'raknet' || record.type.layer === 'control' || (isBedrock(record) && !isOverSctp(record))

/** For each word: which records it picks, and the layers that they can be in, where that is not all layers. */
export const PROTOCOLS: Readonly<Record<string, readonly [picks: RecordTest, layers?: readonly Layer[]]>> = {
  ...Object.fromEntries(LAYERS.map((name) => [name, [({ type }) => type.layer === name, [name]]])),
  ip: [isOverIp(4)],
  ipv6: [isOverIp(6)],
  udp: [isOverUdp],
  tcp: [isOverTcp, LAYERS.filter((layer) => layer !== 'batch' && layer !== 'game')],
  raknet: [isOverRaknet, ['raknet', 'control', 'batch', 'game']],
  dtls: [isOverDtls, ['dtls', 'sctp', 'batch', 'game']],
  sctp: [isOverSctp, ['sctp', 'batch', 'game']],
  mcpe: [isBedrock, ['batch', 'game']],
}
