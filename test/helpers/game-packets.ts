// Game packets for tests of meaning. Chunks and NBT are written from their layouts, with no code of the product's.
import { NOWHERE } from '../../src/model/address.ts'
import { Connection } from '../../src/model/connection.ts'
import { jsonRecord } from '../../src/records/json-record.ts'
import type { Direction } from '../../src/model/json.ts'
import { NO_ORIGIN } from '../../src/model/origin.ts'
import type { LayerRecord } from '../../src/model/record.ts'
import { Recorder } from '../../src/records/recorder.ts'
import { withSessionFacts } from '../../src/protocols/login/session-facts.ts'
import { GameDissector } from '../../src/protocols/game/game-dissector.ts'
import { bundledReleases } from '../../src/protocols/game/layout/releases.ts'
import { bytes, string, varint } from '../protocols/game/harness.ts'

export const zigzag = (value: number | bigint) =>
  varint(BigInt.asUintN(64, (BigInt(value) << 1n) ^ (BigInt(value) >> 63n)))
export const sized = (...parts: (string | Buffer)[]) => bytes(varint(bytes(...parts).length), ...parts)
export const listOf = (items: Buffer[]) => bytes(varint(items.length), ...items)
export const little = (size: number, value: number | bigint) => {
  const whole = Buffer.alloc(8)
  whole.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)))
  return whole.subarray(0, size)
}

/** One connection whose records are kept without being read, as a browser keeps them. It has no session rules. */
export function session(protocol: number) {
  const kept: LayerRecord[] = []
  const connection = new Connection(1, 'raknet', NOWHERE, NOWHERE)
  connection.assignRoles(connection.sides[0], 'c2s')
  const dissector = new GameDissector(new Recorder((record) => kept.push(record.keep())), {
    gameVersion: `${protocol}`,
  })
  const receiver = withSessionFacts(dissector, protocol).receiverFor(connection, true)
  const keep = (packet: Buffer, direction: Direction = 's2c') => {
    const side = connection.sides[direction === 'c2s' ? 0 : 1]
    const number = kept.length + 1
    receiver.packet({
      origin: NO_ORIGIN,
      side,
      channel: null,
      number,
      frames: [1],
      bytes: packet,
      wireBytes: packet.length,
    })
    return kept.at(-1)!
  }
  return { keep, send: (packet: Buffer, direction?: Direction): any => jsonRecord(keep(packet, direction)) }
}

/** A packet whose fields are all zero, but for those given as bytes. They must be given in their order. */
export function packet(protocol: number, name: string, given: Record<string, string | Buffer> = {}): Buffer {
  const { packets } = bundledReleases().findLast((release) => release.protocol === protocol)!
  let whole = bytes(varint(packets.findIndex((other) => other?.name === name)), Buffer.alloc(1024))
  for (const [field, value] of Object.entries(given)) {
    const fields = session(protocol).keep(whole).unmasked()!
    const row = fields.child(field)
    if (row < 0) throw new Error(`${name} has no ${field}`)
    whole = bytes(whole.subarray(0, fields.start(row)), value, whole.subarray(fields.end(row)))
  }
  return whole.subarray(0, session(protocol).keep(whole).bytesRead())
}

const tagOf = (value) => (Array.isArray(value) ? 9 : { boolean: 1, number: 3, string: 8, object: 10 }[typeof value])

function payloadOf(value): Buffer {
  if (Array.isArray(value))
    return bytes(Buffer.of(tagOf(value[0] ?? {})), zigzag(value.length), ...value.map(payloadOf))
  if (typeof value === 'string') return string(value)
  if (typeof value !== 'object') return typeof value === 'number' ? zigzag(value) : Buffer.of(+value)
  return bytes(
    ...Object.entries(value).flatMap(([key, inner]) => [Buffer.of(tagOf(inner)), string(key), payloadOf(inner)]),
    '00',
  )
}

/** Network NBT. A boolean is a byte, and a number an int. */
export const nbt = (compound: object) => bytes('0a00', payloadOf(compound))

/** A palette of ids or of NBT. `indexOf` takes a cell, which is `x << 8 | z << 4 | y`. */
export function storage(
  bits: number,
  palette: (number | object)[],
  indexOf: (cell: number) => number = () => 0,
): Buffer {
  const perWord = Math.floor(32 / bits)
  const words = new Uint32Array(bits === 0 ? 0 : Math.ceil(4096 / perWord))
  for (let cell = 0; bits > 0 && cell < 4096; cell++)
    words[Math.floor(cell / perWord)] |= indexOf(cell) << ((cell % perWord) * bits)
  const entries = palette.map((entry) => (typeof entry === 'number' ? zigzag(entry) : nbt(entry)))
  const header = Buffer.of((bits << 1) | Number(typeof palette[0] === 'number'))
  return bytes(header, Buffer.from(words.buffer), bits === 0 ? '' : zigzag(palette.length), ...entries)
}

export const subChunk = (y: number, ...layers: Buffer[]) => bytes(Buffer.of(9, layers.length, y), ...layers)

/** One biome for the overworld's 24 sub-chunks. */
export const biomes = (id: number) => bytes(storage(0, [id]), 'ff'.repeat(23))

/** As from 1.20.60 to 1.26.30. With `blobs`, it is cached. */
export function levelChunk(x: number, z: number, count: number, payload: Buffer, blobs?: bigint[]): Buffer {
  const cache = blobs === undefined ? '00' : bytes('01', listOf(blobs.map((id) => little(8, id))))
  return bytes('3a', zigzag(x), zigzag(z), '00', varint(count >>> 0), cache, sized(payload))
}

export const blobResponse = (...blobs: [bigint, Buffer][]) =>
  bytes('8801', listOf(blobs.map(([id, blob]) => bytes(little(8, id), sized(blob)))))

/** As from 1.18.10 to 1.21.80, not cached. An entry has its offset in y, its result, its payload and perhaps its heights. */
export function subChunks(x: number, z: number, ...entries: [number, number, Buffer, Buffer?][]): Buffer {
  const written = entries.map(([y, result, payload, heights]) =>
    bytes(Buffer.of(0, y, 0, result), sized(payload), heights === undefined ? '00' : bytes('01', heights)),
  )
  return bytes('ae01 00 00', zigzag(x), '00', zigzag(z), little(4, entries.length), ...written)
}

/** As before 1.26.10. */
export const position = (x: number, y: number, z: number) => bytes(zigzag(x), varint(y >>> 0), zigzag(z))
export const updateBlock = (x: number, y: number, z: number, id: number, layer = 0) =>
  bytes('15', position(x, y, z), varint(id >>> 0), '02', varint(layer))

/** Hashes that other implementations give. */
export const HASHES = { air: -604749536, stone: -2144268767, oakLog: 825916963, candle: -857350126 }

export const hashedStart = (protocol = 766) => packet(protocol, 'start_game', { block_network_ids_are_hashes: '01' })
