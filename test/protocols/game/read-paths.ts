// Every field that code looks up by name. A wrong name gives NaN or '' and no error, so read-paths.test.ts holds each
// path against every release, and holds the look-ups in the source against this table.
//
// A line is `record record…: path path…`. Lists are transparent, and `a|b` are one field's names in different versions.
// `content.` starts a path in a record's content. The summaries declare their own fields.

export const READ_PATHS: Record<string, string> = {
  trackers: `
    start_game: dimension block_network_ids_are_hashes block_properties|block_palette itemstates.name itemstates.runtime_id
    start_game: block_properties.name block_properties.state.properties.enum block_properties.state.traits.enabled_states
    start_game: block_properties.state.vanilla_block_data
    item_registry: itemstates.name itemstates.runtime_id
    biome_definition_list: string_list biome_definitions.biome_id biome_definitions.name_index
    change_dimension: dimension
    dimension_data: definitions.id definitions.dimension_type definitions.min_height|definitions.min_y
    dimension_data: definitions.max_height|definitions.height_range
    add_player: username
    add_entity: entity_type
    modal_form_request server_settings_response modal_form_response: form_id data`,
  content: `
    level_chunk: x z sub_chunk_count cache_enabled blobs.hashes|blobs payload
    subchunk: dimension cache_enabled origin.x|x entries.payload|data
    client_cache_miss_response: blobs.hash blobs.payload
    available_commands: enum_values enums.name enums.values dynamic_enums.name suffixes command_data.name
    available_commands: command_data.overloads.parameters.optional|command_data.overloads.optional`,
  rules: `
    start_game: runtime_entity_id player_position edu_features_enabled edu_offer enable_commands
    change_dimension: position
    play_status: status
    resource_pack_client_response: response_status
    resource_pack_data_info: pack_id|package_id size|compressed_package_size max_chunk_size hash
    resource_pack_chunk_data: pack_id|package_id chunk_index payload
    client_cache_status: enabled
    client_cache_blob_status: have missing
    network_chunk_publisher_update: coordinates.x coordinates.z radius
    level_chunk: highest_subchunk_count
    available_commands: command_data.alias
    available_commands: command_data.overloads.parameters.enum_type|command_data.overloads.enum_type
    available_commands: command_data.overloads.parameters.value_type|command_data.overloads.value_type
    creative_content: items.group_index groups.icon_item.network_id
    player_list: records.type records.records.uuid|records.uuid
    add_player: uuid
    container_open: window_id window_type
    container_close: window_id
    packet_violation_warning: packet_id severity reason
    crafting_data: clear_recipes recipes.recipe.block|shapeless_recipes.block recipes.recipe.recipe_id|shapeless_recipes.recipe_id
    crafting_data: recipes.recipe.addition|smithing_transform_recipes.addition recipes|shapeless_recipes
    set_score: action entries.entry_type entries.objective_name
    set_display_objective remove_objective: objective_name
    container_close: server
    container_set_data update_trade update_equipment: window_id
    update_soft_enum: enum_type
    camera_presets: presets.name presets.parent
    available_entity_identifiers: nbt.idlist.id
    resource_pack_client_response: resourcepackids
    subchunk_request item_stack_request: requests
    text: message
    unlocked_recipes: recipes`,
  stats: `
    disconnect: reason message
    transfer: server_address port
    open_connection_request_1: mtu raknet_version
    incompatible_protocol_version: raknet_version
    frame_set: sequence copy resends after_ack
    ack: missing ranges.min ranges.max
    unconnected_pong: server.name server.version
    discovery_response: server_data.server_name server_data.game_version
    connect_error: error
    http_response: status
    binding_request binding_success_response: transaction_id
    client_hello server_hello: fragment_offset
    alert: level description
    data i_data: tsn
    sack: cumulative_tsn gap_blocks.first_tsn gap_blocks.last_tsn
    missing_data: count
    connect_request connect_response: candidates.address
    candidate_add: address
    abort: causes.cause causes.reason
    connection_end: stopped_at
    proxy_report: server_silence_ms
    batch: size`,
  blocks: `
    block_entity_data: position.x nbt
    update_block update_block_synced: position|coordinates block_runtime_id layer|storage|data_layer_id
    update_subchunk_blocks: blocks.position blocks.runtime_id extra.runtime_id`,
  inventory: `
    player_auth_input: item_stack_request transaction`,
  extract: `
    resource_packs_info: texture_packs.uuid
    player_skin: uuid skin.skin_data.width skin.skin_data.height skin.skin_data.data skin.cape_data skin.geometry_data
    player_skin: skin.animations.skin_image
    player_list: records.records.skin_data|records.skin_data records.records.username|records.username
    login: player client.claims.AnimatedImageData
    clientbound_map_item_data: map_id texture.pixels|pixels texture.width|width texture.x_offset|x_offset`,
  diff: `
    login: protocol_version
    set_entity_data: metadata.key metadata.value
    subchunk: entries.blob_id entries.result|request_result
    item_stack_response: responses.request_id
    command_request command_output: origin.uuid origin.request_id
    network_stack_latency: timestamp needs_response
    set_time: time
    level_chunk: content.sub_chunks content.sub_chunks.layers.palette.id content.sub_chunks.layers.palette.states`,
  summaries: `
    inventory_slot: item.network_id item.network_id_name item.count`,
}
