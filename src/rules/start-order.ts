import type { ProblemKind } from '../model/problem.ts'
import { frameOf, isFromServer, perSubClient, serverFields, type Rule } from './rule.ts'

const EARLY: ProblemKind = {
  code: 'session.before_start_game',
  severity: 'warning',
  meaning: 'A chunk, an entity, an inventory or a form comes before `start_game`, and is dropped',
  cause: 'A plugin acts on the login, and not on the spawn',
  evidence: "ViaBedrock's BedrockProtocol, which follows the game's client",
}
const LATE: ProblemKind = {
  code: 'session.after_start_game',
  severity: 'warning',
  meaning: '`dimension_data` or a second `start_game` comes after `start_game`, and is dropped',
  cause: "A proxy passes on a second server's join",
  evidence: "ViaBedrock's JoinPackets, which follows the game's client",
}

/** Mojang's server sends the player list, the time, biomes and commands early, so only these are judged. */
const NEED_A_WORLD: readonly string[] = [
  ...['level_chunk', 'subchunk', 'add_entity', 'add_player', 'add_item_entity', 'add_painting'],
  ...['inventory_content', 'inventory_slot', 'modal_form_request'],
]

export const START_ORDER_RULE: Rule = {
  problems: [EARLY, LATE],
  packets: ['login', 'sub_client_login', 'start_game', 'dimension_data', ...NEED_A_WORLD],
  create: perSubClient((game) => {
    let hasLoggedIn = false
    let startFrame: number | null = null
    return {
      see(record) {
        const { name } = record.type
        if (!isFromServer(record)) {
          // A player on a split screen may leave and join again.
          if (name === 'sub_client_login') startFrame = null
          hasLoggedIn ||= name.endsWith('login')
        } else if (NEED_A_WORLD.includes(name)) {
          if (startFrame !== null || !hasLoggedIn || !game.hasSeenAll || serverFields(record) === null) return
          record.report(EARLY, `${name} comes before start_game; the client has no world yet, and drops it`)
        } else if (startFrame !== null && !name.endsWith('login')) {
          record.report(LATE, `${name} comes after the start_game of frame ${startFrame}; the client drops it`)
        } else if (name === 'start_game') {
          startFrame = frameOf(record)
        }
      },
    }
  }),
}
