import type { Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { digestIfUnread } from '../../records/json-record.ts'

/**
 * Finds the registries that a server sent to several players. They are the largest packets by far, so only the first
 * copy is hashed, archived and compared. The decoder gives all the copies the same Fields object.
 */
export class Repeats {
  private readonly firstPackets = new WeakMap<Fields, number>()
  private readonly originals = new Map<number, number>()

  see(record: LayerRecord, packet: number): void {
    // A record is known to be shared only once it has been decoded.
    const fields = record.fields()
    if (fields === null || !('isShared' in record && record.isShared)) return
    // A copy with an error of its own is compared by its bytes.
    if (digestIfUnread(record) !== null) return
    const original = this.firstPackets.get(fields) ?? packet
    this.firstPackets.set(fields, original)
    this.originals.set(packet, original)
  }

  /** The first packet that has the same fields, which may be this one. Undefined for a packet that is no registry. */
  originalOf(packet: number): number | undefined {
    return this.originals.get(packet)
  }
}
