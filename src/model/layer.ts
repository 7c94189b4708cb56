export const LAYERS = [
  'udp',
  'raknet',
  'control',
  'query',
  'discovery',
  'signal',
  'stun',
  'dtls',
  'sctp',
  'batch',
  'game',
] as const

export type Layer = (typeof LAYERS)[number]

export const DEFAULT_LAYERS: readonly Layer[] = LAYERS.filter((layer) => layer !== 'udp')
