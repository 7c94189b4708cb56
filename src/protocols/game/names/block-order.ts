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

/** FNV-1, not 1a, of 64 bits. */
function nameHash(name: string): bigint {
  let hash = 0xcbf29ce484222325n
  for (const byte of Buffer.from(name)) hash = BigInt.asUintN(64, hash * 0x100000001b3n) ^ BigInt(byte)
  return hash
}
