import type { Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'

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
