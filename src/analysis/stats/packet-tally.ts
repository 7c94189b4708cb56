import type { SideView } from '../../model/connection.ts'
import type { Direction } from '../../model/json.ts'
import type { LayerRecord } from '../../model/record.ts'
import { LIMITS } from '../../support/limits.ts'

interface PacketCounts {
  count: number
  bytes: number
  /** NaN, which JSON writes as null, for packets from a log. So is `bytes` where a log lacks their bodies. */
  estimated_wire_bytes: number
}

export interface PacketReport extends PacketCounts {
  readonly name: string
  readonly direction: Direction | null
}

/** Game packets by name and direction. It reads no packet's body. */
export class PacketTally {
  /** Keyed by direction, or by the sending side while its direction is not known. */
  private readonly senders = new Map<Direction | SideView | null, Map<string, PacketCounts>>()
  /** The latest batch's size on the wire, divided by the size of its content. */
  private wireShare = 1

  /** The packets of a batch follow its record. */
  batch(record: LayerRecord): void {
    this.wireShare = record.length / (record.fields()?.numberOf('size') || record.length || 1)
  }

  packet({ type, side, length, notes }: LayerRecord): void {
    const hasRoom = this.senders.size < LIMITS.listedConnections || this.senders.has(side)
    const tally = this.tallyOf(side?.direction ?? (hasRoom ? side : null), type.name)
    const prefixBytes = Math.ceil((32 - Math.clz32(length | 1)) / 7)
    tally.count++
    tally.bytes += notes?.lacksBody ? NaN : length
    tally.estimated_wire_bytes += side?.connection.isLogged ? NaN : (prefixBytes + length) * this.wireShare
  }

  /** The most bytes first. */
  reports(): PacketReport[] {
    const reports = new Map<string, PacketReport>()
    for (const [sender, tallies] of this.senders) {
      const direction = typeof sender === 'string' ? sender : (sender?.direction ?? null)
      for (const [name, { count, bytes, estimated_wire_bytes }] of tallies) {
        const key = `${direction} ${name}`
        const report = reports.get(key) ?? { name, direction, count: 0, bytes: 0, estimated_wire_bytes: 0 }
        report.count += count
        report.bytes += bytes
        report.estimated_wire_bytes += Math.round(estimated_wire_bytes)
        reports.set(key, report)
      }
    }
    return [...reports.values()].sort((a, b) => (b.bytes || 0) - (a.bytes || 0))
  }

  private tallyOf(sender: Direction | SideView | null, name: string): PacketCounts {
    let tallies = this.senders.get(sender)
    if (tallies === undefined) this.senders.set(sender, (tallies = new Map()))
    let tally = tallies.get(name)
    if (tally === undefined) tallies.set(name, (tally = { count: 0, bytes: 0, estimated_wire_bytes: 0 }))
    return tally
  }
}
