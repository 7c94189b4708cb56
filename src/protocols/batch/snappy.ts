import { uncompress } from 'snappyjs'

/**
 * snappyjs allocates whatever length a block declares, and does not notice when the data gives more or less.
 * So the elements' lengths are added up first. Returns the bytes, or what is wrong with the block.
 */
export function unsnap(block: Buffer, most: number): Buffer | 'too large' | { readonly fault: string } {
  let declared = 0
  let at = 0
  do {
    if (at === Math.min(block.length, 5)) return { fault: 'its length is unreadable' }
    declared += (block[at] & 0x7f) * 2 ** (7 * at)
  } while (block[at++] >= 0x80)
  const produced = producedLength(block, at)
  if (produced === null) return { fault: 'it ends inside an element' }
  if (produced !== declared) return { fault: `it declares ${declared} bytes and gives ${produced}` }
  if (declared > most) return 'too large'
  try {
    return uncompress(block, declared)
  } catch {
    return { fault: 'it copies from outside its own data' }
  }
}

/** An element's tag has its kind in the low two bits: a literal, or a copy with an offset of 1, 2 or 4 bytes. */
function producedLength(block: Buffer, at: number): number | null {
  let produced = 0
  while (at < block.length) {
    const kind = block[at] & 3
    let length = (block[at++] >> 2) + 1
    if (kind === 0 && length > 60) {
      const lengthBytes = length - 60
      if (at + lengthBytes > block.length) return null
      length = block.readUIntLE(at, lengthBytes) + 1
      at += lengthBytes
    }
    produced += kind === 1 ? ((length - 1) & 7) + 4 : length
    at += kind === 0 ? length : kind === 3 ? 4 : kind
  }
  return at === block.length ? produced : null
}
