// In a malformed packet, any number may really be part of a name or a UUID. So every byte is replaced with a constant,
// unless decoding the packet again shows that the fault depends on it.
import type { Field } from '../../model/field.ts'

/** A fault depends on at most this many bytes from its offset: an NBT list's tag and count, or a 64-bit varint. */
const BYTES_AT_FAULT = 12
const UNREAD_FILLER = 0xff
const [EXCLUDED, UNREAD] = [-1, -2]

/** Positions that are replaced together or not at all. */
type ByteGroup = readonly number[]

/** Replaces the bytes of one malformed packet, after the rewriter has said which bytes belong to which field. */
export class Minimizer {
  /** For each byte: EXCLUDED, UNREAD, or twice its field's serial, plus 1 if the field may be a varint. */
  private readonly owners: Int32Array
  private readonly proposed = new Map<number, number>()
  /** The positions of the proposed texts, by replacement. */
  private readonly texts = new Map<string, number[]>()

  constructor(
    private readonly bytes: Buffer,
    private readonly original: Buffer,
  ) {
    this.owners = new Int32Array(bytes.length)
  }

  assign(start: number, end: number, field: Field | null): void {
    const owner = field === null ? 0 : 2 * field.serial + Number(/varint|zigzag|nbt (int|long)/.test(field.type))
    this.owners.fill(owner, start, end)
  }

  /** These bytes are already replaced, or are known to be harmless. */
  exclude(start: number, end: number): void {
    this.owners.fill(EXCLUDED, start, end)
  }

  /** Proposes a replacement for the text that ends at `end`. It is used unless the layout depends on that text. */
  proposeText(end: number, replacement: string): void {
    const positions = this.texts.get(replacement) ?? []
    this.texts.set(replacement, positions)
    for (let index = 0, at = end - replacement.length; at < end; index++, at++) {
      positions.push(at)
      this.proposed.set(at, replacement.charCodeAt(index))
    }
  }

  /** Decoding stopped at `start`. */
  unread(start: number, end: number): void {
    const filled = Math.min(start + BYTES_AT_FAULT, end)
    if (start < filled) this.original.copy(this.bytes, start, start, filled)
    this.owners.fill(UNREAD, start, filled).fill(EXCLUDED, filled, end)
    this.bytes.fill(UNREAD_FILLER, filled, end)
  }

  /** `describeFault` decodes the bytes as they are now. Its result must stay the same. */
  minimize(describeFault: () => string): void {
    const { bytes, owners } = this
    const fault = describeFault()

    /** Replaces as many groups as it can, by bisection, and returns the others. */
    const replace = (groups: readonly ByteGroup[], byteAt: (at: number) => number): readonly ByteGroup[] => {
      const changes = groups.flatMap((group) => group.filter((at) => bytes[at] !== byteAt(at)))
      if (changes.length === 0) return []
      const before = changes.map((at) => bytes[at])
      for (const at of changes) bytes[at] = byteAt(at)
      if (describeFault() === fault) return []
      changes.forEach((at, index) => (bytes[at] = before[index]))
      if (groups.length === 1) return groups
      const half = groups.length >> 1
      return [...replace(groups.slice(0, half), byteAt), ...replace(groups.slice(half), byteAt)]
    }

    replace([...this.texts.values()], (at) => this.proposed.get(at) as number)
    // A byte's high bit says whether a varint goes on. 1 suits most flags and ids, 0x7f an unknown enum, and 0x7e a
    // zigzag count that must stay large.
    const withLowBits = (bits: number) => (at: number) => (bytes[at] & 0x80) | bits
    const plainest = (at: number): number =>
      owners[at] === UNREAD ? UNREAD_FILLER : owners[at] & 1 ? withLowBits(1)(at) : 0
    ;[plainest, withLowBits(1), withLowBits(0), withLowBits(0x7f), withLowBits(0x7e)].reduce(replace, this.byteGroups())
  }

  /** Groups equal bytes of one field, so that a long list costs no more attempts than a short one. */
  private byteGroups(): readonly ByteGroup[] {
    const groups = new Map<number, number[]>()
    this.owners.forEach((owner, at) => {
      if (owner === EXCLUDED || (owner !== UNREAD && this.bytes[at] === 0)) return
      const key = owner === UNREAD ? -1 - at : owner * 256 + this.bytes[at]
      if (groups.get(key)?.push(at) === undefined) groups.set(key, [at])
    })
    return [...groups].sort(([a], [b]) => a - b).map(([, positions]) => positions)
  }
}
