const SLOTS = 1024
const TAG_END_BYTES = 6

/**
 * Detects duplicate encrypted records by the end of their authentication tag, so it needs no key.
 * It is for application data only: werift repeats its handshake records byte for byte.
 */
export class CopyFilter {
  private readonly tagEnds = new Map<number, number>()

  /** Also remembers the record. `sequence` is null where it is encrypted. */
  isCopy(record: Buffer, sequence: number | null): boolean {
    if (record.length < TAG_END_BYTES) return false
    const tagEnd = record.readUIntBE(record.length - TAG_END_BYTES, TAG_END_BYTES)
    const slot = (sequence ?? tagEnd) % SLOTS
    if (this.tagEnds.get(slot) === tagEnd) return true
    this.tagEnds.set(slot, tagEnd)
    return false
  }
}
