import type { Fields } from '../../../model/fields.ts'
import { DIMENSIONS, type Height } from '../names/tables.ts'
import { serverTracker } from './server-facts.ts'
import type { TrackerType } from './tracker.ts'

/** Learns where the player is, and how high each dimension is. */
export const DIMENSION_TABLE: TrackerType = serverTracker(
  ['start_game', 'change_dimension', 'dimension_data'],
  ({ type, header }, fields, knowledge) => {
    if (type.name !== 'dimension_data') {
      if (header?.target !== 0) return
      const hasStarted = knowledge.tables.hasStarted || type.name === 'start_game'
      return knowledge.learn({ hasStarted, dimension: fields.numberOf('dimension') })
    }
    // The client drops it once the game has started.
    if (knowledge.tables.hasStarted) return
    const definitions = fields.children(fields.child('definitions'))
    knowledge.learn({ heights: new Map(definitions.map((row) => [dimensionOf(fields, row), heightOf(fields, row)])) })
  },
)

/** The game's own dimensions go by their names. A custom one has its number in `dimension_type`. */
function dimensionOf(fields: Fields, definition: number): number {
  const name = fields.textOf('id', definition).replace(/^minecraft:(the_)?/, '')
  const known = (DIMENSIONS as readonly string[]).indexOf(name)
  return known === -1 ? fields.numberOf('dimension_type', definition) : known
}

function heightOf(fields: Fields, definition: number): Height {
  const [low, high, minY, range] = ['min_height', 'max_height', 'min_y', 'height_range'].map((name) =>
    fields.numberOf(name, definition),
  )
  const [lowest, end] = Number.isNaN(minY) ? [low, high] : [minY, minY + range]
  return { bottom: lowest >> 4, count: Math.ceil(end / 16) - (lowest >> 4) }
}
