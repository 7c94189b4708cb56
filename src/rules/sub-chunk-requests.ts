import type { ProblemKind } from '../model/problem.ts'
import { LIMITS } from '../support/limits.ts'
import { contextOf } from '../protocols/game/packet-context.ts'
import { isFromServer, type SessionRule } from './rule.ts'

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
        } else if (column === null && game.knowledge.tables.hasStarted) {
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
