// The kinds of field that minecraft-data has often had wrong, in ways that no packet's length shows.
import { poolSchemas, type ProtoDefRelease } from '../protocols/game/schema/protodef.ts'
import type { NumberType, Shape, ShapeId } from '../protocols/game/schema/shape.ts'

export interface SuspectField {
  readonly path: string
  readonly doubt: string
}

type Leaf = Extract<Shape, { kind: 'number' | 'enum' | 'flags' }>

const UNSIGNED = 'an unsigned varint: the game may have zigzag'
const BIG_ENDIAN = 'big-endian: the game is mostly little-endian'
const DOUBTS: Partial<Record<NumberType, string>> = {
  varint: UNSIGNED,
  varint64: UNSIGNED,
  u16: BIG_ENDIAN,
  i16: BIG_ENDIAN,
  u32: BIG_ENDIAN,
  i32: BIG_ENDIAN,
  f32: BIG_ENDIAN,
}
const MAY_BE_NEGATIVE = /(^|[._])(y|block|block_runtime_id|height|offset)$/

/** The fields of a suspect kind that `types` add to those `before`, or change. */
export function suspects(before: ProtoDefRelease['types'], types: ProtoDefRelease['types']): SuspectField[] {
  const old = before.mcpe_packet === undefined ? new Map<string, Leaf[]>() : leavesOf(before)
  return [...leavesOf(types)].flatMap(([path, forms]) => {
    const doubts = forms.flatMap((leaf) => doubtsAbout(path, leaf, old.get(path) ?? []))
    return [...new Set(doubts)].map((doubt) => ({ path, doubt }))
  })
}

function doubtsAbout(path: string, leaf: Leaf, olds: readonly Leaf[]): string[] {
  const sameType = olds.filter(({ type }) => type === leaf.type)
  if (sameType.length === 0) {
    const isUnsigned = /^l?u\d/.test(leaf.type) && MAY_BE_NEGATIVE.test(path)
    return [DOUBTS[leaf.type] ?? (isUnsigned ? 'unsigned: it may be negative' : [])].flat()
  }
  const names = new Map(namesOf(leaf))
  const keepsNames = (old: Leaf): boolean => namesOf(old).every(([key, name]) => names.get(key) === name)
  return sameType.some(keepsNames) ? [] : ['names have moved: the game may have moved them earlier, or not at all']
}

function namesOf(leaf: Leaf): [string, string | number][] {
  return leaf.kind === 'number' ? [] : Object.entries(leaf.kind === 'enum' ? leaf.labels : leaf.flags)
}

/** By path, as in a filter. A path has several forms if the cases of a switch share it. */
function leavesOf(types: ProtoDefRelease['types']): Map<string, Leaf[]> {
  const { shapes, packets } = poolSchemas([{ protocol: 0, version: '', types }])
  const leaves = new Map<string, Leaf[]>()
  const visit = (id: ShapeId, path: string): void => {
    const shape = shapes[id]
    if (shape.kind === 'container')
      for (const [name, inner] of shape.members) visit(inner, name ? `${path}.${name}` : path)
    else if (shape.kind === 'switch')
      for (const inner of [...Object.values(shape.cases), shape.otherwise]) visit(inner, path)
    else if ('item' in shape) visit(shape.item, path)
    else if ('value' in shape) visit(shape.value, path)
    else if ('type' in shape) leaves.set(path, [...(leaves.get(path) ?? []), shape])
  }
  for (const [name, body] of packets) visit(body, name)
  return leaves
}
