import type { ProblemKind } from '../model/problem.ts'
import { itemName } from '../protocols/game/names/tables.ts'
import { hasWholeTables, isFromServer, serverFields, type SessionRule } from './rule.ts'

const UNKNOWN: ProblemKind = {
  code: 'session.unknown_item',
  severity: 'warning',
  meaning: "An item's id is not in the table that the server sent",
  cause: "The server uses another version's ids, or did not register a custom item",
  evidence: "The client knows items only by that table: gophertunnel's item_registry.go",
}
const EMPTY_DROP: ProblemKind = {
  code: 'session.empty_dropped_item',
  severity: 'error',
  meaning: '`add_item_entity` drops an empty slot',
  cause: 'The server drops air, or a stack that has been used up',
  evidence: "The game crashes when the player comes near: gophertunnel's add_item_actor.go",
}

/** Some servers list only their custom items and the shield, and leave the rest to the client. */
const FEWEST_VANILLA_ITEMS = 2

export const ITEM_IDS_RULE: SessionRule = {
  problems: [UNKNOWN, EMPTY_DROP],
  packets: [
    ...['inventory_content', 'inventory_slot', 'mob_equipment', 'mob_armor_equipment'],
    ...['add_item_entity', 'add_player', 'creative_content', 'crafting_data'],
  ],
  create(game) {
    let judged: unknown = null
    let isComplete = false
    return {
      see(record) {
        if (!isFromServer(record)) return
        const { tables } = game.server
        if (judged !== tables.items) isComplete = (judged = tables.items).some(hasVanillaItems)
        const isDrop = record.type.name === 'add_item_entity'
        const checksIds = isComplete && hasWholeTables(game)
        const fields = isDrop || checksIds ? serverFields(record) : null
        for (let row = 0; fields !== null && row < fields.rows; row++) {
          if (fields.field(row).idOf !== 'item') continue
          const id = fields.number(row)
          if (id === 0 && isDrop) {
            return record.report(EMPTY_DROP, 'the dropped item is empty; the game crashes near it', fields.start(row))
          }
          if (id === 0 || !checksIds || itemName(tables, id) !== undefined) continue
          return record.report(
            UNKNOWN,
            `item ${id} is not in the server's table; the client cannot show it`,
            fields.start(row),
          )
        }
      },
    }
  },
}

function hasVanillaItems(names: ReadonlyMap<number, string>): boolean {
  let found = 0
  for (const name of names.values()) if (name.startsWith('minecraft:') && ++found === FEWEST_VANILLA_ITEMS) return true
  return false
}
