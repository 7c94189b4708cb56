// Which fields hold the id of an entity, an item stack, a request, a form or a window.

/** Numbers that one end hands out as it likes. Each kind counts for itself, and holds for one connection. */
export type IdKind = 'runtime' | 'unique' | 'stack' | 'request' | 'form' | 'score' | 'sound' | 'window'

/** -1, also as the unsigned fields show it. */
const NOBODY: ReadonlySet<string> = new Set(['0', '-1', '4294967295', '18446744073709551615'])
const LAST_OPENED_WINDOW = 99

/** What a value stands for, or null if it has a fixed meaning such as "no entity" or "the inventory". */
export function idOf(kind: IdKind, value: string | number): string | null {
  const text = String(value)
  switch (kind) {
    case 'runtime':
    case 'unique':
      return NOBODY.has(text) ? null : kind + text
    case 'stack':
      // A stack that the server has not yet confirmed goes by the negative id of the request that made it.
      return text === '0' ? null : (text.startsWith('-') ? 'request' : kind) + text
    case 'request':
      return text === '0' ? null : kind + text
    case 'score':
      return text === '-1' ? null : kind + text
    case 'window': {
      const number = value === 'first' ? 1 : Number(value)
      return number >= 1 && number <= LAST_OPENED_WINDOW ? kind + String(number) : null
    }
    case 'form':
    case 'sound':
      return kind + text
  }
}

/** Patterns for `packet.path`; the first match counts. `runtime_id` and `entity_id` mean other things elsewhere, so their packets are named. */
export const ID_FIELDS: readonly (readonly [IdKind, RegExp])[] = [
  ['unique', /^(container_open|entity_pick_request)\.runtime_entity_id$/],
  ['unique', /^(client_movement_prediction_sync\.entity_runtime_id|player_update_entity_overrides\.runtime_id)$/],
  ['unique', /^event\.runtime_id$/],
  ['runtime', /\.((target_)?runtime_entity_ids?|(minecart_)?entity_runtime_id|ridden_runtime_id)$/],
  ['runtime', /^(add_player|add_entity|move_player|movement_effect)\.runtime_id$/],
  ['runtime', /^(take_item_entity\.target|interact\.target_entity_id|emote\.entity_id|emote_list\.player_id)$/],
  ['runtime', /\.shapes\.attached_to_entity_id$/],
  ['unique', /\.(\w*(entity|player|actor|villager|killer|victim|boss|pet)_unique_id|unique_entity_id|entity_id_self)$/],
  ['unique', /\.(ridden_entity_id|rider_entity_id|player_entity_id)$/],
  ['unique', /^(add_player|add_entity)\.unique_id$|^(add_player|adventure_settings)\.user_id$/],
  ['unique', /^(start_game|update_equipment|spawn_particle_effect|npc_dialogue)\.entity_id$/],
  ['unique', /^boss_event\.(boss_entity_id|target_entity_id|player_id)$/],
  ['unique', /^(player_auth_input\.predicted_vehicle|camera_instruction\.attach_to_entity)$/],
  ['stack', /^(?!creative_content).*\.(stack_id|stack_id\.id|(new_)?item_stack_id)$/],
  ['request', /\.legacy_request_id$|item_stack_(request|response)\.(\w+\.)?request_id$/],
  ['form', /\.form_id$/],
  ['score', /\.scoreboard_id$/],
  ['sound', /\.(handle|server_sound_handle)$/],
  ['window', /\.(windows?_id|inventory_id)$/],
]

/** The packets whose `metadata` is a list of `{key, value}` that represents a map. */
export const METADATA_PACKETS: readonly string[] = ['add_player', 'add_entity', 'add_item_entity', 'set_entity_data']
/** The keys whose value is an entity's unique id. */
export const METADATA_ID_KEYS: ReadonlySet<unknown> = new Set([
  'owner_eid',
  'target_eid',
  'lead_holder_eid',
  'wither_target_1',
  'wither_target_2',
  'wither_target_3',
  'trading_player_eid',
  'balloon_attached_entity',
  'agent',
  'arrow_shooter_id',
  'firework_shooter_id',
])

/** The packets that say which entity an id stands for. */
export const INTRODUCTIONS: ReadonlySet<string> = new Set([
  'start_game',
  'add_player',
  'add_entity',
  'add_item_entity',
  'add_painting',
])
