import { NOWHERE } from '../../../src/model/address.ts'
import { Connection } from '../../../src/model/connection.ts'
import { NO_ORIGIN } from '../../../src/model/origin.ts'
import { jsonRecord } from '../../../src/records/json-record.ts'
import type { Direction, JsonRecord } from '../../../src/model/json.ts'
import type { RecordListener } from '../../../src/model/record.ts'
import { Recorder } from '../../../src/records/recorder.ts'
import { readNegotiation } from '../../../src/protocols/batch/negotiation.ts'
import type { TrackerType } from '../../../src/protocols/game/state/tracker.ts'
import { withSessionFacts } from '../../../src/protocols/login/session-facts.ts'
import { GameDissector, givenProtocolOf, type GameOptions } from '../../../src/protocols/game/game-dissector.ts'
import { createSummariser } from '../../../src/output/text/summary.ts'

const summaryOf = createSummariser()

export type Options = GameOptions & { reveal?: boolean; hex?: boolean; trackers?: TrackerType[] }
export type Decoded = Omit<JsonRecord, 'fields'> & { fields: any; summary: string | null; bytesRead: number }

/** One connection's game layer, fed by hand. Single packets are no session, so the session rules are left out. */
export function connect(options: Options = {}, inspect?: RecordListener) {
  let last: Decoded
  const recorder = new Recorder((record) => {
    inspect?.(record)
    const summary = record.fields() && record.type.describe && summaryOf(record)
    last = { ...jsonRecord(record, options.hex), summary, bytesRead: record.bytesRead() }
  }, options.reveal ?? false)
  const connection = new Connection(1, 'raknet', NOWHERE, NOWHERE)
  connection.assignRoles(connection.sides[0], 'c2s')
  const game = new GameDissector(recorder, options, options.trackers)
  const receiver = withSessionFacts(game, givenProtocolOf(options)).receiverFor(connection, true)
  function send(bytes: Buffer, direction: Direction = 'c2s', afterGap = false) {
    const side = connection.sides[direction === 'c2s' ? 0 : 1]
    const negotiation = readNegotiation(bytes, connection.protocol)
    if (afterGap) receiver.gap(side)
    const number = recorder.nextNumber()
    receiver.packet({ origin: NO_ORIGIN, side, channel: null, number, frames: [1], bytes, wireBytes: bytes.length })
    return { ...last, negotiation }
  }
  return { connection, receiver, recorder, send }
}

/** One packet in one version. */
export function decode(gameVersion: string, bytes: Buffer, options: Options = {}) {
  return connect({ gameVersion, ...options }).send(bytes, 's2c')
}

export const codes = (record: Decoded) => record.problems.map(({ code }) => code)

/** Joins hex, in which spaces mean nothing, and buffers. */
export function bytes(...parts: (string | Buffer)[]) {
  return Buffer.concat(
    parts.map((part) => (typeof part === 'string' ? Buffer.from(part.replace(/\s/g, ''), 'hex') : part)),
  )
}

export function varint(value: number | bigint) {
  const groups = []
  let rest = BigInt(value)
  for (; rest > 0x7fn; rest >>= 7n) groups.push(Number(rest & 0x7fn) | 0x80)
  return Buffer.from([...groups, Number(rest)])
}

export const string = (text: string) => bytes(varint(Buffer.byteLength(text)), Buffer.from(text))

/** A protocol.json with one packet, `probe`, of id 100 (0x64). */
export function schemaOf(members: unknown[], types: Record<string, unknown> = {}) {
  const name = { name: 'name', type: ['mapper', { type: 'varint', mappings: { 100: 'probe' } }] }
  const params = { name: 'params', type: ['switch', { compareTo: 'name', fields: { probe: ['container', members] } }] }
  return {
    types: { string: ['pstring', { countType: 'varint' }], ...types, mcpe_packet: ['container', [name, params]] },
  }
}

/** Reads a body as one field, `value`, of this ProtoDef type. Its first byte is the packet's byte 1. */
export function probe(type: unknown, ...body: (string | Buffer)[]) {
  return connect({ schema: schemaOf([{ name: 'value', type }]) }).send(bytes('64', ...body))
}

/** RequestNetworkSettings. */
export const stating = (protocol: number) => bytes('c101', protocol.toString(16).padStart(8, '0'))
