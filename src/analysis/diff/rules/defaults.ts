// What differs between two runs of one script. Patterns are tested against `packet.path` of every declared field.

export const VOLATILE_PACKETS: readonly string[] = ['server_stats', 'serverbound_diagnostics', 'sync_world_clocks']

/** They are sent on a timer, so how often and where they come depends on how long a run took. */
export const CLOCK_PACKETS: readonly string[] = ['set_time', 'network_stack_latency', 'tick_sync']

/** The claims of a Login that are random, and that a server may send back, as in a skin's `play_fab_id`. */
export const ECHOED_CLAIMS: readonly string[] = ['SelfSignedId', 'DeviceId', 'PlayFabId']

/** Each with what the summary calls it. */
export const VOLATILE_FIELDS: readonly (readonly [string, RegExp])[] = [
  ['ticks', /\.(tick|blocking_tick)$|^start_game\.current_tick$|^move_entity_delta\.ticks$/],
  ['clock times', /^(set_time\.time|tick_sync\.(request|response)_time)$/],
  ['session ids', /^start_game\.(enchantment_seed|multiplayer_correlation_id|server_identifier)$/],
  // The server numbers its recipes in the order in which it lists them.
  ['recipe numbers', /^crafting_data\.\w+(\.recipe)?\.network_id$/],
]

/** The ids by which the output of a command names the command. */
export const ORIGIN_FIELDS = /^command_(request|output)\.origin\.(uuid|request_id)$/

/** They repeat the tick or timestamp of a request. */
export const ECHO_FIELDS = /^(correct_player_move_prediction\.tick|network_stack_latency\.timestamp)$/

/** Their answers repeat their ids. */
export const REQUESTS: readonly string[] = ['command_request', 'item_stack_request', 'modal_form_request']

/** Each end waits for the other between these, so their order does not depend on timing. */
export const JOIN_PACKETS: readonly string[] = [
  ...['request_network_settings', 'network_settings', 'login', 'server_to_client_handshake'],
  ...['client_to_server_handshake', 'play_status', 'resource_packs_info', 'resource_pack_stack'],
  ...['resource_pack_client_response', 'start_game', 'item_registry', 'set_local_player_as_initialized'],
]

const under = (parent: string, names: readonly string[]): string[] => names.map((name) => `${parent}.${name}`)
const TOKEN = ['header', ...under('claims', ['iat', 'nbf', 'exp', 'jti', 'cpk', 'identityPublicKey', 'randomNonce'])]
const CLIENT_CLAIMS = ['ClientRandomId', 'SelfSignedId', 'DeviceId', 'PlayFabId', 'Nonce', 'ServerAddress']
/** `identity` says how the player signed in, which differs between the game and a replay of it. `player` is still compared. */
const LOGIN = ['tokens', 'public_key', 'identity', ...under('client', TOKEN), ...under('client.claims', CLIENT_CLAIMS)]

export const SIGN_IN = "the sign-in's keys, times, address and random ids"
/** Claims have no declarations to test a pattern against, so these are whole paths. */
export const VOLATILE_SIGN_IN: readonly string[] = [
  ...under('login', LOGIN),
  ...under('sub_client_login', LOGIN),
  ...under('server_to_client_handshake', ['token', 'public_key', 'claims.salt', 'claims.signedToken', ...TOKEN]),
]
