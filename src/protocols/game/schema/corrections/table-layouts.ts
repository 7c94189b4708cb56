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
  block_runtime_id: 'varint',
  client_prediction: named('varint', ['failure', 'success']),
  client_cooldown_state: named('u8', ['off', 'on']),
})

/** Fields that minecraft-data lacks, adds, misplaces or takes for something else. */
// prettier-ignore
export const LAYOUTS: readonly Correction[] = [
  { at: 'packet_disconnect.message', to: 686, sources: ['GT', 'CP'],
    was: 'string', is: select('hide_disconnect_reason', { false: 'string' }) },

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
