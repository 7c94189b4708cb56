// Without hashes, a block id is a place in the list of all states, in which blocks are sorted by their names.
import type { BlockDefinition } from './block-states.ts'

/** From this protocol on, the names' hashes decide the order. Before it, the alphabet does. */
const FIRST_HASH_ORDER = 503

export function inIdOrder<Block extends BlockDefinition>(blocks: readonly Block[], protocol: number): Block[] {
  const keyOf = protocol >= FIRST_HASH_ORDER ? nameHash : (name: string) => name.toLowerCase()
  return blocks
    .map((block) => ({ block, key: keyOf(block.name) }))
    .sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0))
    .map(({ block }) => block)
}

/** FNV-1, not 1a, of 64 bits. It works in halves, since a bigint for each byte was a twentieth of a small run. */
function nameHash(name: string): bigint {
  let [high, low] = [0xcbf29ce4, 0x84222325]
  const bytes = Buffer.from(name)
  for (let at = 0; at < bytes.length; at++) {
    // The prime is 2 ** 40 + 0x1b3.
    const product = low * 0x1b3
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0
    low = (product ^ bytes[at]) >>> 0
  }
  return (BigInt(high) << 32n) | BigInt(low)
}
