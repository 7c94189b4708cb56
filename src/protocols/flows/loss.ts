import type { Delivery, Gap } from '../../model/handover.ts'

/** What is known of messages that were sent and cannot be delivered. With their place in a stream, they are a Gap. */
export type Loss = Omit<Gap, keyof Delivery>

/** The shortest wait for data that was acknowledged and is not in the capture. Its sender may time out and resend it. */
export const RESEND_GRACE_SECONDS = 2.5

/** Datagrams whose loss left no hole in any order, as the last ones of a connection do. */
export function lostDatagrams(reason: string): Loss {
  return { reason, byLimit: false, mostBatches: 0, fewestBytes: 0, mostBytes: 0 }
}

export function unreadableTail(frame: number): Loss {
  return lostDatagrams(`frame ${frame} is incomplete, and no later number shows that it held no batch`)
}
