// The packets of a join and of a change of dimension that must come once, or in their order.
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import {
  firstPlayerOnly,
  frameOf,
  isFromServer,
  isSpawn,
  perSubClient,
  serverFields,
  type SessionRule,
} from './rule.ts'

const SAME_DIMENSION: ProblemKind = {
  code: 'session.same_dimension',
  severity: 'error',
  meaning: '`change_dimension` names the dimension that the player is in',
  cause: 'The server uses the packet to move a player between two worlds of one kind',
  evidence: "The loading screen never ends: gophertunnel's change_dimension.go, ViaBedrock",
}

export const SAME_DIMENSION_RULE: SessionRule = {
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

/** Mojang's server sends the player list, the time, biomes, commands and single slots early, so only these packets are judged. */
const NEED_A_WORLD: readonly string[] = [
  ...['level_chunk', 'subchunk', 'add_entity', 'add_player', 'add_item_entity', 'add_painting'],
  ...['inventory_content', 'modal_form_request'],
]

export const START_ORDER_RULE: SessionRule = {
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

const MISSING: ProblemKind = {
  code: 'session.no_item_registry',
  severity: 'error',
  meaning: 'From 1.21.60: no `item_registry` comes after `start_game`, or `creative_content` comes first',
  cause: 'The server was written when the items were a part of `start_game`',
  evidence: 'The client cannot join: BedrockConnect issue 565',
}
const EMPTY: ProblemKind = {
  code: 'session.empty_item_registry',
  severity: 'warning',
  meaning: 'The first `item_registry` lists no items',
  cause: 'The server lists only its custom items',
  evidence: "A remark in gophertunnel's item_registry.go says that missing items crash the game on phones",
}

const FIRST_PROTOCOL = 776
/** SerenityJS sends the registry just after the spawn. */
const GRACE_SECONDS = 1

export const ITEM_REGISTRY_RULE: SessionRule = {
  problems: [MISSING, EMPTY],
  packets: ['start_game', 'item_registry', 'creative_content', 'play_status'],
  create: firstPlayerOnly((game) => {
    let startFrame: number | null = null
    let spawn: Stamp | null = null
    let isSettled = false
    return {
      see(record) {
        const { name } = record.type
        if (isSettled || !isFromServer(record) || !game.hasSeenAll) return
        if (name === 'start_game') startFrame ??= frameOf(record)
        if (startFrame === null || (game.connection.protocol ?? 0) < FIRST_PROTOCOL) return
        isSettled = name === 'item_registry' || name === 'creative_content'
        if (isSpawn(record)) spawn ??= record.origin.stamp
        if (name === 'item_registry') {
          const fields = serverFields(record)
          if (fields?.childCount(fields.child('itemstates')) !== 0) return
          record.report(EMPTY, 'item_registry lists no items, so the client has no ids for them')
        } else if (isSettled) {
          const lack = `no item_registry came between the start_game of frame ${startFrame} and this ${name}`
          record.report(MISSING, `${lack}; the client cannot join`)
        }
      },
      end({ closed, logEnd, stamp, report }) {
        if (isSettled || spawn === null || !game.hasSeenAll) return
        if (closed === null && (logEnd ?? stamp).elapsed - spawn.elapsed < GRACE_SECONDS) return
        report(
          MISSING,
          's2c',
          `no item_registry came after the start_game of frame ${startFrame}; the client cannot join`,
        )
      },
    }
  }),
}
