// What JSON values leave out of NBT: the type of each tag, and the name of the root.
import { eachPath, type Field, type Fields } from './field.ts'
import type { NbtTags } from './json.ts'

/** Each tag's `type`, by its number on the wire. */
export const NBT_TYPES: readonly string[] = [
  ...['end', 'byte', 'short', 'int', 'long', 'float', 'double', 'byte array', 'string', 'list', 'compound'],
  ...['int array', 'long array'],
].map((name) => `nbt ${name}`)

const TAG_BY_TYPE = new Map(NBT_TYPES.map((type, tag) => [type, tag]))
const DIGITS = '0123456789abc'
const END = 0
const COMPOUND = NBT_TYPES.indexOf('nbt compound')

/** The number of an NBT tag's type, or undefined for any other field. */
export function tagOf({ type }: Field): number | undefined {
  return TAG_BY_TYPE.get(type)
}

/** As `tagOf`, but undefined too for the types that a JSON value shows by itself: no data, and a compound. */
export function significantTag(declared: Field): number | undefined {
  const tag = tagOf(declared)
  return tag === END || tag === COMPOUND ? undefined : tag
}

export function holdsNbt(declared: Field, seen: Set<Field> = new Set()): boolean {
  if (seen.has(declared)) return false
  seen.add(declared)
  return tagOf(declared) !== undefined || declared.children.some((child) => holdsNbt(child, seen))
}

/** Calls `visit` for a tag and its descendants. A compound's tags are sorted by name, since JSON tools may reorder keys. */
export function eachTag(fields: Fields, row: number, visit: (row: number) => void): void {
  visit(row)
  if (fields.field(row).kind !== 'group') {
    for (let item = row + 1; item < fields.next(row); item = fields.next(item)) eachTag(fields, item, visit)
    return
  }
  const members = fields.children(row).sort((a, b) => (fields.name(a) < fields.name(b) ? -1 : 1))
  for (const member of members) eachTag(fields, member, visit)
}

/** The `nbt` key of a record's JSON, by the path of each root. A root that JSON shows in full has no entry. */
export function nbtTagsOf(fields: Fields): Record<string, NbtTags> | null {
  const found: [string, NbtTags][] = []
  const isRoot = (row: number): boolean => tagOf(fields.field(row)) !== undefined
  eachPath(fields, isRoot, (row, path) => {
    const root = fields.detail(row)
    if (root === '' && fields.next(row) === row + 1 && significantTag(fields.field(row)) === undefined) return
    // Appending to a string would take 32 bytes for each of up to two million tags.
    const digits = Buffer.allocUnsafe(fields.next(row) - row)
    let [tags, empty] = [0, '']
    eachTag(fields, row, (tag) => {
      const declared = fields.field(tag)
      digits[tags++] = DIGITS.charCodeAt(tagOf(declared) ?? END)
      // The field of an empty list has the type of its items as its only child.
      if (declared.children.length > 0) empty += DIGITS[tagOf(declared.children[0]) ?? END]
    })
    const types = digits.toString('latin1', 0, tags)
    found.push([path(), { types, ...(root !== '' && { root }), ...(/[^0]/.test(empty) && { empty }) }])
  })
  return found.length === 0 ? null : Object.fromEntries(found)
}
