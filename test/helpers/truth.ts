import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { parseLines } from './lines.ts'

/** The game packets that the two ends logged while a capture was recorded. */
export function truthOf(capture: string): any[] {
  return parseLines(gunzipSync(readFileSync(capture.replace(/\.pcap(ng)?$/, '.truth.ndjson.gz'))).toString())
}

/**
 * The recorders wrote these by minecraft-data's uncorrected schemas. Each has a correction, whose sources show the log
 * to be wrong. `*` stands for any text.
 */
export const MISLOGGED = [
  // Another layout, so that the recorded packet is broken
  'clientbound_update_sound_data',
  'correct_player_move_prediction',
  // Numbers
  '*.recipe_index',
  '*.cloud_height',
  'clientbound_play_audio_content.loop_count',
  '*.actions.action',
  '*.actions.recipe_network_id',
  'biome_definition_list.*_surface.*',
  'compressed_biome_definitions.raw_payload',
  // Names
  '*.memory_category_values.category',
  '*.container_id',
  '*.metadata.key',
  'set_entity_data.metadata.value',
  'level_event.event',
  'level_sound_event.sound_id',
  'adventure_settings.command_permission',
]

/** As MISLOGGED, but only in protocol 422. */
export const MISLOGGED_IN_422 = [
  'add_painting',
  'item_stack_response',
  'player_list',
  'player_skin',
  'set_score',
  'player_auth_input.input_mode',
]
