import type { ProblemKind } from '../model/problem.ts'
import { count } from '../support/text.ts'
import { FIRST_TALL_WORLD, heightOf } from '../protocols/game/names/tables.ts'
import { contextOf } from '../protocols/game/packet-context.ts'
import { hasWholeTables, isFromServer, serverFields, type SessionRule } from './rule.ts'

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
        const { tables } = game.knowledge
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
