/** A shape's index in its pool. Equal shapes share an index, however many versions use them. */
export type ShapeId = number

export const NUMBER_TYPES = [
  ...['u8', 'i8', 'u16', 'i16', 'u32', 'i32', 'f32', 'lu16', 'li16', 'lu32', 'li32', 'lu64', 'li64', 'lf32', 'lf64'],
  ...['varint', 'signed_varint', 'varint64', 'varint128', 'varint256', 'zigzag32', 'zigzag64', 'bool', 'byterot'],
] as const

export type NumberType = (typeof NUMBER_TYPES)[number]

/** How many items or bytes follow: a number on the wire just before them, a constant, or an earlier field. */
export type Count = { readonly prefix: NumberType } | { readonly fixed: number } | { readonly field: string }

/** A name of null marks an anonymous member, whose fields go into the parent. */
export type Member = readonly [name: string | null, shape: ShapeId]

interface Variants {
  void: object
  number: { type: NumberType }
  /** With `namedBefore`, the labels hold only if the next two bytes are that lu16. */
  enum: { type: NumberType; labels: Record<string, string>; namedBefore?: number | undefined }
  /** An array names the bits from the lowest; an object gives each name its mask. */
  flags: { type: NumberType; flags: string[] | Record<string, number> }
  /** Most significant bit first. */
  bits: { parts: { name: string; size: number; signed: boolean }[] }
  text: { count: Count; latin1: boolean }
  /** A count of null takes all the bytes that are left. */
  bytes: { count: Count | null }
  uuid: object
  /** `tags` is the body of a network compound, without its header. */
  nbt: { form: 'network' | 'little' | 'tags' }
  /** Takes no bytes. It says whether an index into `values_len` values is a byte, a short or an int. */
  index_width: object
  /** Only a container that contains itself has a name. */
  container: { members: Member[]; name?: string }
  /** A recursive reference to the enclosing container of this name. */
  again: { name: string }
  list: { count: Count; item: ShapeId; mayEndEarly?: true }
  option: { value: ShapeId }
  /** Present only if bytes are left; with a `size`, only if exactly that many are. */
  trailing: { value: ShapeId; size?: number }
  /** A length, then the value in exactly that many bytes. Length 0 means absent. */
  sized: { prefix: NumberType; value: ShapeId }
  switch: { on: string; cases: Record<string, ShapeId>; otherwise: ShapeId }
  /** A type of a user's schema that bedshark has no reader for. */
  foreign: { name: string }
}

export type ShapeOf<Kind extends keyof Variants> = Readonly<{ kind: Kind } & Variants[Kind]>

/** A ProtoDef type with its names resolved. */
export type Shape = { [Kind in keyof Variants]: ShapeOf<Kind> }[keyof Variants]

export type PacketShape = readonly [name: string, body: ShapeId]

export type ShapeSource = (id: ShapeId) => Shape

/** What schemas.json holds. */
export interface Schemas {
  readonly shapes: readonly Shape[]
  readonly packets: readonly PacketShape[]
  /** Oldest first. */
  readonly releases: readonly {
    readonly protocol: number
    readonly version: string
    /** For each packet id, its index in `packets`, or null. */
    readonly packets: readonly (number | null)[]
  }[]
}
