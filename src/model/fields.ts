import type { Field } from './field.ts'
import type { Value } from './json.ts'

/** The root of the tree. */
export const ROOT = 0
/** What a search returns when there is no such row. */
export const ABSENT = -1
/** The value of a credential in a masked view. */
export const MASKED = '[masked]'

/** A record's fields, as a tree. A field is identified by its row: its index in reading order, from ROOT. */
export interface Fields {
  readonly rows: number
  /** The row's declaration. */
  field(row: number): Field
  /** The name of a group's child. In NBT and tokens it comes from the capture. */
  name(row: number): string
  /** The value as JSON has it, including its children. The caller may keep it. */
  value(row: number): Value
  object(group?: number): { [name: string]: Value }
  /** The number behind an integer, float, bool, enum or flags, or a game list's stated count. NaN if a double cannot hold it exactly. */
  number(row: number): number
  /** The bytes of a text or bytes field, without their length prefix. Null if they are masked or not in the record. */
  bytes(row: number): Buffer | null
  /** What the value leaves out: the name of an NBT root, or the digest of a masked credential. Otherwise empty. */
  detail(row: number): string
  /** Where the field starts and ends in the bytes that it was read from. */
  start(row: number): number
  end(row: number): number

  /** The first row after this row's subtree: its next sibling, if it has one. */
  next(row: number): number
  children(parent: number): number[]
  childCount(parent: number): number
  /** The child of a group that has this name, or ABSENT. */
  child(name: string, parent?: number): number
  /** The first row with this declaration, from `start` on and at any depth, or ABSENT. */
  find(field: Field, start?: number): number
  /** The number of a group's child, or NaN if there is no such child. */
  numberOf(name: string, parent?: number): number
  /** The value of a group's child as text, or '' if there is no such child. */
  textOf(name: string, parent?: number): string
}
