import { firstWhere } from '../../../support/binary-search.ts'
import { LIMITS } from '../../../support/limits.ts'
import { memoised } from '../../../support/memoised.ts'
import { BlockHashes } from './block-hashes.ts'
import {
  inIdOrder,
  stateAt,
  stateCount,
  type BlockDefinition,
  type BlockState,
  type StateValue,
} from './block-states.ts'
import type { CustomBlock } from './custom-blocks.ts'
import { palettes, vanillaBlocks } from './palettes.ts'

/** Gives what a signed block id stands for, or null if that is not certain. */
export type BlockNames = (id: number) => BlockState | null

/** Answers that one table remembers. A world uses a few thousand. */
const REMEMBERED = 32_768
/** Far above the game's own states. A larger index equals one of their hashes once in 150,000 times. */
const LARGEST_INDEX = 1 << 16
/** The budget costs of sorting the game's blocks, of hashing a state, and of storing each character of a state. */
const COST = { sorting: 50_000, state: 16, character: 1 / 32 } as const

let vanillaHashes: BlockHashes | undefined

/** No two states of any versions have the same hash, so one table serves them all. */
const byVanillaHash: BlockNames = memoised(REMEMBERED, (id) =>
  (vanillaHashes ??= new BlockHashes(palettes().blocks)).find(id),
)

/** Without `start_game`, an index is not certain, since custom blocks shift it. A hash still is. */
export const WITHOUT_START_GAME: BlockNames = (id) => (id < 0 || id > LARGEST_INDEX ? byVanillaHash(id) : null)

export function exceedsLimit(custom: readonly CustomBlock[]): boolean {
  return (
    custom.some(
      (block) => block.properties.length > LIMITS.blockProperties || longestState(block) > LIMITS.blockStateText,
    ) || custom.reduce((sum, block) => sum + stateCount(block), 0) > LIMITS.customBlockStates
  )
}

/** What it takes to build a table, in values of a packet. A few hundred bytes can define all the states allowed. */
export function costOfNames(custom: readonly CustomBlock[], areHashes: boolean): number {
  if (exceedsLimit(custom)) return 0
  if (!areHashes) return COST.sorting
  const ofState = (block: CustomBlock): number => COST.state + longestState(block) * COST.character
  return custom.reduce((sum, block) => sum + stateCount(block) * ofState(block), 0)
}

/** The length in characters of the block's longest state, including the block's name. */
function longestState({ name, properties }: BlockDefinition): number {
  const longest = (most: number, value: StateValue): number => Math.max(most, String(value).length)
  return properties.reduce((sum, [property, values]) => sum + property.length + values.reduce(longest, 0), name.length)
}

export function namesByHash(custom: readonly CustomBlock[]): BlockNames {
  if (custom.length === 0 || exceedsLimit(custom)) return byVanillaHash
  let hashes: BlockHashes | undefined
  return memoised(REMEMBERED, (id) => byVanillaHash(id) ?? (hashes ??= new BlockHashes(custom)).find(id))
}

export function namesByIndex(protocol: number, custom: readonly CustomBlock[]): BlockNames {
  let list: Listed[] | undefined
  return memoised(REMEMBERED, (id) => {
    const blocks = (list ??= exceedsLimit(custom) ? [] : listBlocks(protocol, custom))
    const found = blocks.at(firstWhere(blocks.length, (index) => blocks[index].end > id))
    if (found === undefined || id < 0) return null
    const { block, first } = found
    return block.certain === 'count' ? { name: block.name, states: null } : stateAt(block, id - first)
  })
}

interface Listed {
  readonly block: BlockDefinition & Partial<CustomBlock>
  /** Its ids. */
  readonly first: number
  readonly end: number
}

/** The list ends before a block whose count of states is not certain, since that shifts all later ids. */
function listBlocks(protocol: number, custom: readonly CustomBlock[]): Listed[] {
  const vanilla = vanillaBlocks(protocol)
  if (vanilla === null) return []
  const taken = new Set(vanilla.map(({ name }) => name))
  const list: Listed[] = []
  let first = 0
  for (const block of inIdOrder<Listed['block']>(
    [...vanilla, ...custom.filter(({ name }) => !taken.has(name))],
    protocol,
  )) {
    if (block.certain === 'nothing') break
    list.push({ block, first, end: (first += stateCount(block)) })
  }
  return list
}
