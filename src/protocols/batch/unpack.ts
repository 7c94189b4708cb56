// From a batch's clear payload to its packets.
import type { Compression } from '../../model/connection.ts'
import { count } from '../../support/text.ts'
import { LIMITS } from '../../support/limits.ts'
import { COMMON_PROBLEMS, problem, type Problem, type ProblemKind } from '../../model/problem.ts'
import type { Decompressor } from './decompressor.ts'
import { BATCH_PROBLEMS } from './problems.ts'

/** Either a first byte names the compression, or the whole payload has this one. */
export type Framing = 'marker' | Compression

/** In the order to try them: the likelier a framing is to fit by chance, the later. */
export const ALL_FRAMINGS: readonly Framing[] = ['marker', 'zlib', 'deflate', 'snappy', 'none']

export const MARKERS: ReadonlyMap<number, Compression> = new Map([
  [0x00, 'deflate'],
  [0x01, 'snappy'],
  [0xff, 'none'],
])

export interface Unpacked {
  readonly framing: Framing
  readonly compression: Compression | null
  /** After decompression, and borrowed until the next. Null if that failed. */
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

/** The first of these framings that parses to its last byte. It is for when the framing is a guess. */
export function probe(payload: Buffer, framings: readonly Framing[], decompressor: Decompressor): Unpacked | null {
  for (const framing of framings) {
    const unpacked = unpack(payload, framing, decompressor)
    if (unpacked.problem === null && unpacked.packets.length > 0 && unpacked.packets.every(hasValidHeader))
      return unpacked
    if (unpacked.problem?.code === COMMON_PROBLEMS.stateLimit.code) return unpacked
  }
  return null
}

/** Reads a payload in the first framing expected; failing that, in any that fits; failing that, gives the first's problem. */
export function unpackAs(payload: Buffer, expected: readonly Framing[] | null, decompressor: Decompressor): Unpacked {
  if (expected === null) return probe(payload, ALL_FRAMINGS, decompressor) ?? unpackBroken(payload, decompressor)
  const usual = unpack(payload, expected[0], decompressor)
  if (usual.problem === null ? usual.packets.length > 0 : usual.problem.severity !== 'error') return usual
  if (usual.bytes !== null) decompressor.giveAway()
  const others = [...new Set([...expected, ...ALL_FRAMINGS])].slice(1)
  return probe(payload, others, decompressor) ?? usual
}

/** For a payload that fits no framing, where none is known: the problem in the likeliest one, and no guessed packets. */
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
