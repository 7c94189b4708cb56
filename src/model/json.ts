// The types that the library's users see. They need nothing else, not even Node's own types.
import type { Layer } from './layer.ts'
import type { Problem } from './problem.ts'

export type Direction = 'c2s' | 's2c'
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
