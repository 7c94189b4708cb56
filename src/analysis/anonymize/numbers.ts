// Numbers stay, apart from those that identify a player or a world, and those that are pixels.
import type { Fields } from '../../model/field.ts'
import { IDENTIFYING_NUMBERS, NBT_NAMES } from './allowed.ts'
import type { Pseudonyms } from './pseudonyms.ts'

/** An Xbox user id is 0x0009 followed by 48 bits. */
const LOWEST_XUID = 9 * 2 ** 48
const XUID_RANDOM_BYTES = 6
/** Some servers display an account-linking code as a score. */
const LOWEST_CODE_SCORE = 1000

/** Replaces an integer field if it may identify someone. `name` ends in `[]` for an item of an NBT int array. */
export function replaceNumber(bytes: Buffer, fields: Fields, row: number, name: string, pseudonyms: Pseudonyms): void {
  const { kind, type } = fields.field(row)
  const size = Math.abs(fields.number(row))
  const isXuid = size >= LOWEST_XUID && size < LOWEST_XUID + 2 ** 48
  const isNbt = type.startsWith('nbt')
  const isIdentifying = isNbt
    ? (kind === 'long' || name.endsWith('[]')) && (name === 'xuid' || !NBT_NAMES.has(name.replace('[]', '')))
    : kind === 'long'
      ? IDENTIFYING_NUMBERS.has(name)
      : name === 'seed' || (name === 'score' && size >= LOWEST_CODE_SCORE)
  if (size === 0 || !(isXuid || isIdentifying)) return
  const value = BigInt(String(fields.value(row)))
  const end = fields.end(row)
  const number = bytes.subarray(isNbt ? end - nbtNumberLength(bytes, end, value, kind) : fields.start(row), end)
  const noise = pseudonyms.noise(`number ${value}`, number.length)
  if (!isXuid && /^l[iu]64$/.test(type)) return void noise.copy(number)
  // The low seven bits of a byte belong to the value in a varint and in a fixed width alike. The last byte of a
  // longer number stays, so that a varint remains valid and the number keeps its rough size.
  const length = isXuid ? XUID_RANDOM_BYTES : number.length > 2 ? number.length - 1 : number.length
  // A zigzag varint has its sign in its lowest bit.
  noise[0] = (noise[0] & ~1) | (number[0] & 1)
  for (let at = 0; at < length; at++) number[at] = (number[at] & 0x80) | (noise[at] & 0x7f)
}

/** A tag's row starts at its name, and does not say whether the number is little-endian or a zigzag varint. */
function nbtNumberLength(bytes: Buffer, end: number, value: bigint, kind: string): number {
  const width = kind === 'long' ? 8 : 4
  const isFixed =
    end >= width && value === (kind === 'long' ? bytes.readBigInt64LE(end - 8) : BigInt(bytes.readInt32LE(end - 4)))
  return isFixed ? width : Math.ceil((value < 0n ? -2n * value - 1n : 2n * value).toString(2).length / 7)
}

/** Makes a list of pixels white. Varints are also sorted by length, since their lengths alone would draw the picture. */
export function fillPixels(bytes: Buffer, fields: Fields, list: number): void {
  const items = fields.children(list)
  if (items.length === 0) return
  let at = fields.start(items[0])
  bytes.fill(0xff, at, fields.end(items[items.length - 1]))
  if (fields.field(items[0]).type !== 'varint') return
  for (const length of Uint8Array.from(items, (item) => fields.end(item) - fields.start(item)).sort())
    bytes[(at += length) - 1] = length === 5 ? 0x0f : 0x7f
}
