import { ABSENT, isFloat, type Fields } from '../../model/field.ts'
import type { FieldRule } from './rules/field-rule.ts'
import { BY_ENUM_TYPE, PARAMETER_LISTS } from './rules/tables.ts'

/** The fields by which an item is known in a list that is no table. */
const ITEM_NAMES = ['key', 'name', 'username']
/** A run of letters, digits and joining marks, such as a number, a time, a UUID or base64. */
const WORD = /[\w+/=:.-]+/g

/** No clock makes a float NaN or infinite, so that is part of its shape. */
export const NOT_FINITE = 'not finite'

/** The fields of one packet, with what its indexes, keys and echoes stand for. */
export class Meanings {
  private lists: Map<string, number[]> | undefined

  /** `echo` says which request the packet's tick or timestamp repeats. */
  constructor(
    readonly fields: Fields,
    private readonly echo: string = '',
  ) {}

  /** The text that is compared in place of this number. Undefined if the number itself is compared. */
  of(row: number, rule: FieldRule): string | undefined {
    if (rule.isEcho) return this.echo
    const { fields } = this
    if (rule.pointsInto === null || fields.field(row).kind === 'list') return undefined
    const type = fields.next(row)
    const isParameter = rule.pointsInto === BY_ENUM_TYPE
    const list = isParameter ? type < fields.rows && PARAMETER_LISTS.get(fields.value(type)) : rule.pointsInto
    if (!list) return undefined
    this.lists ??= new Map()
    if (!this.lists.has(list)) this.lists.set(list, fields.children(fields.child(list)))
    const target = this.lists.get(list)?.[fields.number(row)]
    if (target === undefined) return undefined
    return fields.field(target).kind === 'group' ? fields.textOf('name', target) : String(fields.value(target))
  }

  /** The name by which rules and reports know an item of a list: "keepinventory" for a game rule. */
  keyOf(item: number, list: FieldRule): string | undefined {
    const { fields } = this
    const row = this.keyRowOf(item, list)
    if (row === ABSENT || fields.field(row).kind === 'masked') return undefined
    const key = this.of(row, list.child(fields.name(row))) ?? fields.value(row)
    // A slot, or an entry of metadata that has no name, is known by its number.
    if (typeof key === 'number' && list.table !== null) return `#${key}`
    return typeof key === 'string' && key !== '' ? key : undefined
  }

  keyRowOf(item: number, list: FieldRule): number {
    const { fields } = this
    for (const path of list.table?.keys ?? ITEM_NAMES) {
      const row = path.includes('.')
        ? path.split('.').reduce((parent, name) => fields.child(name, parent), item)
        : fields.child(path, item)
      if (row !== ABSENT) return row
    }
    return ABSENT
  }

  /** What is left of a value under a `shape` rule: its fields, flags and enums, and the words of a text that hold no digit. */
  shapeOf(row: number, rule: FieldRule): string {
    const { fields } = this
    const { kind } = fields.field(row)
    const meaning = this.of(row, rule) ?? (kind === 'text' ? String(fields.value(row)) : undefined)
    if (meaning !== undefined) return meaning.replace(WORD, (word) => (/\d/.test(word) ? '#' : word))
    if (kind === 'enum' || kind === 'flags' || kind === 'bool') return String(fields.value(row))
    if (isFloat(fields.field(row)) && !Number.isFinite(fields.number(row))) return NOT_FINITE
    if (kind !== 'group') return kind === 'list' || kind === 'null' ? kind : 'value'
    const shapes = fields.children(row).flatMap((child) => {
      const own = rule.child(fields.name(child))
      return fields.field(child).derived || own.isSkipped ? [] : `${fields.name(child)}: ${this.shapeOf(child, own)}`
    })
    return `{${shapes.sort().join(', ')}}`
  }
}
