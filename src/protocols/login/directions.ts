import type { Direction } from '../../model/json.ts'

/** The packets that only one end ever sends. Only those with the same id in every version are listed. */
const ONE_WAY: Readonly<Record<Direction, Readonly<Record<string, number>>>> = {
  c2s: {
    login: 1,
    client_to_server_handshake: 4,
    resource_pack_client_response: 8,
    request_chunk_radius: 69,
    command_request: 77,
    modal_form_response: 101,
    set_local_player_as_initialized: 113,
    client_cache_blob_status: 135,
    player_auth_input: 144,
    item_stack_request: 147,
    subchunk_request: 175,
    request_network_settings: 193,
  },
  s2c: {
    play_status: 2,
    server_to_client_handshake: 3,
    resource_packs_info: 6,
    resource_pack_stack: 7,
    set_time: 10,
    start_game: 11,
    add_player: 12,
    add_entity: 13,
    remove_entity: 14,
    update_block: 21,
    update_attributes: 29,
    level_chunk: 58,
    chunk_radius_update: 70,
    available_commands: 76,
    move_entity_delta: 111,
    network_chunk_publisher_update: 121,
    network_settings: 143,
    subchunk: 174,
  },
}

const BY_ID: ReadonlyMap<number, Direction> = new Map(
  (['c2s', 's2c'] as const).flatMap((direction) =>
    Object.values(ONE_WAY[direction]).map((id): [number, Direction] => [id, direction]),
  ),
)

export function directionOfId(id: number): Direction | null {
  return BY_ID.get(id) ?? null
}
