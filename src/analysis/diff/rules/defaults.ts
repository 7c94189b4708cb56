// What differs between two runs of one script. Patterns are tested against `packet.path` of every declared field.

export const VOLATILE_PACKETS: readonly string[] = ['server_stats', 'serverbound_diagnostics', 'sync_world_clocks']

/** They are sent on a timer, so how often and where they come depends on how long a run took. */
export const CLOCK_PACKETS: readonly string[] = ['set_time', 'network_stack_latency', 'tick_sync']

/** The claims of a Login that are random, and that a server may send back, as in a skin's `play_fab_id`. */
export const ECHOED_CLAIMS: readonly string[] = ['SelfSignedId', 'DeviceId', 'PlayFabId']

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
