import type { Correction } from './correction.ts'
import { container, list, named, numbered, select, words } from './notation.ts'

/** As minecraft-data has them in 428. */
const CONTAINERS_OF_422 = `
  anvil_input anvil_material anvil_result smithing_table_input smithing_table_material smithing_table_result armor
  container beacon_payment brewing_input brewing_result brewing_fuel hotbar_and_inventory crafting_input
  crafting_output recipe_construction recipe_nature recipe_items recipe_search recipe_search_bar recipe_equipment
  enchanting_input enchanting_lapis furnace_fuel furnace_ingredient furnace_output horse_equip hotbar inventory
  shulker trade_ingredient1 trade_ingredient2 trade_result offhand compcreate_input compcreate_output
  elemconstruct_output matreduce_input matreduce_output labtable_input loom_input loom_dye loom_material loom_result
  blast_furnace_ingredient smoker_ingredient trade2_ingredient1 trade2_ingredient2 trade2_result grindstone_input
  grindstone_additional grindstone_result stonecutter_input stonecutter_result cartography_input
  cartography_additional cartography_result barrel cursor creative_output`

const RESPONSE_STATUSES = `
  ok error invalid_request_action_type action_request_not_allowed screen_handler_end_request_failed
  item_request_action_handler_commit_failed invalid_request_craft_action_type invalid_craft_request
  invalid_craft_request_screen invalid_craft_result invalid_craft_result_index invalid_craft_result_item
  invalid_item_net_id missing_created_output_container failed_to_set_created_item_output_slot
  request_already_in_progress failed_to_init_sparse_container result_transfer_failed
  expected_item_slot_not_fully_consumed expected_anywhere_item_not_fully_consumed item_already_consumed_from_slot
  consumed_too_much_from_slot mismatch_slot_expected_consumed_item mismatch_slot_expected_consumed_item_net_id_variant
  failed_to_match_expected_slot_consumed_item failed_to_match_expected_allowed_anywhere_consumed_item
  consumed_item_out_of_allowed_slot_range consumed_item_not_allowed player_not_in_creative_mode
  invalid_experimental_recipe_request failed_to_craft_creative failed_to_get_level_recipe
  failed_to_find_recipe_by_net_id mismatched_crafting_size missing_input_sparse_container
  mismatched_recipe_for_input_grid_items empty_craft_results failed_to_enchant missing_input_item
  insufficient_player_level_to_enchant missing_material_item missing_actor unknown_primary_effect
  primary_effect_out_of_range primary_effect_unavailable secondary_effect_out_of_range secondary_effect_unavailable
  dst_container_equal_to_created_output_container dst_container_and_slot_equal_to_src_container_and_slot
  failed_to_validate_src_slot failed_to_validate_dst_slot invalid_adjusted_amount invalid_item_set_type
  invalid_transfer_amount cannot_swap_item cannot_place_item unhandled_item_set_type invalid_removed_amount
  invalid_region cannot_drop_item cannot_destroy_item invalid_source_container item_not_consumed invalid_num_crafts
  invalid_craft_result_stack_size cannot_remove_item cannot_consume_item screen_stack_error`

const CONTAINER_OF_422 = named('u8', words(CONTAINERS_OF_422))
const SLOTS_OF_422 = list(
  container({ slot: 'u8', hotbar_slot: 'u8', count: 'u8', item_stack_id: 'zigzag32', custom_name: 'string' }),
)

const asZigzag = { was: 'varint', is: 'zigzag32' }

/** Transactions, item stack requests and their responses. */
// prettier-ignore
export const inventoryCorrections = (): Correction[] => [
  // Transactions. The `action` of a crafting source is a window id.
  { at: 'Transaction.container.inventory_id', ...asZigzag, to: 422, sources: ['CP', 'MD'] },
  { at: 'Transaction.craft.action', ...asZigzag, to: 422, sources: ['GT', 'PM', 'CP'] },
  { at: 'Transaction.craft_slot.action', ...asZigzag, to: 422, sources: ['PM', 'CP'] },
  { at: 'Transaction.item_use.face', ...asZigzag, to: 422, sources: ['BDS', 'MD'] },
  { at: 'Transaction.item_use.hotbar_slot', ...asZigzag, to: 422, sources: ['CP', 'MD'] },
  { at: 'TransactionUseItem.hotbar_slot', ...asZigzag, from: 428, to: 428, sources: ['CP', 'MD'] },
  { at: 'TransactionActions.container.inventory_id', ...asZigzag, from: 428, to: 428, sources: ['CP', 'MD'] },
  { at: 'TransactionActions.craft.action', ...asZigzag, from: 428, to: 975, sources: ['GT', 'PM'] },
  { at: 'TransactionActions.craft_slot.action', ...asZigzag, from: 428, to: 975, sources: ['PM', 'CP'] },
  { at: 'TransactionActionsAuthInput.craft.action', ...asZigzag, from: 1001, to: 1001, sources: ['GT', 'PM'] },
  { at: 'TransactionActionsAuthInput.craft_slot.action', ...asZigzag, from: 1001, to: 1001, sources: ['PM', 'CP'] },
  { at: 'Transaction.item_use_on_entity.action_type', sources: ['GT', 'ES'],
    had: { 2: null }, names: { 2: 'item_interact' } },

  // A stack's id is zigzag, and a creative item's is not. To 428 the schemas have one type for both.
  { at: 'ItemStack.stack_id', ...asZigzag, from: 428, to: 428, sources: ['CP', 'MD'] },
  { at: 'packet_creative_content.items', to: 422, sources: ['CP', 'MD'],
    was: 'ItemStacks', is: list(container({ runtime_id: 'varint', item: 'Item' })) },
  { at: 'packet_creative_content.items', from: 428, to: 428, sources: ['CP', 'MD'],
    was: 'ItemStacks', is: list(container({ stack_id: 'varint', item: 'Item' })) },

  // Requests
  { at: 'ItemStackRequests.craft_recipe_auto', to: 422, sources: ['BDS'], was: { times_crafted: 'u8' }, is: {} },
  { at: 'ItemStackRequest.craft_recipe_auto', from: 428, to: 440, sources: ['BDS', 'GT'],
    was: { times_crafted: 'u8' }, is: {} },
  { at: 'ItemStackRequest.optional', from: 712, to: 712, sources: ['BDS'], was: { times_crafted: 'u8' }, is: {} },
  { at: 'ItemStackRequest.craft_grindstone_request.recipe_network_id', ...asZigzag,
    from: 471, to: 1001, sources: ['BDS'] },
  { at: 'ItemStackRequest.craft_grindstone_request.cost', ...asZigzag,
    from: 471, to: 1001, sources: ['GT', 'PM', 'CP'] },
  { at: 'ItemStackRequest.craft_grindstone_request', from: 712, to: 748, sources: ['BDS', 'GT', 'CP'],
    was: { cost: 'zigzag32' }, is: { times_crafted: 'u8', cost: 'zigzag32' } },
  { at: 'ItemStackRequest.craft_loom_request', from: 712, to: 748, sources: ['BDS', 'GT', 'CP'],
    was: { pattern: 'string' }, is: { pattern: 'string', times_crafted: 'u8' } },
  { at: 'StackRequestSlotInfo.container_id', to: 422, sources: ['BDS', 'MD'], was: 'u8', is: CONTAINER_OF_422 },
  { at: 'ContainerSlotType', from: 944, sources: ['GT', 'PM', 'ES'],
    had: { 64: 'registry', 65: 'recipe_food' }, shift: { first: 65, by: -1 } },

  // Responses
  { at: 'ItemStackResponses.request_id', ...asZigzag, to: 428, sources: ['BDS', 'MD'] },
  { at: 'ItemStackResponses.item_stack_id', ...asZigzag, to: 428, sources: ['BDS', 'MD'] },
  { at: 'ItemStackResponses.result', to: 422, sources: ['BDS', 'MD'],
    was: 'u8', is: named('u8', words(RESPONSE_STATUSES)) },
  { at: 'ItemStackResponses.containers', to: 422, sources: ['BDS', 'CP', 'MD'],
    was: list(container({ container_id: 'u8', slots: SLOTS_OF_422 })),
    is: select('result', { ok: list(container({ container_id: CONTAINER_OF_422, slots: SLOTS_OF_422 })) }) },
  { at: 'ItemStackResponses.status', from: 428, sources: ['GT', 'ES'],
    had: { 1: 'error', 2: null }, names: numbered(0, RESPONSE_STATUSES) },
]
