/** A packet that marks how far a join has got. */
export interface JoinStep {
  readonly name: string
  /** What a sentence calls it. */
  readonly words: string
  /** What the other end must send next, if it must: `answer`, or the name of a packet for people. */
  readonly awaits?: string
}

/** In the order in which a join takes them. */
export const JOIN_STEPS: readonly JoinStep[] = [
  { name: 'request_network_settings', words: 'Request Network Settings', awaits: 'answer' },
  { name: 'network_settings', words: 'Network Settings', awaits: 'Login' },
  { name: 'login', words: 'Login', awaits: 'answer' },
  { name: 'server_to_client_handshake', words: 'the encryption handshake', awaits: 'answer' },
  { name: 'client_to_server_handshake', words: 'the end of the encryption handshake' },
  { name: 'resource_packs_info', words: 'the resource packs' },
  { name: 'start_game', words: 'Start Game' },
  { name: 'set_local_player_as_initialized', words: "the player's spawn" },
]
