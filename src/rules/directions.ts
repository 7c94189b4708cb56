import type { ProblemKind } from '../model/problem.ts'
import { SENDERS, type SessionRule } from './rule.ts'

const WRONG_WAY: ProblemKind = {
  code: 'session.wrong_direction',
  severity: 'warning',
  meaning: 'One end sends a packet that only the other sends',
  cause: 'A proxy writes to the wrong connection, or a bot echoes what it gets',
  evidence:
    "Cloudburst's BedrockCodec refuses it. Only packets on which gophertunnel and minecraft-data agree are judged",
}

const CLIENT_ONLY: ReadonlySet<string> = new Set(
  `login client_to_server_handshake request_network_settings resource_pack_client_response resource_pack_chunk_request
  sub_client_login set_local_player_as_initialized client_cache_blob_status subchunk_request player_auth_input
  command_request item_stack_request modal_form_response server_settings_request block_pick_request entity_pick_request
  book_edit`.split(/\s+/),
)
const SERVER_ONLY: readonly string[] = `network_settings server_to_client_handshake play_status resource_packs_info
  resource_pack_stack resource_pack_data_info resource_pack_chunk_data start_game item_registry creative_content
  crafting_data biome_definition_list available_entity_identifiers available_commands command_output set_time
  add_player add_entity add_item_entity add_painting remove_entity take_item_entity move_entity_delta mob_effect
  update_attributes set_health set_spawn_position update_block update_subchunk_blocks block_event level_event level_chunk
  subchunk chunk_radius_update network_chunk_publisher_update client_cache_miss_response change_dimension player_list
  transfer play_sound stop_sound set_title modal_form_request server_settings_response set_score
  set_display_objective remove_objective item_stack_response container_set_data update_trade update_abilities
  correct_player_move_prediction`.split(/\s+/)

export const DIRECTIONS_RULE: SessionRule = {
  problems: [WRONG_WAY],
  packets: [...CLIENT_ONLY, ...SERVER_ONLY],
  create: () => ({
    see(record) {
      const { side, type } = record
      const due = CLIENT_ONLY.has(type.name) ? 'c2s' : 's2c'
      if (!side?.direction || side.direction === due) return
      record.report(WRONG_WAY, `only ${SENDERS[due]} sends ${type.name}; some receivers drop the connection over it`)
    },
  }),
}
