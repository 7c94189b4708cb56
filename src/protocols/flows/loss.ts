import type { Delivery, Gap } from '../../model/handover.ts'

/** What is known of messages that were sent and cannot be delivered. With their place in a stream, they are a Gap. */
export type Loss = Omit<Gap, keyof Delivery>
