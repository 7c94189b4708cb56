import { blockText } from '../model/block-text.ts'
import { ABSENT, ROOT, type Fields } from '../model/field.ts'
import type { Value } from '../model/json.ts'
import type { LayerRecord } from '../model/record.ts'
import type { RecordPart } from '../model/registry.ts'
import { numberOf, type Occurrence } from './occurrence.ts'
import type { PathStep } from './syntax.ts'
import { ValueType } from './value-type.ts'

/** The values at a path from the record's `root`. A name steps into every item of a list, and an index into one item. */
export function fieldsAt(
  record: LayerRecord & { readonly root?: number },
  steps: readonly PathStep[],
  type: ValueType,
  part: RecordPart = 'fields',
): Occurrence[] {
  const search: Search = { steps, type, found: [] }
  const fields = record[part]()
  if (fields !== null) searchFields(search, fields, record.root ?? ROOT, 0)
  return search.found
}

interface Search {
  readonly steps: readonly PathStep[]
  readonly type: ValueType
  readonly found: Occurrence[]
}

function searchFields(search: Search, fields: Fields, row: number, depth: number): void {
  if (row === ABSENT) return
  const { type, found } = search
  const { kind } = fields.field(row)
  const step = search.steps.at(depth)
  if (kind === 'list') {
    const items = fields.children(row)
    if (typeof step === 'number') searchFields(search, fields, items.at(step) ?? ABSENT, depth + 1)
    else if (step === undefined && items.length === 0) found.push({ value: fields.value(row), type })
    else for (const item of items) searchFields(search, fields, item, depth)
  } else if (step === undefined) {
    found.push(occurrenceAt(fields, row, type))
  } else if (typeof step === 'string') {
    searchFields(search, fields, fields.child(step, row), depth + 1)
  } else if (kind === 'flags' && depth + 1 === search.steps.length) {
    const value = (fields.value(row) as Value[]).at(step)
    if (value !== undefined) found.push({ value, type })
  }
}

export function occurrenceAt(fields: Fields, row: number, type: ValueType): Occurrence {
  const value = fields.value(row)
  const hasStates = fields.field(row).derived && row + 1 < fields.rows && fields.field(row + 1).name.endsWith('states')
  if (!hasStates) return { value, type, stored: storedAt(fields, row) }
  return { value, type, withStates: () => blockText(String(value), Object.entries(fields.object(row + 1))) }
}

/** The number behind an enum or flags. Flags too wide for a double are put together from their names. */
function storedAt(fields: Fields, row: number): Occurrence['stored'] {
  const declared = fields.field(row)
  if (declared.kind !== 'enum' && declared.kind !== 'flags') return undefined
  if (!Number.isNaN(fields.number(row))) return fields.number(row)
  return declared.kind === 'enum' ? undefined : numberOf({ value: fields.value(row), type: new ValueType([declared]) })
}
