// The types that the library's users see. They need nothing else, not even Node's own types.
import type { Problem } from './problem.ts'

export type Direction = 'c2s' | 's2c'
/** `webrtc` is an ICE or DTLS session that neither signalling nor a data channel has shown to be NetherNet. A packet log may leave it `unknown`. */
export type Transport = 'raknet' | 'nethernet' | 'webrtc' | 'unknown'
export type Channel = 'reliable' | 'unreliable'

export type Scalar = string | number | boolean | null
export type Value = Scalar | Value[] | { [name: string]: Value }

/** `types` has a hex digit for each tag: its type's number on the wire. */
export interface NbtTags {
  types: string
  root?: string
  /** A hex digit for each empty list: the type that it states for its items. Left out if all are 0. */
  empty?: string
}

/** A record as JSON and the library give it. docs/records.md describes each key. */
export interface JsonRecord {
  frame: number
  time: number | null
  source: string | null
  destination: string | null
  connection: number | null
  direction: Direction | null
  number: number
  parent: number | null
  channel?: Channel
  layer: Layer
  name: string
  id?: number
  sender?: number
  target?: number
  protocol?: number
  length: number
  fields: { [name: string]: Value } | null
  content?: { [name: string]: Value }
  problems: Problem[]
  format: number
  nbt?: { [path: string]: NbtTags }
  digests?: { [path: string]: string }
  sha256?: string
  hex?: string
  incomplete?: string
}

/** Whether parsed JSON is an object, and so neither null nor an array. */
export function isObject(value: unknown): value is { [name: string]: Value } {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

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
