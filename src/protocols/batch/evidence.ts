// What a batch shows by itself, where the capture lacks the packets that would have said it.
import type { Side } from '../../model/connection.ts'
import { directionOfId } from '../envelope/directions.ts'
import { readHeader } from '../envelope/header.ts'
import { CHECKSUM_BYTES } from './cipher.ts'
import type { Unpacked } from './unpack.ts'

const SAMPLE_BYTES = 256
/** Ciphertext has this few distinct bytes, as a share of those expected, less than once in some thousands. */
const MONOTONOUS = 0.7

/**
 * Whether a payload that parses as a batch is clear text. Ciphertext never decompresses, but one in some hundreds parses
 * as bare packets, so those must also be too short for a checksum, or far from random.
 */
export function isSurelyClear(payload: Buffer, { framing }: Unpacked): boolean {
  if (framing !== 'none' || payload.length <= CHECKSUM_BYTES) return true
  const sample = payload.subarray(0, SAMPLE_BYTES)
  const expectedDistinct = 256 * (1 - (255 / 256) ** sample.length)
  return new Set(sample).size < MONOTONOUS * expectedDistinct
}

/** Tells the client from the server by a packet that only one of them sends. */
export function learnRoles(side: Side, packets: readonly Buffer[], protocol: number | null): void {
  for (let index = 0; side.direction === null && index < packets.length; index++) {
    const header = readHeader(packets[index], protocol)
    const direction = header && directionOfId(header.id)
    if (direction !== null) side.connection.assignRoles(side, direction)
  }
}
