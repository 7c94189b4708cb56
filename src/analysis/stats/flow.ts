import type { SideView } from '../../model/connection.ts'
import type { Numbered } from './copies.ts'
import type { DeliveryLog } from './delivery-log.ts'
import type { Moment } from './moment.ts'
import type { RoundTrips } from './round-trips.ts'

/** What a datagram adds to the counts of its sender. */
export interface DatagramFacts {
  bytes: number
  resends: number
  isNack: boolean
  isCopy: boolean
  /** The datagram has a sequence number, by which its layer detects a duplicate. */
  isNumbered: boolean
}

/** All that one end of a connection has sent. */
export class Flow {
  /** Counts only the datagrams that match the filter. The other members cover the whole connection. */
  readonly counted = { datagrams: 0, bytes: 0, resends: 0, nacks: 0, copies: 0 }
  datagrams = 0
  copies = 0
  numbered: Numbered = 'unseen'
  /** How many units the receiver acknowledged that are not in the capture. */
  missing = 0
  lastHeard: Moment | null = null
  /** Datagrams since the other end was last heard. */
  unanswered = 0
  /** These are created on first use, since a flood has a million flows that need none of them. */
  deliveries: DeliveryLog | null = null
  iceRoundTrips: RoundTrips | null = null
  iceCheck: { readonly id: string; readonly seconds: number } | null = null

  constructor(readonly side: SideView) {}

  add({ bytes, resends, isNack, isCopy, isNumbered }: DatagramFacts, matches: boolean): void {
    const { counted } = this
    if (isNumbered && this.numbered !== 'copied') this.numbered = isCopy ? 'copied' : 'single'
    if (isCopy) this.copies++
    else this.datagrams++
    if (!matches) return
    if (isCopy) return void counted.copies++
    counted.datagrams++
    counted.bytes += bytes
    counted.resends += resends
    if (isNack) counted.nacks++
  }
}
