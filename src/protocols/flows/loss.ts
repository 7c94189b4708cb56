import type { Delivery, Gap } from '../../model/handover.ts'
import type { Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'

/** Messages that were sent and cannot be delivered. A Gap is a Loss together with its position in a stream. */
export type Loss = Omit<Gap, keyof Delivery>

const OPENING_MESSAGES = 8

/**
 * How long to wait for data that was acknowledged and is not in the capture. A sender that misses the acknowledgement
 * resends it within two seconds. The first messages wait less, since reading the other direction depends on them.
 */
export function graceSeconds(deliveredMessages: number): number {
  return deliveredMessages < OPENING_MESSAGES ? 0.5 : 2.5
}

/** Datagrams whose loss left no hole in any order, as the last ones of a connection do. */
export function lostDatagrams(reason: string): Loss {
  return { reason, byLimit: false, mostBatches: 0, fewestBytes: 0, mostBytes: 0 }
}

export function unreadableTail(frame: number): Loss {
  return lostDatagrams(`frame ${frame} is truncated and may have held game packets`)
}

/**
 * The latest frame on each path with a datagram that was cut or lacks IP fragments. If its sender's numbers go on after
 * that frame, they show what was lost. If not, the connection reports a gap when it ends.
 */
export class UnreadableLog {
  private readonly frames = new RecentTable<string, number>()
  private onAnyPath = 0

  /** `path` is the source and destination: endpoints, or bare addresses if the ports were lost, or null if those were. */
  add(frame: number, path: readonly [string, string] | null, firstByte?: number): void {
    // RakNet's pings, handshake requests and acknowledgements never hold game packets.
    if (firstByte !== undefined && (firstByte >= 0xa0 || (firstByte >= 0x01 && firstByte <= 0x08))) return
    if (path === null) this.onAnyPath = Math.max(this.onAnyPath, frame)
    else this.frames.set(String(path), Math.max(frame, this.frames.get(String(path)) ?? 0))
    this.frames.trim(LIMITS.candidateFlows, (evicted) => (this.onAnyPath = Math.max(this.onAnyPath, evicted)))
  }

  /** 0 if there was none. */
  latest(source: Endpoint, destination: Endpoint): number {
    const on = (...path: string[]): number => this.frames.get(String(path)) ?? 0
    return Math.max(this.onAnyPath, on(source.text, destination.text), on(source.address, destination.address))
  }
}
