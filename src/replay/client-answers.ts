// The answers that the played client makes up anew, because they depend on what the live server sends.
import type { Packet } from './packet-codec.ts'
import { usablePackets, type Session } from './script.ts'
import { announcedBlobs, textsOf } from './world-packets.ts'

export const LATENCY = 'network_stack_latency'
export const BLOB_STATUS = 'client_cache_blob_status'
const MOST_BLOBS_IN_A_STATUS = 4095
/** The game answers a latency probe with its timestamp times one of these. The first is the usual one. */
const LATENCY_FACTORS = [1_000_000n, 1000n, 1n]

/** Answers the blobs that the live server names, as a client with the recorded client's cache would. */
export class BlobStatuses {
  private readonly cached = new Set<string>()
  private readonly isAnswering: boolean

  constructor(private readonly session: Session) {
    const { codec } = session
    const statuses = usablePackets(session, 'client', BLOB_STATUS)
    const missing = new Set(statuses.flatMap((status) => textsOf(codec.fieldsOf(status), 'missing')))
    for (const status of statuses) {
      for (const hash of textsOf(codec.fieldsOf(status), 'have')) if (!missing.has(hash)) this.cached.add(hash)
    }
    const wasAsked = session.packets.some((packet) => announcedBlobs(packet, codec).length > 0)
    this.isAnswering = statuses.length > 0 || !wasAsked
  }

  answer(packets: readonly Packet[]): Packet[] {
    const { codec } = this.session
    const hashes = this.isAnswering ? [...new Set(packets.flatMap((packet) => announcedBlobs(packet, codec)))] : []
    const statuses: Packet[] = []
    while (hashes.length > 0) {
      const listed = hashes.splice(0, MOST_BLOBS_IN_A_STATUS)
      const [have, missing] = [true, false].map((isCached) => listed.filter((id) => this.cached.has(id) === isCached))
      statuses.push(codec.compose(BLOB_STATUS, { misses: missing.length, haves: have.length, missing, have }))
      for (const hash of missing) this.cached.add(hash)
    }
    return statuses
  }
}

/** Answers the live server's latency probes in the way that the recorded client answered those of the recording. */
export class LatencyAnswers {
  readonly recordedAnswers = new Set<Packet>()
  private factor = LATENCY_FACTORS[0]
  private needsResponse = 0
  private readonly isAnswering: boolean

  constructor(private readonly session: Session) {
    const { codec } = session
    const probes: bigint[] = []
    for (const packet of session.packets) {
      if (packet.name !== LATENCY || !packet.isWhole || packet.edit === 'dropped') continue
      const fields = codec.fieldsOf(packet)
      const [timestamp, needsResponse] = [BigInt(fields.textOf('timestamp')), fields.numberOf('needs_response')]
      if (packet.from === 'server' && needsResponse) probes.push(timestamp)
      const probe = packet.from === 'client' ? probes[this.recordedAnswers.size] : undefined
      if (probe === undefined) continue
      this.recordedAnswers.add(packet)
      if (probe !== 0n)
        this.factor = LATENCY_FACTORS.find((factor) => scaled(probe, factor) === timestamp) ?? this.factor
      this.needsResponse = needsResponse
    }
    this.isAnswering = this.recordedAnswers.size > 0 || probes.length === 0
  }

  answer(probe: Packet): Packet[] {
    const { codec } = this.session
    const fields = codec.fieldsOf(probe)
    if (!this.isAnswering || !fields.numberOf('needs_response')) return []
    const timestamp = scaled(BigInt(fields.textOf('timestamp')), this.factor)
    return [codec.compose(LATENCY, { timestamp, needs_response: this.needsResponse })]
  }
}

function scaled(timestamp: bigint, factor: bigint): bigint {
  return BigInt.asUintN(64, timestamp * factor)
}
