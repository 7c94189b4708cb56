import type { ProblemKind } from '../model/problem.ts'
import { firstPlayerOnly, frameOf, isFromServer, isSpawn, serverFields, type Rule } from './rule.ts'

const MISSING: ProblemKind = {
  code: 'session.no_item_registry',
  severity: 'error',
  meaning: 'From 1.21.60: no `item_registry` comes between `start_game` and `creative_content` or the spawn',
  cause: 'The server was written when the items were a part of `start_game`',
  evidence: 'The client cannot join: BedrockConnect issue 565',
}
const EMPTY: ProblemKind = {
  code: 'session.empty_item_registry',
  severity: 'warning',
  meaning: 'The first `item_registry` lists no items',
  cause: 'The server lists only its custom items',
  evidence: "Missing items crash the game on phones: gophertunnel's item_registry.go",
}

const FIRST_PROTOCOL = 776

export const ITEM_REGISTRY_RULE: Rule = {
  problems: [MISSING, EMPTY],
  packets: ['start_game', 'item_registry', 'creative_content', 'play_status'],
  create: firstPlayerOnly((game) => {
    let startFrame: number | null = null
    let isSettled = false
    return {
      see(record) {
        const { name } = record.type
        if (isSettled || !isFromServer(record) || !game.hasSeenAll) return
        if (name === 'start_game') startFrame ??= frameOf(record)
        if (startFrame === null || (game.connection.protocol ?? 0) < FIRST_PROTOCOL) return
        isSettled = name === 'item_registry' || name === 'creative_content' || isSpawn(record)
        if (name === 'item_registry') {
          const fields = serverFields(record)
          if (fields?.childCount(fields.child('itemstates')) !== 0) return
          record.report(EMPTY, 'item_registry lists no items; the game crashes on some phones')
        } else if (isSettled) {
          const lack = `no item_registry came between the start_game of frame ${startFrame} and this ${name}`
          record.report(MISSING, `${lack}; the client cannot join`)
        }
      },
    }
  }),
}
