import { isObject } from '../../../model/json.ts'
import { shortestFloat32 } from '../../../support/float32.ts'
import { count } from '../../../support/text.ts'
import { restoreStrayBytes } from '../../../support/utf8.ts'
import type { ShapeOf } from '../schema/shape.ts'
import { ARRAY_ITEMS, LITTLE_ENDIAN, NETWORK, TAG, type NbtEncoding } from './nbt.ts'
import { refuse, type PacketOutput } from './packet-output.ts'

/** A value with its tag type. Only a compound's children have names. */
interface Tag {
  readonly type: number
  readonly value: unknown
  readonly children: ReadonlyMap<string | number, Tag>
}

const NO_CHILDREN: Tag['children'] = new Map()

/** The tag types come from the record's `nbt` key. Without an entry there, they are inferred from the values. */
export function writeNbt(out: PacketOutput, { form }: ShapeOf<'nbt'>, value: unknown): void {
  const { types, root = '', empty = '' } = out.details.nbt?.[out.path] ?? {}
  if ([types, root, empty].some((text) => text !== undefined && typeof text !== 'string')) {
    refuse('has an entry in "nbt" whose values are not strings')
  }
  let [tags, emptyLists] = [0, 0]

  // The digits of `types` go depth first, and through a compound by its sorted names.
  function typed(item: unknown, inferredType: number): Tag {
    const type = types === undefined ? inferredType : parseInt(types[tags++], 16)
    if (typeof item !== 'object' || item === null) return { type, value: item, children: NO_CHILDREN }
    const children = new Map<string | number, Tag>()
    const itemType = Array.isArray(item) ? inferType(item) : null
    for (const step of Array.isArray(item) ? item.keys() : Object.keys(item).sort()) {
      const child = (item as Record<string, unknown>)[step]
      out.enter(step)
      children.set(step, typed(child, itemType ?? inferType([child])))
      out.leave()
    }
    // An empty list still states a type for its items.
    if (type === TAG.list && children.size === 0) emptyTypes.set(children, parseInt(empty[emptyLists++] ?? '0', 16))
    return { type, value: item, children }
  }

  function writePayload({ type, value: item, children }: Tag): void {
    const numberType = encoding.numbers[type]
    if (numberType !== undefined) return void out.number(numberType, typeof item === 'boolean' ? Number(item) : item)
    if (type === TAG.end) return item === null ? undefined : refuse('must be null, as its type in "nbt" says')
    if (type === TAG.string) return writeText(out.textBytes(item))
    if (type === TAG.compound) {
      if (!isObject(item)) refuse('must be an object, as its type in "nbt" says')
      for (const name of Object.keys(item)) {
        const child = children.get(name) as Tag
        out.enter(name)
        if (child.type === TAG.end) refuse('is null, which a compound cannot hold')
        out.number('u8', child.type)
        const repeated = /^(.*)#\d+$/s.exec(name)?.[1]
        writeText(restoreStrayBytes(repeated !== undefined && children.has(repeated) ? repeated : name))
        writePayload(child)
        out.leave()
      }
      return void out.number('u8', TAG.end)
    }
    if (!Array.isArray(item)) refuse('must be an array, as its type in "nbt" says')
    const itemType = ARRAY_ITEMS[type] ?? children.get(0)?.type ?? emptyTypes.get(children)
    if (type === TAG.list) out.number('u8', itemType)
    out.number(encoding.count, item.length)
    for (const [index, child] of children) {
      out.enter(index)
      writePayload({ ...child, type: itemType })
      out.leave()
    }
  }

  function writeText(bytes: Buffer): void {
    out.number(encoding.textLength, bytes.length)
    out.append(bytes)
  }

  const encoding: NbtEncoding = form === 'little' ? LITTLE_ENDIAN : NETWORK
  const emptyTypes = new Map<Tag['children'], number>()
  const tag = typed(value, inferType([value]))
  if (types !== undefined && tags !== types.length) {
    refuse(`has ${count(tags, 'NBT tag')}, but "nbt" has types for ${types.length}: correct or delete that entry`)
  }
  if (form === 'tags' && tag.type !== TAG.compound) refuse('must be an object')
  if (form !== 'tags') out.number('u8', tag.type)
  if (form !== 'tags' && tag.type !== TAG.end) writeText(restoreStrayBytes(root))
  writePayload(tag)
}

/** Chooses one tag type that fits all the values, which are a list's items or a single value. */
function inferType(values: readonly unknown[]): number {
  const numbers = values.filter((value) => typeof value === 'number')
  if (numbers.length > 0) {
    if (values.every((value) => Object.is(value, Number(value) | 0))) return TAG.int
    return numbers.every((number) => shortestFloat32(Math.fround(number)) === number) ? TAG.float : TAG.double
  }
  const [first = null] = values
  if (typeof first === 'object') return first === null ? TAG.end : Array.isArray(first) ? TAG.list : TAG.compound
  return typeof first === 'boolean' ? TAG.byte : typeof first === 'bigint' ? TAG.long : TAG.string
}
