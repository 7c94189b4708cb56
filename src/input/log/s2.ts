// S2 is raw Snappy, plus a copy that repeats the last offset. snappyjs cannot read that.
import { afterVarint, varintAt } from '../../model/wire.ts'

/** The base lengths of repeats with length code 5, 6 or 7. The next 1, 2 or 3 bytes are added to the base. */
const REPEAT_BASES = [8, 260, 65_540]

/** Null if the block is damaged, or declares more than `most` bytes. */
export function decompressS2(block: Buffer, most: number): Buffer | null {
  const size = varintAt(block, 0)
  if (block.length === 0 || size > most) return null
  const out = Buffer.allocUnsafe(size)
  let [at, written, offset] = [afterVarint(block, 0), 0, 0]
  const take = (bytes: number): number => ((at += bytes) > block.length ? NaN : block.readUIntLE(at - bytes, bytes))
  while (at < block.length) {
    const tag = block[at++]
    const kind = tag & 3
    let length = (tag >> 2) + 1
    if (kind === 0) {
      if (length > 60) length = take(length - 60) + 1
      if (!(at + length <= block.length && written + length <= size)) return null
      written += block.copy(out, written, at, (at += length))
      continue
    }
    if (kind === 1) {
      const code = (tag >> 2) & 7
      const stated = ((tag >> 5) << 8) + take(1)
      length = stated === 0 && code > 4 ? take(code - 4) + REPEAT_BASES[code - 5] : code + 4
      if (stated !== 0) offset = stated
    } else {
      offset = take(kind === 2 ? 2 : 4)
    }
    if (!(offset > 0 && offset <= written && written + length <= size)) return null
    // A copy that is longer than its offset repeats itself, which is what fill does with a pattern.
    out.fill(out.subarray(written - offset, written - offset + Math.min(offset, length)), written, (written += length))
  }
  return written === size ? out : null
}
