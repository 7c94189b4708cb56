import type { Correction } from './correction.ts'
import { option, words } from './notation.ts'

/** Their `runtime_entity_id` has 32 bits in the schema of 422, and 64 from 428. */
const NARROW_ENTITY_IDS = `add_entity add_item_entity add_painting add_player entity_event mob_armor_equipment
  mob_effect mob_equipment move_entity npc_request player_action respawn set_entity_data set_entity_motion show_credits
  take_item_entity`

/** Numbers that minecraft-data reads in the wrong encoding. */
// prettier-ignore
export const numberCorrections = (): Correction[] => [
  // Little-endian, and read as big-endian
  { at: 'FullContainerName.dynamic_container_id', was: 'u32', is: 'lu32',
    from: 712, to: 712, sources: ['GT', 'MJ', 'CP'] },
  { at: 'FullContainerName.dynamic_container_id', was: option('u32'), is: option('lu32'),
    from: 729, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_network_settings.compression_threshold', was: 'u16', is: 'lu16', to: 545, sources: ['GT', 'PM'] },
  { at: 'CameraPresets.rotation_speed', was: option('f32'), is: option('lf32'),
    from: 729, to: 729, sources: ['CP', 'MD'] },

  // Entity ids
  { at: 'packet_move_player.runtime_id', was: 'varint', is: 'varint64', sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_move_player.ridden_runtime_id', was: 'varint', is: 'varint64', sources: ['GT', 'MJ', 'CP'] },
  ...words(NARROW_ENTITY_IDS).map((name): Correction => (
    { at: `packet_${name}.runtime_entity_id`, was: 'varint', is: 'varint64', to: 422, sources: ['CP', 'MD'] })),
  { at: 'packet_interact.target_runtime_entity_id', was: 'varint', is: 'varint64', to: 422, sources: ['CP', 'MD'] },
  { at: 'packet_update_block_synced.unknown0', was: 'varint', is: 'varint64', to: 422, sources: ['CP', 'MD'] },
  { at: 'packet_take_item_entity.target', was: 'varint', is: 'varint64', sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_event.runtime_id', was: 'varint64', is: 'zigzag64', sources: ['GT', 'CP'] },
  { at: 'packet_update_trade.villager_unique_id', was: 'varint64', is: 'zigzag64', sources: ['GT', 'CP'] },
  { at: 'packet_update_trade.entity_unique_id', was: 'varint64', is: 'zigzag64', sources: ['GT', 'CP'] },
  { at: 'packet_client_movement_prediction_sync.entity_runtime_id', was: 'varint64', is: 'zigzag64',
    from: 776, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_player_update_entity_overrides.runtime_id', was: 'varint64', is: 'zigzag64',
    from: 786, sources: ['GT', 'MJ', 'CP', 'ES'] },
  { at: 'packet_update_block_synced.entity_unique_id', was: 'zigzag64', is: 'varint64',
    from: 428, sources: ['GT', 'MJ', 'CP'] },
  { at: 'BlockUpdate.entity_unique_id', was: 'zigzag64', is: 'varint64', from: 465, sources: ['GT', 'CP'] },

  // Zigzag, and read as unsigned
  { at: 'packet_start_game.xbox_live_broadcast_mode', was: 'varint', is: 'zigzag32', sources: ['GT', 'CP', 'PM'] },
  { at: 'packet_start_game.platform_broadcast_mode', was: 'varint', is: 'zigzag32', sources: ['GT', 'CP', 'PM'] },
  { at: 'packet_update_trade.size', was: 'varint', is: 'zigzag32', sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_update_trade.trade_tier', was: 'varint', is: 'zigzag32', sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_update_equipment.size', was: 'u8', is: 'zigzag32', sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_set_last_hurt_by.unknown', was: 'varint', is: 'zigzag32', to: 428, sources: ['GT', 'MJ', 'PM'] },
  { at: 'packet_set_last_hurt_by.entity_type', was: 'varint', is: 'zigzag32', from: 431, sources: ['GT', 'MJ', 'PM'] },
  { at: 'packet_level_event_generic.event_id', was: 'varint', is: 'zigzag32', sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_npc_dialogue.action_type', was: 'varint', is: 'zigzag32', from: 448, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_lesson_progress.action', was: 'u8', is: 'zigzag32', from: 527, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_game_test_request.max_tests_per_batch', was: 'varint', is: 'zigzag32',
    from: 554, sources: ['GT', 'MJ', 'PM'] },
  { at: 'packet_game_test_request.repetitions', was: 'varint', is: 'zigzag32', from: 554, sources: ['GT', 'MJ', 'PM'] },
  { at: 'packet_game_test_request.tests_per_row', was: 'varint', is: 'zigzag32',
    from: 554, sources: ['GT', 'MJ', 'PM'] },
  { at: 'MovementEffectType', was: 'varint', is: 'zigzag32', from: 748, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_movement_effect.effect_duration', was: 'varint', is: 'zigzag32',
    from: 748, sources: ['GT', 'MJ', 'CP'] },
  { at: 'Element', was: 'varint', is: 'zigzag32', from: 786, sources: ['GT', 'CP', 'ES'] },
  { at: 'packet_set_hud.visibility', was: 'varint', is: 'zigzag32', from: 786, sources: ['GT', 'MJ', 'CP'] },
  { at: 'ArmorDamageEntry.armor_slot', was: 'u8', is: 'zigzag32', from: 844, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_play_sound.loop_count', was: 'varint', is: 'zigzag32', from: 2168, sources: ['GT', 'CP'] },
  { at: 'packet_request_permissions.permission_level', was: 'PermissionLevel', encodedAs: 'zigzag32',
    from: 527, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_start_game.permission_level', was: 'PermissionLevel', encodedAs: 'zigzag32',
    from: 534, to: 1001, sources: ['GT', 'PM', 'CP', 'ES', 'MJ'] },
  // The libraries read an integer rule as unsigned, and so get the game's defaults doubled.
  { at: 'GameRuleVarint.value.int', was: 'varint', is: 'zigzag32', from: 844, to: 1001, sources: ['BDS'] },
  { at: 'packet_command_request.version', was: 'varint', is: 'zigzag32',
    from: 567, to: 860, sources: ['GT', 'PM', 'CP'] },
  { at: 'packet_network_chunk_publisher_update.coordinates', was: 'BlockCoordinates', is: 'vec3i',
    to: 924, sources: ['GT', 'PM', 'CP', 'ES'] },
  { at: 'packet_game_test_request.position', was: 'BlockCoordinates', is: 'vec3i',
    from: 554, to: 924, sources: ['MJ', 'GT', 'PM'] },
  { at: 'packet_serverbound_stonecutter_set_recipe.recipe_index', was: 'varint', is: 'zigzag32',
    from: 2225, sources: ['ES', 'MJ', 'PG'] },
  { at: 'packet_clientbound_stonecutter_set_recipe.recipe_index', was: 'varint', is: 'zigzag32',
    from: 2225, sources: ['ES', 'MJ', 'PG'] },
  { at: 'packet_dimension_data.cloud_height', was: 'varint', is: 'zigzag32', from: 2225, sources: ['ES', 'MJ', 'PG'] },
  { at: 'packet_clientbound_play_audio_content.loop_count', was: 'varint', is: 'zigzag32',
    from: 2225, sources: ['ES', 'MJ', 'PG'] },
  { at: 'EnvironmentAttributeData.transition.ease_type', was: 'EaseType', encodedAs: 'zigzag32',
    from: 2225, sources: ['CP', 'GT'] },
  { at: 'EnvironmentAttributeData.noise_transition.ease_type', was: 'EaseType', encodedAs: 'zigzag32',
    from: 2225, sources: ['CP', 'GT'] },

  // Unsigned, and read as zigzag
  { at: 'packet_lectern_update.position', was: 'vec3i', is: 'BlockCoordinates', to: 924, sources: ['GT', 'PM', 'CP'] },
  { at: 'EnchantOptions.option_id', was: 'zigzag32', is: 'varint', to: 428, sources: ['BDS', 'CP'] },
  { at: 'EnchantOption.option_id', was: 'zigzag32', is: 'varint', from: 431, sources: ['GT', 'MJ', 'CP'] },
  { at: 'packet_hurt_armor.armor_slots', was: 'zigzag64', is: 'varint64', from: 465, sources: ['GT', 'CP'] },
  { at: 'packet_update_subchunk_blocks.y', was: 'zigzag32', is: 'varint', from: 465, to: 924, sources: ['CP', 'PM'] },
  { at: 'packet_player_auth_input.interaction_model', was: 'zigzag32', is: 'varint',
    from: 527, to: 1001, sources: ['MJ', 'CP', 'ES'] },

  // Of another width
  { at: 'packet_client_movement_prediction_sync.data_flags', was: 'varint128', is: 'varint256',
    from: 975, sources: ['GT', 'MJ', 'ES'] },
  { at: 'packet_agent_action.action_type', was: 'zigzag32', is: 'li32', from: 503, sources: ['GT', 'MJ', 'CP'] },
  { at: 'DataStoreChangeEntry.change_type', was: 'lu32', is: 'varint', from: 944, sources: ['GT', 'PM', 'ES'] },
  { at: 'DataStoreChangeEntry.data_type', was: 'lu32', is: 'varint', from: 944, sources: ['GT', 'PM', 'ES'] },
  { at: 'packet_serverbound_data_store.data_type', was: 'lu32', is: 'varint', from: 944, sources: ['GT', 'PM', 'ES'] },

  // Of another kind
  { at: 'Skin.animations.expression_type', was: 'lf32', is: 'lu32', to: 1001, sources: ['GT', 'PM', 'ES'] },
  ...['rot_x', 'rot_y', 'rot_z'].flatMap((angle): Correction[] => [
    { at: `packet_move_entity_delta.${angle}.true`, was: 'u8', is: 'byterot', to: 1001, sources: ['GT', 'CP'] },
    { at: `packet_move_entity_delta.${angle}`, was: option('u8'), is: option('byterot'),
      from: 2168, sources: ['GT', 'CP'] },
  ]),

  // The options are small numbers, and the bit field names the high bits.
  { at: 'packet_available_commands.options', was: 'CommandFlags', is: 'u8', from: 465, sources: ['GT', 'PM'] },
]
