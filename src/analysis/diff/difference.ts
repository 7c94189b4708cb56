import type { Direction, Value, JsonRecord } from '../../model/json.ts'

export type Change = 'changed' | 'removed' | 'added' | 'moved'

/** A side that lacks the field is left out. */
export interface FieldChange {
  readonly path: string
  readonly a?: Value
  readonly b?: Value
  /** The path with names in place of indexes, where items have them: `gamerules[keepinventory].value`. */
  readonly label?: string
  /** What an id stands for on each side. */
  readonly a_name?: string
  readonly b_name?: string
  /** In a chunk's payload: the first blocks and tags of block entities that differ, and how many do. */
  readonly parts?: readonly PartChange[]
  readonly part_count?: number
}

export interface PartChange {
  readonly label: string
  readonly a?: Value
  readonly b?: Value
}

/** As JSON gives it. */
export interface Difference {
  readonly change: Change
  /** Its number in A, or in B if A has no such connection. */
  readonly connection: number | null
  readonly direction: Direction | null
  readonly name: string
  /** On a changed packet: the chunk, block or entity that it is about in A. */
  readonly subject?: string
  readonly a: { readonly frame: number } | null
  readonly b: { readonly frame: number } | null
  readonly fields: readonly FieldChange[]
}

/** One direction of one pair of connections. */
export interface DiffStream {
  /** The connection's number on each side that has it. */
  readonly a: number | null
  readonly b: number | null
  readonly player: string | null
  readonly direction: Direction | null
}

/** A packet that is the same on both sides, with its frames. */
export interface EqualPacket {
  readonly name: string
  readonly a: number
  readonly b: number
}

/** Is told of every compared packet, stream by stream. */
export interface Observer {
  /** How many differences it shows. Those that are only counted may come without their fields. */
  readonly shown: number
  /** Whether it shows what a removed or added packet holds. */
  readonly showsPackets: boolean
  stream(stream: DiffStream): void
  equal(packet: EqualPacket): void
  /** `packet` has the fields of a packet that is on one side only. */
  difference(difference: Difference, packet: JsonRecord['fields']): void
}
