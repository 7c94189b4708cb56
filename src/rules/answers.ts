// Every request gets its answer.
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import { firstPlayerOnly, isFromServer, isSpawn, wholeFields, type SessionRule } from './rule.ts'

const UNANSWERED: ProblemKind = {
  code: 'session.unanswered',
  severity: 'warning',
  meaning: 'The server never answers a request for a chunk radius, sub-chunks, blobs or an inventory action',
  cause: "The server has no handler for the packet, or the handler's name is misspelt",
  evidence: "The client waits for the answer: gophertunnel's packet comments, WaterdogPE commit 0954c5d",
}

/** Far more than a round trip. */
const ANSWER_SECONDS = 4

interface Exchange {
  readonly answer: string
  /** What the player sees while the answer is missing. */
  readonly effect: string
  /** A list of the request that asks for nothing if it is empty. */
  readonly list?: string
}

/** By the client's request. Any answer counts for all requests before it, since servers merge and drop them. */
export const EXCHANGES: Readonly<Record<string, Exchange>> = {
  request_chunk_radius: { answer: 'chunk_radius_update', effect: 'the client does not load the world' },
  subchunk_request: { answer: 'subchunk', list: 'requests', effect: 'the world has holes' },
  client_cache_blob_status: { answer: 'client_cache_miss_response', list: 'missing', effect: 'the world has holes' },
  item_stack_request: { answer: 'item_stack_response', list: 'requests', effect: 'the inventory stays locked' },
}

export const ANSWERS_RULE: SessionRule = {
  problems: [UNANSWERED],
  packets: [
    ...Object.entries(EXCHANGES).flatMap(([request, { answer }]) => [request, answer]),
    'change_dimension',
    'play_status',
    'disconnect',
    'transfer',
  ],
  create: firstPlayerOnly((game) => {
    /** By the name of the answer: the first request that waits for it. */
    const waiting = new Map<string, { readonly request: string; readonly stamp: Stamp }>()
    let hasRadius = false
    let left: Stamp | null = null
    return {
      see(record) {
        const { name } = record.type
        if (name === 'disconnect' || name === 'transfer') left ??= record.origin.stamp
        // Servers answer a later request for a radius only if it changes the radius, and Geyser spawns the player without.
        hasRadius ||= name === 'chunk_radius_update' || isSpawn(record)
        if (hasRadius) waiting.delete('chunk_radius_update')
        // The client drops the world whose sub-chunks it asked for.
        if (name === 'change_dimension') waiting.delete('subchunk')
        if (isFromServer(record)) return void waiting.delete(name)
        const exchange = EXCHANGES[name]
        if (exchange === undefined || waiting.has(exchange.answer) || (hasRadius && name === 'request_chunk_radius'))
          return
        const fields = wholeFields(record)
        if (fields === null || (exchange.list && fields.childCount(fields.child(exchange.list)) === 0)) return
        waiting.set(exchange.answer, { request: name, stamp: record.origin.stamp })
      },
      end(end) {
        if (!game.hasSeenAll || !game.server.tables.hasStarted) return
        for (const [answer, { request, stamp }] of waiting) {
          const waited = (left ?? (end.closed ?? end).stamp).elapsed - stamp.elapsed
          if (waited < ANSWER_SECONDS) continue
          const lack = `the ${request} of frame ${stamp.number} got no ${answer} in ${waited.toFixed(1)} s`
          end.report(UNANSWERED, 's2c', `${lack}; ${EXCHANGES[request].effect}`)
        }
      },
    }
  }),
}
