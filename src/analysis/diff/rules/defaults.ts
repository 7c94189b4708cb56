// What differs between two runs of one script. Patterns are tested against `packet.path` of every declared field.
import type { IdKind } from './ids.ts'

export const VOLATILE_PACKETS: readonly string[] = ['server_stats', 'serverbound_diagnostics', 'sync_world_clocks']

/** Each with what the summary calls it. */
export const VOLATILE_FIELDS: readonly (readonly [string, RegExp])[] = [
  ['ticks', /\.(tick|blocking_tick)$|^start_game\.current_tick$|^move_entity_delta\.ticks$/],
  ['clock times', /^(set_time\.time|network_stack_latency\.timestamp|tick_sync\.(request|response)_time)$/],
  ['session ids', /^start_game\.(enchantment_seed|multiplayer_correlation_id|server_identifier)$/],
  ['command origin ids', /^command_(request|output)\.origin\.(uuid|request_id)$/],
]

const under = (parent: string, names: readonly string[]): string[] => names.map((name) => `${parent}.${name}`)
const TOKEN = [
  ...under('header', ['x5u', 'x5t', 'kid']),
  ...under('claims', ['iat', 'nbf', 'exp', 'jti', 'cpk', 'identityPublicKey', 'randomNonce']),
]
const CLIENT_CLAIMS = ['ClientRandomId', 'SelfSignedId', 'DeviceId', 'PlayFabId', 'Nonce', 'ServerAddress']
const LOGIN = [
  'tokens',
  'public_key',
  ...['identity.chain', 'identity.token', 'client'].flatMap((token) => under(token, TOKEN)),
  ...under('client.claims', CLIENT_CLAIMS),
]

export const SIGN_IN = "the sign-in's keys, times, address and random ids"
/** Claims have no declarations to test a pattern against, so these are whole paths. */
export const VOLATILE_SIGN_IN: readonly string[] = [
  ...under('login', LOGIN),
  ...under('sub_client_login', LOGIN),
  ...under('server_to_client_handshake', ['token', 'public_key', 'claims.salt', 'claims.signedToken', ...TOKEN]),
]

/** The first match counts. `runtime_id` and `entity_id` mean other things elsewhere, so their packets are named. */
export const ID_FIELDS: readonly (readonly [IdKind, RegExp])[] = [
  ['unique', /^(container_open|entity_pick_request)\.runtime_entity_id$/],
  ['unique', /^(client_movement_prediction_sync\.entity_runtime_id|player_update_entity_overrides\.runtime_id)$/],
  ['unique', /^event\.runtime_id$/],
  ['runtime', /\.((target_)?runtime_entity_ids?|(minecart_)?entity_runtime_id|ridden_runtime_id)$/],
  ['runtime', /^(add_player|add_entity|move_player|movement_effect)\.runtime_id$/],
  ['runtime', /^(take_item_entity\.target|interact\.target_entity_id|emote\.entity_id|emote_list\.player_id)$/],
  ['runtime', /\.shapes\.attached_to_entity_id$/],
  ['unique', /\.(\w*(entity|player|actor|villager)_unique_id|unique_entity_id|entity_id_self)$/],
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

/** Their `metadata` is a list of `{key, value}` that stands for a map. */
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

/** These say which entity an id stands for, so they help to match ids even when they are not compared. */
export const INTRODUCTIONS: ReadonlySet<string> = new Set([
  'start_game',
  'add_player',
  'add_entity',
  'add_item_entity',
  'add_painting',
])
