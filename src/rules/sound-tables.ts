import type { GameState, Tracker } from '../protocols/game/state/tracker.ts'
import { isFromServer, wholeFields, type Rule } from './rule.ts'

/** Notices a broken packet among those that fill the connection's tables. */
export const SOUND_TABLES: Rule<Tracker & { areSound: boolean }> = {
  problems: [],
  packets: ['start_game', 'item_registry', 'biome_definition_list', 'dimension_data', 'change_dimension'],
  create: () => ({
    areSound: true,
    see(record) {
      if (isFromServer(record) && wholeFields(record) === null) this.areSound = false
    },
  }),
}

/** Whether the tables hold all that the server has defined, so that what they lack does not exist. */
export function hasWholeTables(game: GameState): boolean {
  return game.hasSeenAll && game.knowledge.tables.hasStarted && game.get(SOUND_TABLES).areSound
}
