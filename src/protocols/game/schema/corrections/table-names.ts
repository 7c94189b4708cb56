import type { Correction } from './correction.ts'
import { named, numbered, words, type Names } from './notation.ts'

/** A level event of this number or more adds a particle. */
const PARTICLES = 0x4000
/** In a command parameter's `enum_type`: its `value_type` is a basic type, and no index into a list. */
const BASIC_TYPE = 0x10

const TITLE_TYPES = `clear reset set_title set_subtitle action_bar_message set_durations set_title_json
  set_subtitle_json action_bar_message_json`

const MEMORY_CATEGORIES_FROM_55 = `
  ore_ui_client persona_pieces persona_animations persona_characters persona_skin_packs persona_repo player
  render_chunk render_chunk_index_buffer render_chunk_vertex_buffer rendering rendering_bgfx_init
  rendering_bgfx_start_frame rendering_block_tessellator rendering_end_frame rendering_graphics_tasks_init
  rendering_library rendering_polygon_operator_pool rendering_pbr_texture_data rendering_render_registry
  rendering_setup rendering_vertices request_log resource_packs sound sub_chunk_biome_data sub_chunk_block_data
  sub_chunk_light_data textures weather_renderer world_generator tasks test test_load_test_tags scripting
  scripting_runtime scripting_context scripting_context_bindings_mc scripting_context_bindings_gt
  scripting_context_run data_driven_ui data_driven_ui_defs gameface gameface_system gameface_dom gameface_css
  gameface_display gameface_temp_allocator gameface_pool_allocator gameface_dump gameface_media gameface_json
  gameface_script_engine gameface_script gameface_layout`

const LEVEL_EVENTS: Names = {
  1006: 'sound_play_recording',
  ...numbered(1016, 'sound_zombie_infected sound_zombie_converted'),
  1067: 'sound_amethyst_resonate',
  ...numbered(1900, 'queue_custom_music play_custom_music stop_custom_music set_music_volume'),
  ...numbered(3510, 'cauldron_flush agent_spawn_effect cauldron_fill_lava cauldron_take_lava'),
  ...numbered(3514, 'cauldron_fill_powder_snow cauldron_take_powder_snow'),
  3602: 'block_break_speed',
}

function particles(first: number, names: string): Names {
  return numbered(PARTICLES + first, names.replace(/\w+/g, 'add_particle_$&'))
}

const PARAMETER_TYPE = 'packet_available_commands.parameters.value_type'

/** Names that are shifted, stale or missing. */
// prettier-ignore
export const nameCorrections = (): Correction[] => [
  // Entities. The flag that 560 inserted moved the last of the first 64 into the second word.
  { at: 'MetadataFlags1', from: 560, sources: ['CP', 'PM', 'GT', 'ES'],
    had: { 64: 'laying_down' }, names: { 64: null } },
  { at: 'MetadataFlags2', from: 560, sources: ['CP', 'PM', 'GT', 'ES'],
    had: { 0: 'sneezing' }, shift: { first: 0, by: 1 }, names: { 0: 'laying_down' } },
  { at: 'MetadataDictionary.key', to: 422, sources: ['BDS', 'MD'], had: { 0: 'index' }, names: { 0: 'flags' } },
  { at: 'MetadataDictionary.key', from: 685, sources: ['CP', 'ES'],
    had: { 123: 'update_properties' }, names: { 123: 'base_runtime_id' } },
  { at: 'MetadataDictionary.key', from: 975, sources: ['CP', 'ES'],
    had: { 142: 'reserved_139' }, shift: { first: 142, by: -3 }, names: { 141: null } },
  { at: 'packet_entity_event.event_id', sources: ['GT', 'ES'], had: { 17: null }, names: { 17: 'play_ambient' } },
  { at: 'MovementEffectType', from: 1001, sources: ['GT', 'ES', 'MJ'],
    had: { 1: 'GEYSER_BOOST' }, names: numbered(1, 'DOLPHIN_BOOST GEYSER_BOOST') },

  // Players
  { at: 'packet_player_action.action', to: 422, sources: ['BDS', 'MD'],
    had: { 25: 'ineract_block' }, names: { 18: 'crack_break', 25: 'interact_block' } },
  { at: 'Action', from: 2168, sources: ['GT', 'ES'], had: { 38: null }, names: { 38: 'internal_update' } },
  { at: 'packet_player_auth_input.input_mode', to: 422, sources: ['BDS', 'MD'],
    had: { 0: 'mouse' }, shift: { first: 0, by: 1 }, names: { 0: 'unknown' } },
  // Each mask has bit 16 set too, which is not on the wire.
  { at: 'ActionPermissions', sources: ['GT', 'ES'],
    had: { 0x10002: 'doors_and_switches' }, shift: { first: 0x10000, by: -0x10000 } },
  { at: 'packet_adventure_settings.command_permission', to: 527, sources: ['GT', 'MD'],
    had: { 2: 'host' }, names: numbered(2, 'automation host owner internal') },

  // Commands
  { at: PARAMETER_TYPE, sources: ['BDS', 'GT', 'PM'], had: { 1: 'int' }, namedBefore: BASIC_TYPE },
  { at: PARAMETER_TYPE, from: 662, sources: ['BDS', 'GT', 'PM', 'CP'],
    had: { 44: 'string' }, shift: { first: 44, by: 12 },
    names: { 43: null, 47: 'equipment_slots', 67: null, 68: 'message', 83: null, 84: 'block_states', 86: null,
      87: 'command' } },
  { at: PARAMETER_TYPE, from: 975, sources: ['CP', 'MD'], had: { 88: null }, names: { 88: 'slash_command' } },
  { at: 'packet_available_commands.parameters.enum_type', from: 594, sources: ['BDS', 'GT'],
    had: { 0x810: null }, names: { 0x810: 'chained_subcommand' } },
  { at: 'packet_command_output.output_type', from: 428, to: 860, sources: ['GT', 'CP'],
    had: { 0: null }, names: { 0: 'none' } },

  // Level events. The particle that 649 inserted moved all after it.
  { at: 'packet_level_event.event', sources: ['GT', 'CP'], had: { 1006: null }, names: LEVEL_EVENTS },
  { at: 'packet_level_event.event', from: 448, sources: ['CP', 'PM'], had: { [PARTICLES + 82]: null },
    names: particles(82, 'shriek sculk_soul sonic_explosion brush_dust cherry_leaves dust_plume white_smoke') },
  { at: 'packet_level_event.event', from: 649, sources: ['CP', 'PM'],
    had: particles(18, 'mob_flame'), shift: { first: PARTICLES + 18, last: PARTICLES + 88, by: 1 },
    names: {
      ...particles(18, 'breeze_wind_explosion'),
      ...particles(90, `vault_connection wind_explosion wolf_armor_crack ominous_item_spawner creaking_crumble
        pale_oak_leaves eyeblossom_open eyeblossom_close`),
    } },
  { at: 'packet_level_event.event', from: 685, sources: ['GT', 'CP'], had: { 3615: 'particle_wolf_armor_break' },
    names: numbered(3615, 'particle_trial_spawner_detection_charged particle_trial_spawner_become_charged - - - - -') },

  // Maps. From 622 the schemas repeat the whole list after 23.
  { at: 'MapDecoration.type', from: 622, sources: ['PG', 'GT'], had: { 24: 'marker_white' },
    names: numbered(23, `witch_hut trial_chambers ${'- '.repeat(23)}`) },
  { at: 'MapDecoration.type', from: 2193, sources: ['PG', 'GT'], had: { 25: null },
    names: numbered(25, 'abandoned_camp buried_ancient_city buried_mineshaft desert_pyramid warm_ocean_ruins') },

  // Diagnostics
  { at: 'MemoryCategoryCounter.category', from: 2168, to: 2193, sources: ['ES', 'PG', 'GT'], had: { 7: 'cereal' },
    shift: { first: 7, by: 1 }, names: { 7: 'blobs', ...numbered(55, MEMORY_CATEGORIES_FROM_55) } },
  { at: 'MemoryCategoryCounter.category', from: 2168, to: 2169, sources: ['ES', 'GT'],
    had: { 58: 'persona_characters' }, shift: { first: 58, by: 1 }, names: { 58: 'persona_textures' } },

  { at: 'packet_set_title.type', to: 422, sources: ['BDS', 'MD'],
    was: 'zigzag32', is: named('zigzag32', words(TITLE_TYPES)) },
  { at: 'WindowType', to: 422, sources: ['CP', 'MD'], had: { [-1]: null }, names: { [-9]: 'none', [-1]: 'inventory' } },
  { at: 'packet_network_settings.compression_algorithm', from: 554, sources: ['GT', 'CP'],
    had: { 65535: null }, names: { 65535: 'none' } },
]
