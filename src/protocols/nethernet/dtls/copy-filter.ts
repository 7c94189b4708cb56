const SLOTS = 1024
const PRINT_BYTES = 6

/**
 * Knows an encrypted record that it has lately seen by the end of its tag, so it needs no key.
 * It is for application data only: werift repeats its handshake records byte for byte.
 */
export class CopyFilter {
  private readonly prints = new Map<number, number>()

  /** Also remembers the record. `sequence` is null where it is encrypted. */
  isCopy(record: Buffer, sequence: number | null): boolean {
    if (record.length < PRINT_BYTES) return false
    const print = record.readUIntBE(record.length - PRINT_BYTES, PRINT_BYTES)
    const slot = (sequence ?? print) % SLOTS
    if (this.prints.get(slot) === print) return true
    this.prints.set(slot, print)
    return false
  }
}
