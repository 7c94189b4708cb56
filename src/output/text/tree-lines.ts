// A record's fields and content as the lines of a tree, which -V prints and `view` draws.
import { ROOT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { count, cut, quote } from '../../support/text.ts'

/** A value is cut after about this many characters, unless it is asked for in full. */
export const LONGEST_VALUE = 256

export interface TreeLine {
  readonly fields: Fields
  readonly row: number
  readonly parent: number
  readonly depth: number
  /** The field's name, or its index in a list. */
  readonly label: string | number
  readonly hasChildren: boolean
}

/** Calls `visit` for each line in order, and goes on to a line's children if that returns true. */
export function treeLines(record: LayerRecord, withCounts: boolean, visit: (line: TreeLine) => boolean): void {
  const children = (fields: Fields, parent: number, depth: number): void => {
    const isList = fields.field(parent).kind === 'list'
    for (let row = parent + 1, index = 0; row < fields.next(parent); row = fields.next(row), index++) {
      const [label, hasChildren] = [isList ? index : fields.name(row), fields.next(row) > row + 1]
      if (visit({ fields, row, parent, depth, label, hasChildren })) children(fields, row, depth + 1)
      row = lastRowOf(fields, row)
    }
  }
  const [fields, content] = [record.fields(), record.content(withCounts)]
  if (fields !== null) children(fields, ROOT, 0)
  if (content === null) return
  const root = { fields: content, row: ROOT, parent: ROOT, depth: 0, label: 'content', hasChildren: content.rows > 1 }
  if (visit(root)) children(content, ROOT, 1)
}

export function labelText({ label }: TreeLine, longest: number): string {
  return typeof label === 'number' ? `[${label}]` : cut(label, longest)
}

/** What follows the label of any field but a group: `3 items`, `chat (1)`, `340 (minecraft:diamond_sword)`. */
export function fieldText(fields: Fields, row: number, longest: number): string {
  const { kind, labels } = fields.field(row)
  if (kind === 'list') return count(fields.childCount(row), 'item')
  const name = nameBeside(fields, row)
  if (name !== null) {
    const states = lastRowOf(fields, row) === row + 2 ? Object.entries(fields.object(row + 2)) : []
    return `${fields.value(row)} (${name}${states.length > 0 ? `[${states.map((state) => state.join('='))}]` : ''})`
  }
  const number = kind === 'enum' && labels.has(fields.number(row)) ? ` (${fields.number(row)})` : ''
  return valueText(fields, row, longest) + number
}

/** The line of an id also covers the rows of its name and its block states. */
export function lastRowOf(fields: Fields, row: number): number {
  if (!hasName(fields, row)) return row
  return row + 2 < fields.rows && fields.field(row + 2).type === 'block states' ? row + 2 : row + 1
}

/** An entry of a chunk's palette as one line. Null for any other row. */
export function paletteEntryText(fields: Fields, group: number): string | null {
  if (fields.field(group).type !== 'palette entry' || fields.next(group) === group + 1) return null
  if (fields.field(group + 1).idOf === null) return null
  const cells = fields.numberOf('count', group)
  return fieldText(fields, group + 1, Infinity) + (Number.isNaN(cells) ? '' : `, count ${cells}`)
}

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

/** The name of an id, or null. */
export function nameBeside(fields: Fields, row: number): string | null {
  return hasName(fields, row) ? String(fields.value(row + 1)) : null
}

function hasName(fields: Fields, row: number): boolean {
  if (fields.field(row).idOf === null || row + 1 === fields.rows) return false
  return fields.field(row + 1).derived && fields.field(row + 1).kind === 'text'
}
