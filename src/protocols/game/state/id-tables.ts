import { ABSENT, type Fields } from '../../../model/field.ts'
import { COMMON_PROBLEMS } from '../../../model/problem.ts'
import { LIMITS } from '../../../support/limits.ts'
import {
  costOfNames,
  exceedsLimit,
  namesByHash,
  namesByIndex,
  WITHOUT_START_GAME,
  type BlockNames,
} from '../names/block-names.ts'
import { customBlocks } from '../names/custom-blocks.ts'
import { nameAt, serverTracker, SharedTables } from './server-facts.ts'
import type { TrackerType } from './tracker.ts'

/** A vanilla biome has this in place of its id. */
const NO_BIOME_ID = 0xffff

const blockTables = new SharedTables<{ readonly names: BlockNames; readonly isOverLimit: boolean }>()
const itemTables = new SharedTables<ReadonlyMap<number, string>>()

/** Learns what the ids of blocks, items and biomes stand for. */
export const ID_TABLES: TrackerType = serverTracker(
  ['start_game', 'item_registry', 'biome_definition_list'],
  (record, fields, server, { tableWork }) => {
    const { bytes, type, side } = record
    if (type.name === 'biome_definition_list') return server.learn({ biomes: customBiomes(fields) })
    const items = fields.child('itemstates')
    if (items !== ABSENT) {
      const source = bytes.subarray(fields.start(items), fields.end(items))
      const largest = server.tables.items.toSorted((a, b) => b.size - a.size).slice(0, 1)
      server.learn({ items: [itemTables.get(type, source, () => itemNames(fields, items)), ...largest] })
    }
    if (type.name !== 'start_game') return

    const protocol = side?.connection.protocol ?? null
    const areHashes = fields.numberOf('block_network_ids_are_hashes') > 0
    const list = Math.max(fields.child('block_properties'), fields.child('block_palette'))
    if (list === ABSENT) return server.learn({ blocks: WITHOUT_START_GAME })
    const source = bytes.subarray(fields.start(list), fields.end(list))
    const table = blockTables.get(`${protocol} ${areHashes}`, source, () => {
      const custom = customBlocks(fields, list, protocol ?? 0)
      const cost = costOfNames(custom, areHashes)
      if (cost > tableWork.left) return null
      tableWork.spend(cost)
      return {
        names: areHashes ? namesByHash(custom) : namesByIndex(protocol ?? 0, custom),
        isOverLimit: exceedsLimit(custom),
      }
    })
    server.learn({ blocks: table?.names ?? WITHOUT_START_GAME })
    if (table?.isOverLimit === false) return
    const limit =
      table === null
        ? `${LIMITS.decodedValuesPerByte} values for each byte of the capture`
        : `${LIMITS.customBlockStates} states, or ${LIMITS.blockProperties} properties or ${LIMITS.blockStateText} characters for one`
    record.report(
      COMMON_PROBLEMS.recordLimit,
      `some blocks get no name: the custom blocks are past the limit of ${limit}`,
    )
  },
)

function itemNames(fields: Fields, list: number): Map<number, string> {
  const names = new Map<number, string>()
  for (const entry of fields.children(list)) {
    const name = nameAt(fields, fields.child('name', entry))
    if (name !== null) names.set(fields.numberOf('runtime_id', entry), name)
  }
  return names
}

/** The list has ids from 1.21.80. */
function customBiomes(fields: Fields): Map<number, string> {
  const names = new Map<number, string>()
  const strings = fields.children(fields.child('string_list'))
  for (const entry of fields.children(fields.child('biome_definitions'))) {
    const id = fields.numberOf('biome_id', entry)
    const name = nameAt(fields, strings[fields.numberOf('name_index', entry)] ?? ABSENT)
    if (id >= 0 && id !== NO_BIOME_ID && name !== null) names.set(id, name.replace(/^minecraft:/, ''))
  }
  return names
}
