import type { NamedId } from '../../../model/field.ts'
import { ID_FIELDS } from './ids.ts'

/**
 * Which numbers are ids of items, blocks, biomes and packets, by packet name and field path. The first match is used.
 * Names such as `runtime_id` and `network_id` mean several things, so their places are spelled out.
 */
const NAMED_FIELDS: readonly (readonly [NamedId | null, RegExp])[] = [
  // A recipe's own number.
  [null, /^crafting_data\.(recipes\.recipe|\w+_recipes)\.network_id$/],
  [null, /^(\w+_ecs_entity|server_script_debug_drawer|primitive_shapes)\..*network_id$/],
  ['item', /\.network_id$|^completed_using_item\.used_item_id$/],
  ['item', /^crafting_data\..*\.(input_id|ingredient_id|(input|output)_item_id)$/],
  ['block', /\.block_runtime_id$|^update_subchunk_blocks\.\w+\.runtime_id$/],
  ['block', /^biome_definition_list\..*\.(top|mid|sea|sea_floor|foundation|beach|steep)_block$/],
  ['biome', /^biome_definition_list\.biome_definitions\.biome_id$/],
  ['packet', /^packet_violation_warning\.packet_id$/],
  [null, /^\w+_volume_entity\./],
]

/** A quick test that rules out most fields, since layouts are compiled during the run. */
const MAY_BE_ID = /(_ids?|_self|_block|target|_vehicle|_entity)$/

export function idKindAt(path: string): NamedId | null {
  if (!MAY_BE_ID.test(path)) return null
  const named = NAMED_FIELDS.find(([, pattern]) => pattern.test(path))
  if (named !== undefined) return named[0]
  const handedOut = ID_FIELDS.find(([, pattern]) => pattern.test(path))?.[0]
  return handedOut === 'runtime' || handedOut === 'unique' ? handedOut : null
}
