// Opens and packs the few batches that the proxy must read. All others pass without being decompressed.
import { deflateRawSync, deflateSync } from 'node:zlib'
import { compress as snappy } from 'snappyjs'
import type { Compression } from '../../model/connection.ts'
import { Decompressor } from '../../protocols/batch/decompressor.ts'
import { ALL_FRAMINGS, probe } from '../../protocols/batch/unpack.ts'
import { PacketOutput } from '../../protocols/game/codec/packet-output.ts'

const COMPRESSORS: Readonly<Record<Compression, (bytes: Buffer) => Buffer>> = {
  none: (bytes) => bytes,
  deflate: deflateRawSync,
  zlib: deflateSync,
  snappy,
}

export interface ClearBatch {
  readonly packets: readonly Buffer[]
  /** The payload of a batch of these packets, with the same framing and compression. */
  repack(packets: readonly Buffer[]): Buffer
}

/** Null unless the payload is sound in some framing. No version is assumed, so that an unknown one works too. */
export function openBatch(payload: Buffer): ClearBatch | null {
  const unpacked = probe(payload, ALL_FRAMINGS, new Decompressor())
  if (unpacked === null || unpacked.problem !== null) return null
  const marker = payload.subarray(0, unpacked.framing === 'marker' ? 1 : 0)
  const compress = COMPRESSORS[unpacked.compression ?? 'none']
  return {
    packets: unpacked.packets,
    repack: (packets) => Buffer.concat([marker, compress(joined(packets))]),
  }
}

function joined(packets: readonly Buffer[]): Buffer {
  const out = new PacketOutput({})
  for (const packet of packets) {
    out.number('varint', packet.length)
    out.append(packet)
  }
  return out.bytes
}
