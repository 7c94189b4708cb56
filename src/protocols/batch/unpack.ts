// Unpacks a decrypted batch into packets, and infers from them whether it was encrypted and who sent it.
import type { Compression, Side } from '../../model/connection.ts'
import { count } from '../../support/text.ts'
import { LIMITS } from '../../support/limits.ts'
import { COMMON_PROBLEMS, problem, type Problem, type ProblemKind } from '../../model/problem.ts'
import type { Decompressor } from './decompressor.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import { directionOfId } from '../login/directions.ts'
import { readHeader } from '../login/header.ts'
import { CHECKSUM_BYTES } from './cipher.ts'

/** Either a first byte names the compression, or the whole payload has this one. */
export type Framing = 'marker' | Compression

/** Every framing, in the order in which to try them. Those most likely to fit by chance come last. */
export const ALL_FRAMINGS: readonly Framing[] = ['marker', 'zlib', 'deflate', 'snappy', 'none']

export const MARKERS: ReadonlyMap<number, Compression> = new Map([
  [0x00, 'deflate'],
  [0x01, 'snappy'],
  [0xff, 'none'],
])

export interface Unpacked {
  readonly framing: Framing
  readonly compression: Compression | null
  /** The decompressed bytes, borrowed until the next decompression. Null if decompression failed. */
  readonly bytes: Buffer | null
  /** The whole packets up to any problem. They are borrowed from `bytes`. */
  readonly packets: readonly Buffer[]
  readonly problem: Problem | null
}

function unpack(payload: Buffer, framing: Framing, decompressor: Decompressor): Unpacked {
  const compression = framing === 'marker' ? (MARKERS.get(payload[0]) ?? null) : framing
  const result =
    compression === null
      ? markerProblem(payload)
      : decompressor.decompress(compression, framing === 'marker' ? payload.subarray(1) : payload)
  if (Buffer.isBuffer(result)) {
    const packets: Buffer[] = []
    decompressor.packets.refill(payload.length)
    const found = splitPackets(result, packets, Math.min(decompressor.packets.left, LIMITS.batchPackets))
    decompressor.packets.spend(packets.length)
    return { framing, compression, bytes: result, packets, problem: found }
  }
  return { framing, compression, bytes: null, packets: [], problem: result }
}

function markerProblem(payload: Buffer): Problem {
  const predicate = payload.length === 0 ? 'is empty' : `has the unknown marker 0x${payload.toString('hex', 0, 1)}`
  return problem(BATCH_PROBLEMS.invalid, `batch ${predicate}`, 0)
}

/** Guesses the framing: unpacks with the first of these framings that parses the payload to its last byte. */
export function probe(payload: Buffer, framings: readonly Framing[], decompressor: Decompressor): Unpacked | null {
  for (const framing of framings) {
    const unpacked = unpack(payload, framing, decompressor)
    if (unpacked.problem === null && unpacked.packets.length > 0 && unpacked.packets.every(hasValidHeader))
      return unpacked
    if (unpacked.problem?.code === COMMON_PROBLEMS.stateLimit.code) return unpacked
  }
  return null
}

/** Unpacks with the first expected framing, or else any framing that fits. If none fits, returns the first attempt. */
export function unpackAs(payload: Buffer, expected: readonly Framing[] | null, decompressor: Decompressor): Unpacked {
  if (expected === null) return probe(payload, ALL_FRAMINGS, decompressor) ?? unpackBroken(payload, decompressor)
  const usual = unpack(payload, expected[0], decompressor)
  if (usual.problem === null ? usual.packets.length > 0 : usual.problem.severity !== 'error') return usual
  if (usual.bytes !== null) decompressor.detachBuffer()
  const others = [...new Set([...expected, ...ALL_FRAMINGS])].slice(1)
  return probe(payload, others, decompressor) ?? usual
}

/** For an unknown framing when none fits: returns the problem of the likeliest framing, and guesses no packets. */
function unpackBroken(payload: Buffer, decompressor: Decompressor): Unpacked {
  if (MARKERS.has(payload[0])) return unpack(payload, 'marker', decompressor)
  const message = 'batch has no compression marker and fits no older framing, so it is encrypted or damaged (byte 0)'
  return {
    framing: 'none',
    compression: null,
    bytes: null,
    packets: [],
    problem: problem(BATCH_PROBLEMS.invalid, message, 0),
  }
}

/** A header is a varint of up to 14 bits, and no packet has the id 0. */
function hasValidHeader(packet: Buffer): boolean {
  return packet[0] < 0x80 ? packet[0] !== 0 : packet[1] > 0 && packet[1] < 0x80
}

function splitPackets(bytes: Buffer, packets: Buffer[], most: number): Problem | null {
  const stop = (kind: ProblemKind, offset: number, predicate: string): Problem => {
    return problem(kind, `batch packet ${packets.length + 1} ${predicate} (byte ${offset})`, offset)
  }
  for (let at = 0; at < bytes.length;) {
    const start = at
    let length = 0
    for (let scale = 1, more = true; more; scale *= 0x80) {
      if (at === bytes.length) return stop(BATCH_PROBLEMS.short, start, 'ends inside its length')
      if (at - start === 5) return stop(BATCH_PROBLEMS.invalid, start, 'has a length of more than 32 bits')
      length += (bytes[at] & 0x7f) * scale
      more = bytes[at++] >= 0x80
    }
    const left = bytes.length - at
    if (length === 0) return stop(BATCH_PROBLEMS.invalid, start, 'has the length 0')
    if (length > left) return stop(BATCH_PROBLEMS.short, start, `needs ${count(length, 'byte')}, ${left} left`)
    if (packets.length === most) {
      const why = most < LIMITS.batchPackets ? ', lowered because the batches before it held too many' : ''
      return stop(COMMON_PROBLEMS.stateLimit, start, `is past the limit of ${most} packets${why}`)
    }
    packets.push(bytes.subarray(at, (at += length)))
  }
  return null
}

const SAMPLE_BYTES = 256
/** A share of the distinct byte values that random data has. Ciphertext falls below it once in several thousand batches. */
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
