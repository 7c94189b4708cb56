import type { ProblemKind } from '../model/problem.ts'
import { count } from '../support/text.ts'
import { contextOf } from '../protocols/game/packet-context.ts'
import { frameOf, isFromServer, serverFields, wholeFields, type Rule } from './rule.ts'

const BLOB_COUNT: ProblemKind = {
  code: 'session.blob_count',
  severity: 'error',
  meaning:
    'A cached chunk lacks one blob for each sub-chunk and one for its biomes. In request mode it has only the last',
  cause: 'The server forgot the blob of the biomes',
  evidence: "The game is likely to crash: ViaBedrock's WorldPackets",
}
const CACHE_OFF: ProblemKind = {
  code: 'session.cache_disabled',
  severity: 'error',
  meaning: 'A chunk uses the blob cache, which the client has declined',
  cause: 'The server or a proxy ignores `client_cache_status`',
  evidence: "The client cannot load the chunk: gophertunnel's client_cache_status.go",
}

export const CACHED_CHUNKS_RULE: Rule = {
  problems: [BLOB_COUNT, CACHE_OFF],
  packets: ['client_cache_status', 'level_chunk', 'subchunk'],
  create(game) {
    let declinedIn: number | null = null
    return {
      see(record) {
        if (record.type.name === 'client_cache_status') {
          if (!isFromServer(record))
            declinedIn = wholeFields(record)?.numberOf('enabled') === 0 ? frameOf(record) : null
          return
        }
        const facts = serverFields(record)?.numberOf('cache_enabled') === 1 ? contextOf(record)?.chunks : null
        if (!facts) return
        if (declinedIn !== null && game.hasSeenAll) {
          record.report(CACHE_OFF, `the client declined the blob cache in frame ${declinedIn}; it cannot load this`)
        }
        const { column, subChunks, biomes } = facts
        if (column === null) return
        const [held, due] = [subChunks.length + biomes.length, column.isRequested ? 1 : Number(column.filled) + 1]
        if (held === due) return
        const has = `chunk (${column.x}, ${column.z}) has ${count(held, 'blob')} and needs ${due}`
        record.report(BLOB_COUNT, `${has}; the game is likely to crash`, undefined, 'blobs')
      },
    }
  },
}
