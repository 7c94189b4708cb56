/** Each layer's name in the Protocol column, and how far the list indents its records under their datagram. */
export const LAYER_LABELS = {
  udp: ['UDP', 0],
  raknet: ['RakNet', 0],
  control: ['RakNet', 1],
  query: ['Query', 0],
  discovery: ['LAN', 0],
  signal: ['Signal', 1],
  stun: ['STUN', 0],
  dtls: ['DTLS', 0],
  sctp: ['SCTP', 1],
  batch: ['Batch', 1],
  game: ['Bedrock', 2],
} as const

export type Layer = keyof typeof LAYER_LABELS

export const LAYERS: readonly Layer[] = Object.keys(LAYER_LABELS) as Layer[]
export const DEFAULT_LAYERS: readonly Layer[] = LAYERS.filter((layer) => layer !== 'udp')
