/** The game packets whose count and order depend on timing. Filters and diff call them `noise`. */
export const NOISE: ReadonlySet<string> = new Set([
  'player_auth_input',
  'move_player',
  'move_entity',
  'move_entity_delta',
  'set_entity_motion',
  'level_chunk',
  'subchunk',
  'subchunk_request',
  'client_cache_blob_status',
  'client_cache_miss_response',
  'level_sound_event',
  'network_chunk_publisher_update',
  'network_stack_latency',
  'tick_sync',
  'set_time',
])
