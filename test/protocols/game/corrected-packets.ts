// Packets as the sources of each correction write them. The bytes are worked out from those sources' encoders.

export interface CorrectedPacket {
  name: string
  id: number
  /** Protocol numbers or versions: the ends of the range in which the packet has these bytes. */
  releases: (number | string)[]
  body: string
  fields: object
}

const text = (value: string) => Buffer.from([value.length, ...Buffer.from(value)]).toString('hex')
const zeros = (count: number) => '00'.repeat(count)

const [HALF, ONE, TWO] = ['0000003f', '0000803f', '00000040']
const [XZ, xz] = [ONE + TWO, { x: 1, z: 2 }]
const [XYZ, xyz] = [HALF + ONE + TWO, { x: 0.5, y: 1, z: 2 }]
const [TWO_TO_THE_35, twoToThe35] = ['808080808001', '34359738368']
const NO_TAGS = '0a 00 00'

function packet(name: string, id: number, releases: CorrectedPacket['releases'], body: string, fields: object) {
  return { name, id, releases, body, fields }
}

// prettier-ignore
const NUMBERS = [
  packet('inventory_content', 49, [729], '00 00 3f 01 07010000 00', { container: { dynamic_container_id: 263 } }),
  packet('item_stack_response', 148, [712], '01 00 02 01 3f 07010000 00',
    { responses: [{ containers: [{ slot_type: { dynamic_container_id: 263 } }] }] }),
  packet('container_registry_cleanup', 317, [729, 2225], '01 3f 01 07010000',
    { removed_containers: [{ dynamic_container_id: 263 }] }),
  packet('network_settings', 143, [422, 545], '0002', { compression_threshold: 512 }),
  packet('camera_presets', 198, [729], `01 ${text('orbit')} 00 ${zeros(5)} 01${TWO} ${zeros(6)}`,
    { presets: [{ rotation_speed: 2 }] }),

  packet('move_player', 19, [422, 1001], `${TWO_TO_THE_35} ${XYZ} ${XYZ} 00 01 ${TWO_TO_THE_35} 09`,
    { runtime_id: twoToThe35, ridden_runtime_id: twoToThe35, tick: '9' }),
  packet('move_player', 19, [2168, 2225], `${TWO_TO_THE_35} ${XYZ} ${XYZ} 00 01 ${TWO_TO_THE_35} 00 09`,
    { runtime_id: twoToThe35, ridden_runtime_id: twoToThe35, tick: '9' }),
  packet('take_item_entity', 17, [422, 2225], TWO_TO_THE_35 + TWO_TO_THE_35,
    { runtime_entity_id: twoToThe35, target: twoToThe35 }),
  packet('event', 65, [422, 860], '05 00 01 02', { runtime_id: '-3' }),
  packet('client_movement_prediction_sync', 322, [776], `00 ${XYZ} ${ONE.repeat(6)} 05`, { entity_runtime_id: '-3' }),
  packet('client_movement_prediction_sync', 322, [975, 2225], `00 ${XYZ} ${ONE.repeat(9)} 05 01`,
    { entity_runtime_id: '-3', is_flying: true }),
  packet('update_block_synced', 110, [428, 2225], '00 00 00 01 00 00 05 01', { entity_unique_id: '5' }),
  packet('update_subchunk_blocks', 172, [465, 924], '20 40 20 01 00 00 00 01 00 05 01 00',
    { x: 16, y: 64, z: 16, blocks: [{ entity_unique_id: '5' }] }),
  packet('update_subchunk_blocks', 172, [944, 2225], '20 7f 20 01 00 00 00 01 00 05 01 00',
    { y: -64, blocks: [{ entity_unique_id: '5' }] }),

  packet('update_trade', 80, [422, 2225], `01 0f 06 04 05 07 ${text('Mason')} 01 01 ${NO_TAGS}`,
    { size: 3, trade_tier: 2, villager_unique_id: '-3', entity_unique_id: '-4' }),
  packet('update_equipment', 81, [422, 2225], `01 0c 22 05 ${NO_TAGS}`, { size: 17, entity_id: '-3' }),
  packet('set_last_hurt_by', 96, [422, 428], '40', { unknown: 32 }),
  packet('set_last_hurt_by', 96, [431, 2225], '40', { entity_type: 32 }),
  packet('level_event_generic', 124, [422, 2225], 'd41f 00', { event_id: 2026 }),
  packet('npc_dialogue', 169, [448, 2225], `${zeros(8)} 02 ${zeros(4)}`, { action_type: 'close' }),
  packet('lesson_progress', 183, [527, 2225], `04 14 ${text('a')}`, { action: 2, score: 10 }),
  packet('game_test_request', 194, [554, 2225], `14 06 00 01 000000 08 ${text('a')}`,
    { max_tests_per_batch: 10, repetitions: 3, tests_per_row: 4 }),
  packet('movement_effect', 318, [748, 2225], '01 01 28 09', { effect_type: 'invalid', effect_duration: 20 }),
  packet('set_hud', 308, [786, 2225], '02 02 08 02', { elements: ['Armour', 'Crosshair'], visibility: 'reset' }),
  packet('player_armor_damage', 149, [844, 2225], '01 06 0500', { entries: [{ armor_slot: 'boots', damage: 5 }] }),
  packet('play_sound', 86, [2168, 2169], `${text('a')} 000000 ${ONE} ${ONE} 01 00`, { loop_count: -1 }),
  packet('play_sound', 86, [2193, 2225], `${text('a')} 000000 ${ONE} ${ONE} 01 00 00 00`, { loop_count: -1 }),
  packet('request_permissions', 185, [527, 2225], `${zeros(8)} 04 0000`, { permission_level: 'operator' }),

  packet('player_enchant_options', 146, [431, 2225], `01 1e 00000000 000000 ${text('a')} 05`,
    { options: [{ cost: 30, option_id: 5 }] }),
  packet('hurt_armor', 38, [465, 2225], '02 04 0f', { armor_slots: '15' }),

  packet('agent_action', 181, [503, 2225], `${text('a')} 0e000000 ${text('{}')}`, { action_type: 'move', body: '{}' }),
  packet('clientbound_data_store', 330, [944, 2225],
    `02 00 ${text('a')} ${text('b')} ${text('c')} 01 01 02000000 03000000 02 ${text('d')}`,
    { updates: [{ data_type: 'bool', data: true, path_update_count: 3 }, { change_type: 'removal', name: 'd' }] }),
  packet('serverbound_data_store', 332, [944, 2225], `${text('a')} 00 00 02 ${text('b')} 02000000 03000000`,
    { data_type: 'string', data: 'b', path_update_count: 3 }),
  packet('available_commands', 76, [898, 2225],
    `${zeros(5)} 01 ${text('a')} 00 0000 ${text('any')} ffffffff 00 01 00 01 ${text('b')} 01001000 00 01 00 00`,
    { command_data: [{ overloads: [{ parameters: [{ options: 1 }] }] }] }),
]

// Two broadcast modes, then zeros up to the override, which is present and false, and zeros to the end.
const startGame = (head: number, middle: number, tail: string) => `${zeros(head)} 08 06 ${zeros(middle)} 01 00 ${tail}`
const START_GAME = { xbox_live_broadcast_mode: 4, platform_broadcast_mode: 3, experimental_gameplay_override: false }

const POSE = zeros(32)
const BLOCK_ACTION = '02 00 020406 02'
const blockAction = [{ action: 'start_break', position: { x: 1, y: 2, z: 3 }, face: 1 }]
const BLOCK_ACTION_AND_VEHICLE = '80808080808108'
const ITEM_INTERACT = '8080808040'
const EDUCATION = zeros(6)

// prettier-ignore
const LAYOUTS = [
  packet('disconnect', 5, [422, 618], '01', { hide_disconnect_reason: true }),
  packet('disconnect', 5, [622, 686], '00 01', { hide_disconnect_reason: true }),
  packet('disconnect', 5, [622, 686], `00 00 ${text('Bye')}`, { message: 'Bye' }),

  packet('start_game', 11, [422], startGame(50, 32, `${text('id')} ${zeros(17)}`), { ...START_GAME, level_id: 'id' }),
  packet('start_game', 11, [2225], startGame(62, 37, `${zeros(4)} ${text('id')} ${zeros(18)} ${NO_TAGS} ${zeros(32)}`),
    { ...START_GAME, level_id: 'id' }),
  packet('server_presence_info', 347, [1001], `01 00 01${text('a')} ${text('lobby')}`,
    { presence_info: { world_name: 'a', rich_presence_id: 'lobby' } }),
  packet('server_presence_info', 347, [2168, 2225], `01 01${text('lobby')}`,
    { presence_info: { rich_presence_id: 'lobby' } }),

  packet('player_auth_input', 144, [527], `${POSE} 00 01 00 02 09 ${XYZ}`, { interaction_model: 'classic' }),
  packet('player_auth_input', 144, [649], `${POSE} ${BLOCK_ACTION_AND_VEHICLE} 01 00 01 09 ${XYZ} ${BLOCK_ACTION} 05 ${XZ}`,
    { interaction_model: 'crosshair', block_action: blockAction, predicted_vehicle: '-3' }),
  packet('player_auth_input', 144, [662, 729],
    `${POSE} ${BLOCK_ACTION_AND_VEHICLE} 01 00 01 09 ${XYZ} ${BLOCK_ACTION} ${XZ} 05 ${XZ}`,
    { block_action: blockAction, vehicle_rotation: xz, predicted_vehicle: '-3' }),
  packet('player_auth_input', 144, [766, 1001],
    `${POSE} ${BLOCK_ACTION_AND_VEHICLE} 01 00 01 ${XZ} 09 ${XYZ} ${BLOCK_ACTION} ${XZ} 05 ${XZ} ${XYZ} ${XZ}`,
    { interaction_model: 'crosshair', block_action: blockAction, vehicle_rotation: xz, predicted_vehicle: '-3' }),
  packet('player_auth_input', 144, [975, 1001],
    `${POSE} ${ITEM_INTERACT} 01 00 01 ${XZ} 09 ${XYZ} 00 00 02 01 020406 08 06 00 ${XYZ} ${XYZ} 07 01 00 ${XZ} ${XYZ} ${XZ}`,
    { transaction: { data: { action_type: 'break_block', face: 4, held_item: { network_id: 0 }, click_pos: xyz } } }),

  packet('crafting_data', 52, [465, 475, 1001], '00 00 01 020406 01 14 02 0204 0608 01', {
    potion_container_recipes: [{ output_item_id: 3 }],
    material_reducers: [{ mix: 10, items: [{ network_id: 1, count: 2 }, { network_id: 3, count: 4 }] }],
  }),
  packet('crafting_data', 52, [2168, 2225], `${zeros(10)} 01 14 01 0204 01`,
    { material_reducers: [{ items: [{ network_id: 1, count: 2 }] }] }),

  packet('education_settings', 137, [465, 2225], `${EDUCATION} 01 00 00 00 01 ${text('url')} ${text('Help')}`,
    { agent_capabilities: {}, external_link_settings: { url: 'url', display_name: 'Help' } }),
  packet('education_settings', 137, [465, 2225], `${EDUCATION} 01 01 01 00 00 00`,
    { agent_capabilities: { can_modify_blocks: true } }),

  packet('player_armor_damage', 149, [422], '09 02 06', { helmet_damage: 1, boots_damage: 3 }),
  packet('remove_volume_entity', 167, [503, 2225], '07 02', { entity_id: 7, dimension: 1 }),
  packet('graphics_override_parameter', 331, [1001, 2225], `00 00 00 ${text('plains')} 01${text('me')} 00 01`,
    { player_id: 'me', reset: true }),
  packet('player_update_entity_overrides', 325, [2168, 2225], `05 01 02 ${text('setintoverride')} 07000000`,
    { runtime_id: '-3', legacy_type: 'setintoverride', value: 7 }),
  packet('set_score', 108, ['1.26.44'], `02 00 ${text('remove')} 02 01 01${text('kills')} 00 ${text('remove')} 04 00`,
    { entries: [{ objective_name: 'kills' }, { scoreboard_id: '2' }] }),
  packet('set_score', 108, ['1.26.40', 2169], `01 00 ${text('remove')} 02 01${text('kills')}`,
    { entries: [{ objective_name: 'kills' }] }),
  packet('serverbound_data_driven_screen_closed', 343, [944, 975, 2225], `07000000 ${text('userbusy')}`,
    { form_id: 7, close_reason: 'userbusy' }),
]

const LAYER = `${text('sky')} 00`
const ADD_HALF = `01 ${HALF} ${text('add')} 00 00`
const TRANSITION = `${text('fog')} 01 0001${text('xor')} ${ADD_HALF} 00 01000000 14000000 ${text('linear')}`
const transition = {
  from_attribute: { bool_operation: 'xor' },
  attribute: { float_value: 0.5, float_operation: 'add' },
  ease_type: 'linear',
}

// prettier-ignore
const ATTRIBUTE_LAYERS = [
  packet('clientbound_attribute_layer_sync', 345, [975, 2225], `01 ${LAYER} 01000000 ${HALF} 01 00`,
    { settings: { float_weight: 0.5, enabled: true } }),
  packet('clientbound_attribute_layer_sync', 345, [944, 975], `02 ${LAYER} 01 ${TRANSITION}`,
    { environment_attributes: [transition] }),
  packet('clientbound_attribute_layer_sync', 345, [2193], `02 ${LAYER} 01 ${TRANSITION} 00000000 01 00 05`,
    { environment_attributes: [{ ...transition, noise_alignment: { value: 5 } }] }),
  packet('clientbound_attribute_layer_sync', 345, [2225], `02 ${LAYER} 01 ${text('fog')} 00 02 ff000000 ${zeros(12)} ${text('add')}`,
    { environment_attributes: [{ attribute: { colour_value: { r: 255, a: 0 }, colour_operation: 'add' } }] }),
]

const [SPRING, spring] = [text('spring'), { time: 2, ease_type: 'spring' }]

// prettier-ignore
const CAMERA = [
  packet('camera_instruction', 300, [618, 686], `00 00 01 00 01${XYZ}`, { fade: { color_rgb: xyz } }),
  packet('camera_instruction', 300, [859, 2225], `00 00 01 01${XYZ} 00 ${zeros(6)}`,
    { fade: { times: { fade_in_duration: 0.5, wait_duration: 1, fade_out_duration: 2 } } }),
  packet('camera_instruction', 300, [944, 2225], `${zeros(5)} 01 ${ONE} ${TWO} ${SPRING} 01 ${zeros(3)}`,
    { fov: { ease_type: 'spring', clear: true } }),
  packet('camera_instruction', 300, [944, 2225],
    `${zeros(6)} 01 ${TWO} 01 01${XYZ} 01${ONE}${TWO}${SPRING} 01${XYZ}${TWO}${SPRING} ${text('path')} 01 00 00`,
    { spline: { spline_type: 1, progress_key_frames: [spring], rotation_options: [spring], spline_identifier: 'path',
      load_from_json: true } }),
  packet('camera_spline', 338, [924, 944, 2225],
    `01 ${text('path')} ${TWO} ${text('linear')} 01${XYZ} 01${ONE}${TWO}01${SPRING} 01${XYZ}${TWO}00`,
    { splines: [{ spline_type: 'linear', control_points: [xyz], progress_key_frames: [spring] }] }),
  packet('camera_aim_assist_presets', 320, [898], `01 ${text('a')} 00 00 01${text('wood')}1e000000 00 00 00 00`,
    { categories: [{ block_tags: [{ id: 'wood', priority: 30 }] }] }),
  packet('camera_aim_assist_presets', 320, [924, 2225], `01 ${text('a')} 00 00 01${text('wood')}1e000000 00 00 00 00 00`,
    { categories: [{ block_tags: [{ id: 'wood', priority: 30 }] }] }),
]

/** One shape with the id 7, a type, none of the eight common options, and its data. */
const primitive = (type: string, data: string) => `01 07 01${type} ${zeros(8)} ${data}`
const shape = (type: string, data: object) => ({ shapes: [{ type, extra_shape_data: data }] })
const label = { text: 'hi', use_rotation: true, depth_test: true, show_backface: false, show_backface_text: true }

// prettier-ignore
const SHAPES = [
  packet('server_script_debug_drawer', 328, [859, 898], `02 07 0100 ${zeros(5)} 02 04 ${XYZ} 08 ${zeros(6)} 00 00`,
    { shapes: [{ shape_type: 'line', dimension_id: 1, line_end_location: xyz }, { network_id: '8' }] }),
  packet('server_script_debug_drawer', 328, [924, 944], `01 07 0104 ${zeros(5)} 0102 0105 02 ${text('hi')}`,
    { shapes: [{ dimension_id: 1, attached_to_entity_id: '5', text: 'hi' }] }),
  packet('debug_renderer', 164, [975, 2225], `${text('adddebugmarkercube')} 01 ${text('a')} ${XYZ} ffffffff e8030000 00000000`,
    { type: 'adddebugmarkercube', data: { position: xyz, duration: '1000' } }),
  packet('primitive_shapes', 328, [975, 2225], primitive('05', `01 01${XYZ} 00 00 0104`),
    shape('arrow', { end_location: xyz, segment_count: 4 })),
  packet('primitive_shapes', 328, [975, 2225], primitive('03', '05 14'), shape('circle', { segment_count: 20 })),
  packet('primitive_shapes', 328, [975, 2225], primitive('01', `03 ${XYZ}`), shape('box', { box_bound: xyz })),
  packet('primitive_shapes', 328, [975, 2169], primitive('04', `02 ${text('hi')} 01 00 01 00 01`), shape('text', label)),
  packet('primitive_shapes', 328, [2193, 2225], primitive('04', `02 ${text('hi')} 01 00 ${HALF} 01 00 01`),
    shape('text', { ...label, line_gap_height: 0.5 })),
  packet('primitive_shapes', 328, [1001, 2225], primitive('06', `06 ${XZ} ${XZ} ${TWO} 14`),
    shape('cylinder', { radius_z: xz, height: 2, segment_count: 20 })),
  packet('primitive_shapes', 328, [1001], primitive('07', `07 ${ONE} 00 ${TWO}`), shape('pyramid', { width: 1, height: 2 })),
  packet('primitive_shapes', 328, [1001], primitive('08', `08 ${XYZ} 14`), shape('ellipsoid', { radii: xyz })),
  packet('primitive_shapes', 328, [1001], primitive('09', `09 ${XZ} ${TWO} 14`), shape('cone', { radii: xz, height: 2 })),
]

const MINUS_60 = 'c4ffffff0f'
const sound = (id: string) => `${id} ${XYZ} 00 00 00 00`
const request = (action: string) => `01 02 01 ${action} 00`
const action = (fields: object) => ({ requests: [{ actions: [fields] }] })

// prettier-ignore
const SIGNS = [
  packet('update_block', 21, [428, 924], `02 ${MINUS_60} 00 05 00 00`, { position: { x: 1, y: -60 } }),
  packet('update_block', 21, [582, 2225], '00 00 00 feffffff0f 00 00', { block_runtime_id: -2 }),
  packet('level_chunk', 58, [486, 630], '00 00 feffffff0f 0300 00 00', { sub_chunk_count: -2, highest_subchunk_count: 3 }),
  packet('network_chunk_publisher_update', 121, [544, 924], '00 75 00 10 00000000', { coordinates: { y: -59 } }),
  packet('lectern_update', 125, [662, 924], `01 02 00 ${MINUS_60} 00`, { position: { y: -60 } }),
  packet('game_rules_changed', 72, [440, 827], `01 ${text('spawnradius')} 01 02 14`, { rules: [{ value: 10 }] }),
  packet('set_entity_motion', 40, [422], `${TWO_TO_THE_35} ${XYZ}`, { runtime_entity_id: twoToThe35 }),
  packet('inventory_slot', 50, [428], '00 00 06 00', { item: { stack_id: 3 } }),
  packet('creative_content', 145, [422], '01 06 00', { items: [{ runtime_id: 6 }] }),
]

// prettier-ignore
const MENDED_LATER = [
  packet('move_entity', 18, [422, 2225], `01 00 ${XYZ} 20 40 80`, { rotation: { pitch: 45, yaw: 90, head_yaw: 180 } }),
  packet('move_entity_delta', 111, [422, 1001], '01 1000 40', { rot_y: 90 }),
  packet('hurt_armor', 38, [422, 448], '02 06', { cause: 1, damage: 3 }),
  packet('animate', 44, [471], `8002 01 ${HALF}`, { action_id: 'row_right', boat_rowing_time: 0.5 }),
  packet('add_painting', 22, [422, 428], `02 01 ${XYZ} 00 ${text('Kebab')}`, { coordinates: xyz }),
  packet('player_list', 63, [422, 428], `01 01 ${zeros(16)}`, { records: { type: 'remove' } }),
  packet('set_score', 108, [422, 428], `00 01 02 ${text('o')} 03000000 03 ${text('Al')}`,
    { entries: { entries: [{ custom_name: 'Al' }] } }),
  packet('item_stack_response', 148, [422], '01 01 05', { responses: [{ result: 'error', request_id: -3 }] }),
  packet('item_stack_request', 147, [729, 748], `${request('10 05 01 04')} 00000000`,
    action({ recipe_network_id: -3, times_crafted: 1, cost: 2 })),
  packet('correct_player_move_prediction', 161, [649, 662], `${XYZ} ${XYZ} 01 09 01`, { prediction_type: 'vehicle' }),
  packet('camera_aim_assist_presets', 320, [766], `01 ${text('g')} 00 01 ${text('p')} ${text('g')} ${zeros(5)}`,
    { category_groups: [{ id: 'g' }], presets: [{ category_group: 'g' }] }),
  packet('camera_aim_assist_presets', 320, [776, 786], `01 ${text('c')} ${zeros(4)} 01 ${text('p')} ${zeros(5)} 01`,
    { categories: [{ name: 'c' }], presets: [{ id: 'p' }], operation: 'add_to_existing' }),
  packet('clientbound_data_store', 330, [924], `01 01 ${text('ui')} ${text('v')} 01000000 03000000 000000000000e03f`,
    { entries: [{ new_value: { value: 0.5 } }] }),
  packet('event', 65, [422, 860], '02 06 00 00 02', { event_data: { from_dimension: 0, to_dimension: 1 } }),
  packet('event', 65, [898, 2225], '02 22 00 0c 0501', { event_data: { item_id: 261 } }),
]

// prettier-ignore
const NAMES = [
  packet('set_entity_data', 39, [560, 1001], '01 01 5c 07 02 00 00 00', { metadata: [{ value: ['laying_down'] }] }),
  packet('set_entity_data', 39, [557], '01 01 5c 07 02 00 00 00', { metadata: [{ value: ['sneezing'] }] }),
  packet('set_entity_data', 39, [975, 1001], `01 01 8c01 03 ${TWO} 00 00 00`,
    { metadata: [{ key: 'nameplate_render_distance_max' }] }),
  packet('level_sound_event', 123, [422, 431, 471, 475], sound('9b02'), { sound_id: 'FurnaceUse' }),
  packet('level_sound_event', 123, [630, 662], sound('ea03'), { sound_id: 'block_copper_bulb_turn_on' }),
  packet('level_sound_event', 123, [712, 729, 776], sound('8204'), { sound_id: 'mace_smash_air' }),
  packet('level_sound_event', 123, [818, 827], `${sound('8204')} ${zeros(8)}`, { sound_id: 'mace_smash_air' }),
  packet('level_event', 25, [448, 630], `a68002 ${XYZ} 00`, { event: 'add_particle_heart' }),
  packet('level_event', 25, [649, 2225], `a88002 ${XYZ} 00`, { event: 'add_particle_heart' }),
  packet('level_event', 25, [422, 2225], `f036 ${XYZ} 00`, { event: 'cauldron_fill_lava' }),
  packet('container_registry_cleanup', 317, [944, 2225], '01 40 00', { removed_containers: [{ container_id: 'recipe_food' }] }),
  packet('item_stack_response', 148, [428, 1001], '01 31 05', { responses: [{ status: 'failed_to_validate_src_slot' }] }),
  packet('adventure_settings', 55, [428, 2225], `00 00 8102 01 00 ${zeros(8)}`, { action_permissions: ['mine', 'build'] }),
]

export const CORRECTED_PACKETS: CorrectedPacket[] = [
  NUMBERS,
  SIGNS,
  LAYOUTS,
  MENDED_LATER,
  NAMES,
  ATTRIBUTE_LAYERS,
  CAMERA,
  SHAPES,
].flat()
