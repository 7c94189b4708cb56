import type { Delivery, Gap } from '../../model/handover.ts'

/** What is known of messages that were sent and cannot be delivered. With their place in a stream, they are a Gap. */
export type Loss = Omit<Gap, keyof Delivery>

const OPENING_MESSAGES = 8

/**
 * How long to wait for data that was acknowledged and is not in the capture. A sender that misses the acknowledgement
 * resends it within two seconds. The opening cannot wait so long, because the other direction is read by it.
 */
export function graceSeconds(deliveredMessages: number): number {
  return deliveredMessages < OPENING_MESSAGES ? 0.5 : 2.5
}

/** Datagrams whose loss left no hole in any order, as the last ones of a connection do. */
export function lostDatagrams(reason: string): Loss {
  return { reason, byLimit: false, mostBatches: 0, fewestBytes: 0, mostBytes: 0 }
}

export function unreadableTail(frame: number): Loss {
  return lostDatagrams(`frame ${frame} is incomplete, and no later number shows that it held no batch`)
}
