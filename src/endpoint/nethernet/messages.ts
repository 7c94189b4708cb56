// Each data channel message holds one byte with the number of fragments still to come, and then a fragment of a batch.
import type { Channel } from '../../model/json.ts'

export const LABELS: Readonly<Record<Channel, string>> = {
  reliable: 'ReliableDataChannel',
  unreliable: 'UnreliableDataChannel',
}
/** The maximum message size that the game advertises. */
export const LONGEST_MESSAGE = 262_144
const MOST_FRAGMENTS = 256

export function joinFragments(messages: readonly Buffer[]): Buffer {
  return messages.length === 1 ? messages[0].subarray(1) : Buffer.concat(messages.map((bytes) => bytes.subarray(1)))
}

/** Splits a batch into messages. Returns null if it needs more fragments than one byte can count. */
export function fragment(batch: Buffer, longestMessage: number): Buffer[] | null {
  const size = longestMessage - 1
  const count = Math.ceil(batch.length / size)
  if (count > MOST_FRAGMENTS) return null
  return Array.from({ length: count }, (_, index) =>
    Buffer.concat([Buffer.of(count - 1 - index), batch.subarray(index * size, (index + 1) * size)]),
  )
}
