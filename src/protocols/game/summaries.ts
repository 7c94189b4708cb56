import type { Field } from '../../model/field.ts'
import type { Describe } from '../../model/record.ts'
import { describeBy, fact, type Fact } from './facts.ts'

/** A value after a label, which may be empty. */
const value = (label: string, ...names: string[]): Fact => fact('value', label && `${label} `, ...names)
const quoted = (name: string): Fact => fact('quoted', '', name)
/** "at (1, 65.62, -3)". */
const point = (label: string, ...names: string[]): Fact => fact('point', `${label} (`, ...names)
const items = (noun: string, ...names: string[]): Fact => fact('items', noun, ...names)

const disconnectReason = fact('known', '', 'reason')
const chunk = fact('column', 'chunk (', 'z')
const entity = value('entity', 'runtime_id', 'runtime_entity_id', 'entity_runtime_id', 'entity_id_self')
const item = fact('item', '', 'item')
const position = point('at', 'position', 'player_position', 'coordinates')
const player = [value('', 'player'), value('version', 'game_version')]

const SUMMARIES: ReadonlyMap<string, readonly Fact[]> = new Map(
  Object.entries({
    add_entity: [value('', 'entity_type'), entity, position],
    add_item_entity: [item, value('entity', 'runtime_entity_id'), position],
    add_player: [value('', 'username'), entity, position],
    available_commands: [items('command', 'command_data')],
    block_entity_data: [position],
    change_dimension: [value('dimension', 'dimension'), position],
    client_cache_miss_response: [items('blob', 'blobs')],
    command_request: [quoted('command')],
    creative_content: [items('item', 'items')],
    disconnect: [disconnectReason, quoted('message')],
    inventory_content: [value('window', 'window_id'), items('slot', 'input')],
    inventory_slot: [value('window', 'window_id'), value('slot', 'slot'), item],
    item_registry: [items('item', 'itemstates')],
    level_chunk: [chunk, value('dimension', 'dimension')],
    login: [...player, value('protocol', 'protocol_version')],
    mob_equipment: [entity, value('slot', 'slot'), item],
    modal_form_request: [value('form', 'form_id'), quoted('data')],
    modal_form_response: [value('form', 'form_id'), quoted('data'), value('', 'cancel_reason')],
    move_entity: [entity, position],
    move_player: [entity, position, value('', 'mode')],
    network_chunk_publisher_update: [position, value('radius', 'radius')],
    network_settings: [value('', 'compression_algorithm'), value('threshold', 'compression_threshold')],
    packet_violation_warning: [value('', 'severity'), value('packet', 'packet_id'), quoted('reason')],
    play_status: [value('', 'status')],
    player_action: [value('', 'action'), position],
    player_auth_input: [position, value('tick', 'tick')],
    request_network_settings: [value('protocol', 'client_protocol')],
    resource_pack_client_response: [value('', 'response_status')],
    resource_packs_info: [items('pack', 'texture_packs')],
    respawn: [entity, position],
    server_to_client_handshake: [fact('mention', 'encryption starts', 'public_key')],
    set_entity_data: [entity, items('value', 'metadata')],
    set_entity_motion: [entity, point('velocity', 'velocity')],
    set_title: [value('', 'type'), quoted('text')],
    start_game: [quoted('world_name'), value('', 'player_gamemode'), entity, position],
    sub_client_login: player,
    subchunk: [point('around', 'origin'), items('answer', 'entries')],
    subchunk_request: [point('around', 'origin'), items('sub-chunk', 'requests')],
    text: [value('', 'type'), value('from', 'source_name'), quoted('message')],
    transfer: [value('to', 'server_address'), value('port', 'port')],
    update_attributes: [entity, items('attribute', 'attributes')],
    update_block: [position, value('block', 'block_runtime_id')],
  }),
)

/** Null for the packets whose first simple fields say enough. */
export function summaryOf(name: string, fields: readonly Field[]): Describe | null {
  const facts = SUMMARIES.get(name)
  return facts === undefined ? null : describeBy(facts, fields)
}
