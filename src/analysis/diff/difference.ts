import type { Direction, Value, JsonRecord } from '../../model/json.ts'

export type Which = 'a' | 'b'

/** One for each side of a comparison. */
export type Both<Part> = Readonly<Record<Which, Part>>

/** @internal */
export function both<Part>(make: (which: Which) => Part): Both<Part> {
  return { a: make('a'), b: make('b') }
}

/** @internal */
export function otherSide(which: Which): Which {
  return which === 'a' ? 'b' : 'a'
}

export type Change = 'changed' | 'removed' | 'added' | 'moved'

/** A side that lacks the field is left out. */
export interface FieldChange {
  readonly path: string
  readonly a?: Value
  readonly b?: Value
  /** The path with names in place of indexes, where items have them: `gamerules[keepinventory].value`. */
  readonly label?: string
  /** The values differ in a part that is masked. */
  readonly masked?: true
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

/** One difference, as the JSON report and the library give it. */
export interface Difference {
  readonly change: Change
  /** The connection's number in A, or in B if A has no such connection. */
  readonly connection: number | null
  readonly direction: Direction | null
  readonly name: string
  /** The chunk, block or entity that a changed packet is about in A. For a difference in shape, the type of entity. */
  readonly subject?: string
  /** What the player did that this packet answers or follows, such as `/shop`. */
  readonly request?: string
  /** For the world compared by place: the sub-chunk, or with a null `y` the chunk. */
  readonly place?: { readonly x: number; readonly y: number | null; readonly z: number }
  /** For a difference in shape: how many such packets each side has. `a` and `b` are then the first of them. */
  readonly counts?: { readonly a: number; readonly b: number }
  /** The field that those packets have, followed by its flag or value if they are counted by that. */
  readonly feature?: string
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

/** How many game packets of both inputs were compared exactly, by shape, and not at all. */
export interface Coverage {
  readonly exact: number
  readonly shape: number
  readonly none: number
}

/** The result of a comparison, apart from the differences themselves. */
export interface DiffOutcome {
  /** `incomplete` means that not everything could be compared, whether or not the rest differs. */
  readonly status: 'pass' | 'fail' | 'incomplete'
  /** The names of the two inputs. */
  readonly a: string
  readonly b: string
  /** What changed, by subject, a line each: `1 item renamed: apple → pear`. */
  readonly changes: readonly string[]
  readonly coverage: Coverage
  /** Why not everything was compared. */
  readonly gaps: readonly string[]
  /** What the rules did, a sentence each. */
  readonly notes: readonly string[]
  /** What the user can do about problems in the inputs, such as a missing key. */
  readonly advice: readonly string[]
}

/** @internal Receives every compared packet, stream by stream. */
export interface Observer {
  /** Called when both inputs have been read, before any difference. */
  begin?(isComplete: boolean): void
  /** About how many differences it shows. Those that are only counted may come without their fields. */
  readonly shown: number
  /** Whether it shows what a removed or added packet holds. */
  readonly showsPackets: boolean
  stream?(stream: DiffStream): void
  equal?(packet: EqualPacket): void
  /** `packet` has the fields of a packet that is on one side only. */
  difference(difference: Difference, isShown: boolean, packet?: JsonRecord['fields']): void
}

/** @internal An observer that wants every difference with all its fields. */
export function everyDifference(add: (difference: Difference) => void): Observer {
  return { shown: Infinity, showsPackets: false, difference: (difference) => add(difference) }
}
