// What a chunk holds: its height, border blocks and biome ids, and the order of sub-chunk requests.
import type { ProblemKind } from '../model/problem.ts'
import { count } from '../support/text.ts'
import { biomeName, FIRST_TALL_WORLD, heightOf } from '../protocols/game/names/tables.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import { hasWholeTables, isFromServer, serverFields, type SessionRule } from './rule.ts'
import type { Biomes } from '../protocols/game/content/chunk-facts.ts'
import { COLUMNS } from '../protocols/game/content/chunk-reader.ts'
import { haveEqualPalettes, readPalette } from '../protocols/game/content/palette.ts'
import { LIMITS } from '../support/limits.ts'

const TOO_TALL: ProblemKind = {
  code: 'session.chunk_height',
  severity: 'error',
  meaning: 'A chunk has sub-chunks beyond the height of its dimension',
  cause: "The server sends the overworld's 24 sub-chunks in the nether or the end",
  evidence: "The game crashes: Geyser's BedrockDimension",
}
const BORDER: ProblemKind = {
  code: 'session.border_blocks',
  severity: 'error',
  meaning: 'A chunk has border blocks, and the world lacks the features of Education',
  cause: 'The biomes have the wrong length, so that another byte is taken for the count',
  evidence: "The game crashes: PocketMine-MP's ChunkSerializer.php",
}

/** Whether a chunk parses to its end is for the `payload.*` problems to say. */
export const CHUNK_SHAPE_RULE: SessionRule = {
  problems: [TOO_TALL, BORDER],
  packets: ['start_game', 'level_chunk', 'subchunk'],
  create(game) {
    let forbidsBorders = false
    return {
      see(record) {
        if (!isFromServer(record)) return
        if (record.type.name === 'start_game') {
          const fields = serverFields(record)
          forbidsBorders = fields?.numberOf('edu_features_enabled') === 0 && fields.numberOf('edu_offer') === 0
          return
        }
        const facts = contextOf(record)?.chunks
        if (!facts?.isExact) return
        const { column, border, dimension, subChunks } = facts
        if (forbidsBorders && column && border && border.end > border.start + 1) {
          const has = `chunk (${column.x}, ${column.z}) has ${count(border.end - border.start - 1, 'border block')}`
          record.report(BORDER, `${has} outside Education; the game crashes`, border.start, 'payload')
        }

        // A missed dimension_data could have changed the height, and so could an experiment before 1.18.
        const { tables } = game.server
        const { protocol } = game.connection
        if (!hasWholeTables(game) || (dimension === 0 && Number(protocol) < FIRST_TALL_WORLD)) return
        const height = heightOf(tables, dimension, protocol)
        if (height === null) return
        const top = height.bottom + height.count - 1
        const stray = subChunks.find(
          ({ y, blob, blocks }) =>
            y !== null && (y < height.bottom || y > top) && (column || blob || blocks?.layers?.length),
        )
        if (stray === undefined) return
        const where = `sub-chunk (${stray.x}, ${stray.y}, ${stray.z}) is outside dimension ${dimension}`
        record.report(
          TOO_TALL,
          `${where}, which goes from ${height.bottom} to ${top}; the game crashes`,
          stray.blocks?.start,
        )
      },
    }
  },
}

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
      const { tables } = game.server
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
        return record.report(UNKNOWN, `${chunk} has biome ${id}, which neither the game nor the server defines`)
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

const EVIDENCE = "Mojang's SubChunk Request System"
const NO_CHUNK: ProblemKind = {
  code: 'session.sub_chunk_without_chunk',
  severity: 'warning',
  meaning: 'A `subchunk` has blocks for a column that no `level_chunk` in request mode has announced',
  cause: 'The server sends sub-chunks first, or sent the column whole',
  evidence: `The client ignores them: ${EVIDENCE}`,
}
const EARLY_ENTITIES: ProblemKind = {
  code: 'session.early_block_entities',
  severity: 'warning',
  meaning: 'A `level_chunk` in request mode has block entities, which belong with their sub-chunks',
  cause: 'The server ends the payload as it does for a whole chunk',
  evidence: `They do not match the blocks: ${EVIDENCE}`,
}

/** A world is less than this many chunks wide. */
const WIDTH = 2 ** 23

/** The players of a split screen share their chunks, so this rule keeps one state for all. */
export const SUB_CHUNK_REQUESTS_RULE: SessionRule = {
  problems: [NO_CHUNK, EARLY_ENTITIES],
  packets: ['level_chunk', 'subchunk'],
  create(game) {
    /** Null once a column may have been missed. */
    let announced: Set<number> | null = new Set()
    return {
      see(record) {
        if (!isFromServer(record)) return
        const facts = contextOf(record)?.chunks
        if (!facts || !game.hasSeenAll || Number(announced?.size) > LIMITS.announcedColumns) announced = null
        if (!facts) return
        const { column, blockEntities, subChunks } = facts
        if (column?.isRequested) {
          announced?.add(column.x * WIDTH + column.z)
          if (blockEntities.length === 0) return
          const has = `chunk (${column.x}, ${column.z}) has block entities before its sub-chunks are requested`
          record.report(EARLY_ENTITIES, `${has}; the client has no blocks for them`, blockEntities[0].start, 'payload')
        } else if (column === null && game.server.tables.hasStarted) {
          const stray = subChunks.find(
            ({ x, z, blob, blocks }) =>
              (blob || blocks?.layers?.length) && announced?.has(Number(x) * WIDTH + Number(z)) === false,
          )
          if (stray === undefined) return
          const lack = `no level_chunk in request mode announced chunk (${stray.x}, ${stray.z})`
          record.report(NO_CHUNK, `${lack}; the client ignores its sub-chunks`)
        }
      },
    }
  },
}
