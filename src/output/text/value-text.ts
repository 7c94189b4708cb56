import { count, cut, quote } from '../../support/text.ts'
import type { Fields } from '../../model/fields.ts'

/** A value that is no group or list, for people: cut after about `longest` characters, and not yet escaped. */
export function valueText(fields: Fields, row: number, longest: number): string {
  const { kind } = fields.field(row)
  if (kind === 'text') return quote(String(fields.value(row)), longest)
  if (kind === 'flags') return `[${(fields.value(row) as string[]).join(', ')}]`
  if (kind !== 'bytes') return String(fields.value(row))
  const bytes = fields.bytes(row)
  if (bytes === null) return cut(String(fields.value(row)), longest)
  const { length } = bytes
  const shown = Math.min(length, Math.floor(longest / 2))
  const hex = bytes.toString('hex', 0, shown)
  return shown === length && length > 0 ? hex : `${hex}${hex && '… '}(${count(length, 'byte')})`
}

/** The name that stands beside an id, or null. */
export function nameBeside(fields: Fields, row: number): string | null {
  if (fields.field(row).idOf === null || row + 1 === fields.rows) return null
  const { derived, kind } = fields.field(row + 1)
  return derived && kind === 'text' ? String(fields.value(row + 1)) : null
}
