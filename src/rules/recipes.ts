// What the recipes of a session must hold together.
import type { ProblemKind } from '../model/problem.ts'
import { LIMITS } from '../support/limits.ts'
import { reportField } from './fields/field-check.ts'
import {
  firstPlayerOnly,
  oncePerRegistry,
  quotedName,
  rowsAt,
  shortText,
  serverFields,
  type SessionRule,
} from './rule.ts'

const NO_FURNACE: ProblemKind = {
  code: 'session.no_furnace_recipe',
  severity: 'error',
  meaning: 'From 1.26.20: there are recipes for the crafting table, and none for the block `furnace`',
  cause: 'Furnace recipes became shapeless recipes in 1.26.20, and the server dropped them',
  evidence: 'The game crashes: Geyser pull 6351',
}
const UNLOCKED_SMITHING: ProblemKind = {
  code: 'session.unlocked_smithing',
  severity: 'error',
  meaning: 'From 1.21.130: `unlocked_recipes` names a smithing recipe',
  cause: 'The server unlocks every recipe that it has sent',
  evidence: 'The game crashes: Geyser commit 27fc2d562',
}

const [SMITHING_PROTOCOL, FURNACE_PROTOCOL] = [898, 975]

export const RECIPES_RULE: SessionRule = {
  problems: [NO_FURNACE, UNLOCKED_SMITHING],
  packets: ['crafting_data', 'unlocked_recipes'],
  create: firstPlayerOnly((game) => {
    const smithing = new Set<string>()
    let isFurnaceSettled = false
    return {
      see(record) {
        const protocol = game.connection.protocol ?? 0
        if (protocol < SMITHING_PROTOCOL) return
        const fields = serverFields(record)
        if (fields === null) return void (isFurnaceSettled = true)
        if (record.type.name === 'unlocked_recipes') {
          const row = rowsAt(fields, 'recipes').find((name) => smithing.has(shortText(fields, name)))
          if (row === undefined) return
          return reportField(
            record,
            UNLOCKED_SMITHING,
            row,
            `is the smithing recipe ${quotedName(fields, row)}; the game crashes`,
          )
        }
        if (fields.numberOf('clear_recipes') === 1 || smithing.size > LIMITS.entities) smithing.clear()
        const { blocks, smithingIds } = summarize(record, fields)
        for (const id of smithingIds) smithing.add(id)
        isFurnaceSettled ||= blocks.has('furnace')
        if (isFurnaceSettled || protocol < FURNACE_PROTOCOL || !blocks.has('crafting_table') || !game.hasSeenAll) return
        isFurnaceSettled = true
        const list = Math.max(fields.child('recipes'), fields.child('shapeless_recipes'))
        reportField(record, NO_FURNACE, list, 'has no recipe for the block "furnace"; the game crashes')
      },
    }
  }),
}

/** From 1.26.40 each type of recipe has its own list. */
const RECIPES = [
  'recipes.recipe',
  'shaped_recipes',
  'shapeless_recipes',
  'smithing_transform_recipes',
  'smithing_trim_recipes',
]

const summarize = oncePerRegistry((_, fields) => {
  const recipes = RECIPES.flatMap((path) => rowsAt(fields, path))
  return {
    blocks: new Set(recipes.map((recipe) => fields.textOf('block', recipe))),
    smithingIds: recipes
      .filter((recipe) => fields.child('addition', recipe) >= 0)
      .map((recipe) => shortText(fields, fields.child('recipe_id', recipe))),
  }
})
