import type { ProblemKind } from '../model/problem.ts'
import { frameOf, isFromServer, perSubClient, serverFields, type Rule } from './rule.ts'

const SAME_DIMENSION: ProblemKind = {
  code: 'session.same_dimension',
  severity: 'error',
  meaning: '`change_dimension` names the dimension that the player is in',
  cause: 'The server uses the packet to move a player between two worlds of one kind',
  evidence: "The loading screen never ends: gophertunnel's change_dimension.go, ViaBedrock",
}

export const SAME_DIMENSION_RULE: Rule = {
  problems: [SAME_DIMENSION],
  packets: ['start_game', 'change_dimension'],
  create: perSubClient((game) => {
    let current = { dimension: NaN, frame: 0 }
    return {
      see(record) {
        if (!isFromServer(record) || !game.hasSeenAll) return
        const dimension = serverFields(record)?.numberOf('dimension') ?? NaN
        if (dimension !== current.dimension || record.type.name === 'start_game') {
          current = { dimension, frame: frameOf(record) }
        } else {
          const fact = `the player has been in dimension ${dimension} since frame ${current.frame}`
          record.report(SAME_DIMENSION, `${fact}; the loading screen never ends`)
        }
      },
    }
  }),
}
