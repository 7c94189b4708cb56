import { AS_IT_IS, type Correction } from './correction.ts'
import { container, list, named, option, select } from './notation.ts'

const REDUCER_ITEM = container({ network_id: 'zigzag32', count: 'zigzag32' })

/** What protocol 975 has as TransactionUseItem. inventory_transaction left this form one release earlier. */
const OLDER_USE_ITEM = container({
  action_type: named('varint', ['click_block', 'click_air', 'break_block', 'attack']),
  trigger_type: named('varint', ['unknown', 'player_input', 'simulation_tick']),
  block_position: 'BlockCoordinates',
  face: 'zigzag32',
  hotbar_slot: 'zigzag32',
  held_item: 'Item',
  player_pos: 'vec3f',
  click_pos: 'vec3f',
  block_runtime_id: 'signed_varint',
  client_prediction: named('varint', ['failure', 'success']),
  client_cooldown_state: named('u8', ['off', 'on']),
})

const BOAT_ROWING = container({ boat_rowing_time: 'lf32' })
const SCORE_IDENTITY = container({
  entry_type: ['mapper', { type: 'i8', mappings: { 1: 'player', 2: 'entity', 3: 'fake_player' } }],
  entity_unique_id: select('entry_type', { player: 'zigzag64', entity: 'zigzag64' }),
  custom_name: select('entry_type', { fake_player: 'string' }),
})

/** As minecraft-data has it from 944. */
const DATA_STORE_TYPES = {
  DataStorePropertyValue: container({
    type: ['mapper', { type: 'li32', mappings: { 0: 'none', 1: 'bool', 2: 'int64', 4: 'string', 6: 'map' } }],
    value: select('type', {
      none: 'void',
      bool: 'bool',
      int64: 'li64',
      string: 'string',
      map: list('DataStoreMapEntry'),
    }),
  }),
  DataStoreMapEntry: container({ key: 'string', value: 'DataStorePropertyValue' }),
}

/** Fields that minecraft-data lacks, adds, misplaces or takes for something else. */
// prettier-ignore
export const layoutCorrections = (): Correction[] => [
  { at: 'packet_disconnect.message', to: 686, sources: ['GT', 'CP'],
    was: 'string', is: select('hide_disconnect_reason', { false: 'string' }) },

  { at: 'Rotation', sources: ['PM', 'CP', 'GT', 'PG'],
    was: { yaw: 'byterot', pitch: 'byterot' }, is: { pitch: 'byterot', yaw: 'byterot' } },
  { at: 'packet_correct_player_move_prediction', from: 649, to: 662, sources: ['GT', 'PM', 'CP'],
    was: { tick: 'varint64' }, is: { tick: 'varint64', prediction_type: named('u8', ['player', 'vehicle']) } },

  // Mistakes that minecraft-data mended only for later releases
  { at: 'ScoreEntries.entries', to: 428, sources: ['BDS', 'CP', 'MD'],
    was: { _: select('type', { remove: SCORE_IDENTITY }) }, is: { _: select('../type', { change: SCORE_IDENTITY }) } },
  { at: 'Skin.premium', to: 428, sources: ['CP', 'MD'], was: 'string', is: 'bool' },
  { at: 'SkinImage.data', to: 428, sources: ['CP', 'MD'], was: 'string', is: 'ByteArray' },
  { at: 'PlayerRecords.verified', to: 428, sources: ['CP', 'MD'],
    was: ['array', { count: 'records_count', type: 'bool' }],
    is: select('type', { add: ['array', { count: 'records_count', type: 'bool' }] }) },
  { at: 'packet_add_painting.coordinates', to: 428, sources: ['CP', 'MD'], was: 'BlockCoordinates', is: 'vec3f' },
  { at: 'packet_hurt_armor', to: 448, sources: ['GT', 'CP', 'MD'],
    was: { health: 'zigzag32' }, is: { cause: 'zigzag32', damage: 'zigzag32' } },
  { at: 'packet_animate.action_id', from: 471, to: 471, sources: ['CP', 'MD'],
    had: { 6: 'row_right' }, shift: { first: 6, by: 122 } },
  { at: 'packet_animate', from: 471, to: 471, sources: ['CP', 'MD'],
    was: { runtime_entity_id: 'varint64' },
    is: { runtime_entity_id: 'varint64', _: select('action_id', { row_right: BOAT_ROWING, row_left: BOAT_ROWING }) } },
  { at: 'packet_compressed_biome_definitions.raw_payload', from: 582, to: 686, sources: ['GT', 'MD'],
    was: 'string', is: 'ByteArray' },

  { at: 'packet_clientbound_data_store.change', from: 924, to: 924, sources: ['PM', 'ES', 'MD'],
    was: { update_count: 'varint', data_type: AS_IT_IS, data: AS_IT_IS },
    is: { update_count: 'lu32', new_value: 'DataStorePropertyValue' }, defines: DATA_STORE_TYPES },
  { at: 'DataStorePropertyValue.type', from: 924, sources: ['GT', 'PM', 'PG'],
    had: { 3: null }, names: { 3: 'double', 5: 'list' } },
  { at: 'DataStorePropertyValue.value', from: 924, sources: ['GT', 'PM', 'PG'],
    was: { int64: 'li64' }, is: { int64: 'li64', double: 'lf64', list: list('DataStorePropertyValue') } },

  { at: 'packet_start_game.experimental_gameplay_override', sources: ['GT', 'MJ', 'PM'],
    was: 'bool', is: option('bool') },
  { at: 'PresenceInfo.rich_presence_id', from: 1001, to: 1001, sources: ['GT', 'MJ', 'ES'],
    was: option('string'), is: 'string' },
  { at: 'PresenceInfo', from: 2168, sources: ['GT', 'ES'],
    was: { experience_name: option('string'), world_name: option('string') }, is: {} },

  // The fields of the vehicle come after the block actions.
  { at: 'packet_player_auth_input', from: 649, to: 649, sources: ['GT', 'MJ', 'CP'],
    was: { predicted_vehicle: AS_IT_IS, block_action: AS_IT_IS },
    is: { block_action: AS_IT_IS, predicted_vehicle: AS_IT_IS } },
  { at: 'packet_player_auth_input', from: 662, to: 1001, sources: ['GT', 'MJ', 'CP', 'ES'],
    was: { _: AS_IT_IS, block_action: AS_IT_IS }, is: { block_action: AS_IT_IS, _: AS_IT_IS } },
  { at: 'packet_player_auth_input.transaction.data', from: 1001, to: 1001, sources: ['GT', 'MJ'],
    was: 'TransactionUseItem', is: OLDER_USE_ITEM },

  { at: 'packet_crafting_data', from: 465, to: 471, sources: ['CP', 'MD'],
    was: { material_reducers: AS_IT_IS, potion_container_recipes: AS_IT_IS },
    is: { potion_container_recipes: AS_IT_IS, material_reducers: AS_IT_IS } },
  { at: 'MaterialReducer', from: 465, to: 471, sources: ['GT', 'MJ', 'CP'],
    was: { mix: 'varint', items: container({ network_id: 'varint', count: 'varint' }) },
    is: { mix: 'zigzag32', items: list(REDUCER_ITEM) } },
  { at: 'MaterialReducer.items', from: 475, sources: ['GT', 'MJ', 'CP'],
    was: REDUCER_ITEM, is: list(REDUCER_ITEM) },

  { at: 'packet_education_settings.agent_capabilities.true', from: 465, to: 2193, sources: ['PM', 'ES', 'MD'],
    was: { has: 'bool', can_modify_blocks: 'bool' }, is: { can_modify_blocks: option('bool') } },
  { at: 'packet_education_settings.external_link_settings.true', from: 465, sources: ['GT', 'PM', 'ES'],
    was: { has: 'bool' }, is: {} },

  { at: 'packet_player_armor_damage.boots_damage', to: 422, sources: ['CP', 'MD'],
    was: select('types.feet', { true: 'zigzag32' }), is: select('type.feet', { true: 'zigzag32' }) },
  { at: 'packet_remove_volume_entity', from: 503, sources: ['GT', 'MJ', 'CP'],
    was: { entity_id: 'varint64' }, is: { entity_id: 'varint', dimension: 'zigzag32' } },
  { at: 'packet_graphics_override_parameter', from: 1001, sources: ['GT', 'MJ', 'CP'],
    was: { parameter_type: AS_IT_IS, reset: AS_IT_IS, player_id: AS_IT_IS },
    is: { player_id: AS_IT_IS, parameter_type: AS_IT_IS, reset: AS_IT_IS } },
  { at: 'packet_player_update_entity_overrides.legacy_type', from: 2168, sources: ['GT', 'CP'],
    was: 'u8', is: 'string' },
  { at: 'packet_set_score.remove', version: '1.26.44', sources: ['GT', 'CP'],
    was: { objective_name: option('string') },
    is: {
      objective_name_presence: 'bool',
      objective_name: select('objective_name_presence', { true: option('string') }),
    } },

  { at: 'packet_serverbound_data_driven_screen_closed.form_id', from: 944, sources: ['GT', 'MJ', 'CP', 'ES'],
    was: option('lu32'), is: 'lu32' },
  { at: 'packet_serverbound_data_driven_screen_closed', from: 944, to: 975, sources: ['CP', 'ES'],
    was: { close_reason: named('u8', ['programmatic_close', 'programmatic_close_all', 'client_canceled', 'user_busy',
      'invalid_form']) },
    is: { close_reason: 'string' } },

  // clientbound_attribute_layer_sync
  { at: 'AttributeLayerSettings', from: 975, sources: ['GT', 'CP', 'ES'],
    was: { weight_type: named('varint', ['float', 'string']), _: AS_IT_IS }, is: { float_weight: 'lf32' } },
  { at: 'AttributeData.bool_operation', from: 944, sources: ['CP', 'ES'], was: option('li32'), is: 'string' },
  { at: 'AttributeData.float_operation', from: 944, sources: ['CP', 'ES'], was: option('li32'), is: 'string' },
  { at: 'AttributeData.colour_value', from: 944, sources: ['ES', 'PG'],
    was: 'li32', is: container({ r: 'li32', g: 'li32', b: 'li32', a: 'li32' }) },
  { at: 'AttributeData.colour_operation', from: 944, sources: ['CP', 'ES'], was: option('li32'), is: 'string' },
  { at: 'EnvironmentAttributeData.ease_type', from: 944, to: 2193, sources: ['GT', 'CP', 'ES'],
    was: 'li32', is: 'string' },
  { at: 'EnvironmentAttributeData', from: 2193, to: 2193, sources: ['CP', 'ES'],
    was: { noise_transition: 'bool' },
    is: {
      noise_transition: 'bool',
      noise_alignment: container({ type: named('u8', ['min_local_transition_end']), value: 'varint' }),
    } },
]
