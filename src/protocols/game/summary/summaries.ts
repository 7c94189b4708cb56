import type { Field } from '../../../model/field.ts'
import type { Describe } from '../../../model/record.ts'
import { describeBy, fact, type Fact } from './facts.ts'

/** A value after a label, which may be empty. */
const value = (label: string, ...names: string[]): Fact => fact('value', label && `${label} `, ...names)
const quoted = (name: string): Fact => fact('quoted', '', name)
/** "at (1, 65.62, -3)". */
const point = (label: string, ...names: string[]): Fact => fact('point', `${label} (`, ...names)
const items = (noun: string, ...names: string[]): Fact => fact('items', noun, ...names)
/** How many children the group or list at this path has. */
const members = (noun: string, name: string, ...inner: string[]): Fact => ({ ...fact('members', noun, name), inner })
/** The values of `inner` in the first items of a list. */
const each = (name: string, ...inner: string[]): Fact => ({ ...fact('each', '', name), inner })

const disconnectReason = fact('known', '', 'reason')
const chunk = fact('column', 'chunk (', 'z')
const entity = value('entity', 'runtime_id', 'runtime_entity_id', 'entity_runtime_id', 'entity_id_self')
const item = fact('item', '', 'item')
const position = point('at', 'position', 'player_position', 'coordinates')
const player = [value('', 'player'), value('version', 'game_version')]
const packChunk = [value('chunk', 'chunk_index'), value('pack', 'pack_id')]

export const SUMMARIES: ReadonlyMap<string, readonly Fact[]> = new Map(
  Object.entries({
    add_entity: [value('', 'entity_type'), entity, position],
    add_item_entity: [item, value('entity', 'runtime_entity_id'), position],
    add_player: [value('', 'username'), entity, position],
    available_commands: [items('command', 'command_data')],
    available_entity_identifiers: [members('entity type', 'nbt', 'idlist')],
    biome_definition_list: [members('biome', 'nbt'), items('biome', 'biome_definitions')],
    block_entity_data: [position],
    block_event: [value('', 'type'), position, value('data', 'data')],
    boss_event: [value('', 'type'), value('entity', 'boss_entity_id', 'target_entity_id'), value('', 'title')],
    change_dimension: [value('dimension', 'dimension'), position],
    client_cache_blob_status: [items('missing blob', 'missing'), items('cached blob', 'have')],
    client_cache_miss_response: [items('blob', 'blobs')],
    command_output: [each('output', 'message_id'), value('successes', 'success_count')],
    command_request: [quoted('command')],
    container_open: [value('', 'window_type'), value('window', 'window_id'), position],
    correct_player_move_prediction: [position, value('tick', 'tick')],
    crafting_data: [
      items('recipe', 'recipes'),
      items('shaped recipe', 'shaped_recipes'),
      items('shapeless recipe', 'shapeless_recipes'),
      items('potion recipe', 'potion_type_recipes'),
    ],
    creative_content: [items('item', 'items')],
    disconnect: [disconnectReason, quoted('message')],
    entity_event: [value('', 'event_id'), entity],
    game_rules_changed: [each('rules', 'name', 'value')],
    inventory_content: [
      value('window', 'window_id', 'inventory_id'),
      items('slot', 'input'),
      fact('stacks', '', 'input'),
    ],
    inventory_slot: [value('window', 'window_id'), value('slot', 'slot'), item],
    item_component: [items('item', 'entries')],
    item_registry: [items('item', 'itemstates')],
    item_stack_request: [each('requests', 'type_id', 'count'), items('request', 'requests')],
    item_stack_response: [each('responses', 'status'), items('response', 'responses')],
    jigsaw_structure_data: [members('structure set', 'structure_data', 'structure_sets')],
    level_chunk: [chunk, value('dimension', 'dimension')],
    level_event: [value('', 'event'), position, value('data', 'data')],
    level_sound_event: [value('', 'sound_id'), position],
    login: [...player, value('protocol', 'protocol_version')],
    mob_armor_equipment: [
      entity,
      ...['helmet', 'chestplate', 'leggings', 'boots'].map((name) => fact('item', '', name)),
    ],
    mob_effect: [value('', 'event_id'), value('effect', 'effect_id'), entity],
    mob_equipment: [entity, value('slot', 'slot'), item],
    modal_form_request: [value('form', 'form_id'), quoted('data')],
    modal_form_response: [value('form', 'form_id'), quoted('data'), value('', 'cancel_reason')],
    move_entity: [position, entity],
    move_entity_delta: [fact('axes', 'at (', 'runtime_entity_id'), entity],
    move_player: [position, entity, value('', 'mode')],
    network_chunk_publisher_update: [position, value('radius', 'radius')],
    network_settings: [value('', 'compression_algorithm'), value('threshold', 'compression_threshold')],
    packet_violation_warning: [value('', 'severity'), value('packet', 'packet_id'), quoted('reason')],
    play_status: [value('', 'status')],
    player_action: [value('', 'action'), position],
    player_auth_input: [position, value('tick', 'tick')],
    player_list: [each('records', 'type'), each('records', 'username')],
    player_skin: [value('player', 'uuid'), each('skin', 'skin_id')],
    remove_entity: [entity],
    request_network_settings: [value('protocol', 'client_protocol')],
    resource_pack_chunk_data: packChunk,
    resource_pack_chunk_request: packChunk,
    resource_pack_client_response: [value('', 'response_status')],
    resource_pack_data_info: [value('size', 'size'), value('chunks', 'chunk_count'), value('pack', 'pack_id')],
    resource_pack_stack: [items('resource pack', 'resource_packs'), items('behavior pack', 'behavior_packs')],
    resource_packs_info: [items('pack', 'texture_packs')],
    respawn: [entity, position],
    server_to_client_handshake: [fact('mention', 'encryption starts', 'public_key')],
    set_display_objective: [value('', 'display_slot'), quoted('display_name')],
    set_entity_data: [entity, items('value', 'metadata')],
    set_entity_motion: [entity, point('velocity', 'velocity')],
    set_local_player_as_initialized: [entity],
    set_score: [value('', 'action'), items('score', 'entries'), each('entries', 'custom_name', 'score')],
    set_spawn_position: [value('', 'spawn_type'), position],
    set_title: [value('', 'type'), quoted('text')],
    start_game: [quoted('world_name'), value('', 'player_gamemode'), entity, position],
    sub_client_login: player,
    subchunk: [point('around', 'origin'), items('answer', 'entries')],
    subchunk_request: [point('around', 'origin'), items('sub-chunk', 'requests')],
    text: [value('', 'type'), value('from', 'source_name'), quoted('message')],
    toast_request: [quoted('title'), quoted('message')],
    transfer: [value('to', 'server_address'), value('port', 'port')],
    trim_data: [items('pattern', 'patterns'), items('material', 'materials')],
    update_abilities: [value('entity', 'entity_unique_id'), value('', 'permission_level')],
    update_attributes: [entity, items('attribute', 'attributes'), each('attributes', 'name', 'current')],
    update_block: [position, value('block', 'block_runtime_id')],
    update_player_game_type: [value('', 'gamemode'), value('entity', 'player_unique_id')],
    voxel_shapes: [items('shape', 'shapes')],
  }),
)

/** Null for the packets whose first simple fields say enough. */
export function summaryOf(name: string, fields: readonly Field[]): Describe | null {
  const facts = SUMMARIES.get(name)
  return facts === undefined ? null : describeBy(facts, fields)
}
