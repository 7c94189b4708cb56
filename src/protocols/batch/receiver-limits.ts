// Limits on a readable batch at which a receiver silently drops the sender.
import type { Compression, Side } from '../../model/connection.ts'
import type { ProblemKind } from '../../model/problem.ts'
import type { RecordBuilder } from '../../records/recorder.ts'
import type { Unpacked } from './unpack.ts'

const MOST_PACKETS = 812
const MOST_BYTES = 16 * 1024 * 1024

export const RECEIVER_LIMITS = {
  packets: {
    code: 'session.batch_packets',
    severity: 'error',
    meaning: `A client's batch has more than ${MOST_PACKETS} packets. Servers may send more`,
    cause: 'A bot or a proxy queues packets with no limit between two flushes',
    evidence: "gophertunnel's listener drops the client",
  },
  size: {
    code: 'session.batch_size',
    severity: 'error',
    meaning: "A client's batch decompresses to more than 16 MiB. Servers may send more",
    cause: 'A Login with a very large skin or geometry',
    evidence: "gophertunnel's listener drops the client",
  },
  compression: {
    code: 'session.wrong_compression',
    severity: 'error',
    meaning: "A batch's marker is neither the algorithm of `network_settings` nor 0xff",
    cause: 'The sender ignores `network_settings`, or a proxy passes on batches as they came',
    evidence: 'gophertunnel drops the connection',
  },
} as const satisfies Record<string, ProblemKind>

/** `agreed` is the algorithm of the connection's network settings, if the capture has them. */
export function reportReceiverLimits(
  record: RecordBuilder,
  side: Side,
  batch: Unpacked,
  agreed: Compression | null,
): void {
  const { packets, bytes, framing, compression, problem } = batch
  if (problem !== null) return
  if (framing === 'marker' && agreed !== null && compression !== 'none' && compression !== agreed) {
    record.report(
      RECEIVER_LIMITS.compression,
      `the batch has ${compression}, and network_settings chose ${agreed}; gophertunnel drops the connection`,
    )
  }
  if (side.direction !== 'c2s') return
  if (packets.length > MOST_PACKETS) {
    record.report(
      RECEIVER_LIMITS.packets,
      `the batch has ${packets.length} packets; gophertunnel drops a client above ${MOST_PACKETS}`,
    )
  }
  if (bytes !== null && bytes.length > MOST_BYTES) {
    record.report(
      RECEIVER_LIMITS.size,
      `the batch holds ${bytes.length} bytes; gophertunnel drops a client above ${MOST_BYTES}`,
    )
  }
}
