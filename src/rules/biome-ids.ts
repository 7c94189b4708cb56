import type { ProblemKind } from '../model/problem.ts'
import { biomeName } from '../protocols/game/names/tables.ts'
import { contextOf } from '../protocols/game/packet-context.ts'
import type { Biomes } from '../protocols/game/content/chunk-facts.ts'
import { COLUMNS } from '../protocols/game/content/chunk-reader.ts'
import { haveEqualPalettes, readPalette } from '../protocols/game/content/palette.ts'
import { hasWholeTables, isFromServer, type SessionRule } from './rule.ts'

const UNKNOWN: ProblemKind = {
  code: 'session.unknown_biome',
  severity: 'warning',
  meaning: "A chunk has a biome id that is neither the game's nor defined by the server",
  cause: "The server sends Java Edition's ids, or positions in a list",
  evidence: "The game crashed in 1.17.10 and 1.18.0: Geyser's BiomeIdentifierRegistryLoader, PocketMine-MP",
}

/** Until 1.21.80 the list of biomes does not give the ids of custom biomes, which begin here. */
const FIRST_CUSTOM_ID = 30_000
/** The game's own ids are known up to this protocol. Later protocols add ids after the last known id. */
const LAST_KNOWN_PROTOCOL = 1001
const LATER_IDS = { lowest: 195, highest: 255 }

export const BIOME_IDS_RULE: SessionRule = {
  problems: [UNKNOWN],
  packets: ['level_chunk', 'client_cache_miss_response'],
  create: (game) => ({
    see(record) {
      const { tables } = game.knowledge
      const facts = isFromServer(record) && hasWholeTables(game) ? contextOf(record)?.chunks : null
      if (!facts?.isExact) return
      const isNewer = Number(game.connection.protocol) > LAST_KNOWN_PROTOCOL
      const isUnknown = (id: number): boolean =>
        biomeName(tables, id) === undefined &&
        id < FIRST_CUSTOM_ID &&
        !(isNewer && id >= LATER_IDS.lowest && id <= LATER_IDS.highest)
      for (const biomes of facts.biomes) {
        const id = firstUnknown(record.bytes, biomes, isUnknown)
        if (id === null) continue
        const chunk = biomes.x === null ? 'a chunk' : `chunk (${biomes.x}, ${biomes.z})`
        return record.report(UNKNOWN, `${chunk} has biome ${id}, which does not exist; some versions crash`)
      }
    },
  }),
}

function firstUnknown(bytes: Buffer, { columns, storages }: Biomes, isUnknown: (id: number) => boolean): number | null {
  if (columns !== null) return bytes.subarray(columns, columns + COLUMNS).find(isUnknown) ?? null
  for (let index = 0; index < storages.length; index++) {
    // A chunk's palettes are nearly all the same.
    if (index > 0 && haveEqualPalettes(bytes, storages[index], storages[index - 1])) continue
    for (const id of readPalette(bytes, storages[index])) if (typeof id === 'number' && isUnknown(id)) return id
  }
  return null
}
