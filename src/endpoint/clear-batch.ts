// A batch stays compressed until its packets are needed. An unchanged batch is therefore passed on exactly as it
// arrived, even if it is malformed.
import { deflateRawSync, deflateSync } from 'node:zlib'
import { compress as snappy } from 'snappyjs'
import { BATCH_ID } from '../model/bedrock.ts'
import type { Compression } from '../model/connection.ts'
import type { CipherMode } from '../protocols/batch/cipher.ts'
import { Decompressor } from '../protocols/batch/decompressor.ts'
import { ALL_FRAMINGS, MARKERS, probe, type Framing } from '../protocols/batch/unpack.ts'
import { PacketOutput } from '../protocols/game/codec/packet-output.ts'
import type { BatchMessage } from './link.ts'

const COMPRESSORS: Readonly<Record<Compression, (bytes: Buffer) => Buffer>> = {
  none: (bytes) => bytes,
  deflate: deflateRawSync,
  zlib: deflateSync,
  snappy,
}

/** A batch whose payload is decrypted. */
export interface ClearBatch extends BatchMessage {
  /** How it was encrypted when it arrived, or null if it was not. Absent in a batch that this process has made. */
  readonly encryption?: Encryption | null
}

export interface OpenBatch {
  /** Each packet includes its header. */
  readonly packets: readonly Buffer[]
  /**
   * Returns a batch with these packets, in the same framing. If the Buffers are the same, it returns the original
   * batch.
   */
  with(packets: readonly Buffer[]): ClearBatch
}

export function isGameBatch({ raknet }: BatchMessage): boolean {
  return (raknet?.id ?? BATCH_ID) === BATCH_ID
}

/**
 * Returns null unless the payload is valid in some framing. No game version is assumed, so unknown versions work too.
 */
export function openBatch(batch: ClearBatch): OpenBatch | null {
  const unpacked = isGameBatch(batch) ? probe(batch.payload, ALL_FRAMINGS, new Decompressor()) : null
  if (unpacked === null || unpacked.problem !== null) return null
  const { packets, framing, compression } = unpacked
  return {
    packets,
    with: (others) =>
      others.length === packets.length && others.every((packet, index) => packet === packets[index])
        ? batch
        : {
            ...batch,
            payload: compressBatch(batchContent(others), framing, compression ?? 'none'),
            fragments: undefined,
          },
  }
}

/** The content of a batch: the packets, each after its length. */
export function batchContent(packets: readonly Buffer[]): Buffer {
  const out = new PacketOutput({})
  for (const packet of packets) {
    out.number('varint', packet.length)
    out.append(packet)
  }
  return out.bytes
}

/** If the framing starts with a marker byte, `marked` chooses the compression. */
export function compressBatch(content: Buffer, framing: Framing, marked: Compression): Buffer {
  if (framing !== 'marker') return COMPRESSORS[framing](content)
  const marker = [...MARKERS.keys()].filter((byte) => MARKERS.get(byte) === marked)
  return Buffer.concat([Buffer.from(marker), COMPRESSORS[marked](content)])
}

export interface Encryption {
  readonly mode: CipherMode
  /** The received checksum XOR the correct one. Applying it again keeps a wrong checksum wrong under another key. */
  readonly checksumError: Buffer
}
