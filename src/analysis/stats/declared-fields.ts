import type { Field } from '../../model/field.ts'
import { ABSENT, ROOT, type Fields } from '../../model/fields.ts'
import type { LayerRecord } from '../../model/record.ts'

/** A group of a record's fields, read by name. A name that its type does not declare throws, so a typo cannot pass for a missing value. */
export class DeclaredFields {
  private constructor(
    private readonly fields: Fields | null,
    private readonly row: number,
    /** Null for a game packet, whose fields depend on the version and on the user's schema. */
    private readonly declared: readonly Field[] | null,
  ) {}

  static of(record: LayerRecord): DeclaredFields {
    return new DeclaredFields(record.fields(), ROOT, record.type.layer === 'game' ? null : record.type.fields)
  }

  has(name: string): boolean {
    return this.find(name) !== ABSENT
  }

  /** NaN if it is absent. */
  number(name: string): number {
    const row = this.find(name)
    return row === ABSENT || this.fields === null ? NaN : this.fields.number(row)
  }

  /** Empty if it is absent. */
  text(name: string): string {
    const row = this.find(name)
    return row === ABSENT ? '' : String(this.fields?.value(row))
  }

  group(name: string): DeclaredFields {
    return new DeclaredFields(this.fields, this.find(name), this.declaration(name)?.children ?? null)
  }

  /** The groups in a list. */
  items(name: string): DeclaredFields[] {
    const { fields } = this
    return (
      fields?.children(this.find(name)).map((row) => new DeclaredFields(fields, row, fields.field(row).children)) ?? []
    )
  }

  private find(name: string): number {
    const row = this.fields?.child(name, this.row) ?? ABSENT
    if (row === ABSENT) this.declaration(name)
    return row
  }

  private declaration(name: string): Field | null {
    const found = this.declared && this.declared.find((field) => field.name === name)
    if (found === undefined) throw new Error(`stats reads the field "${name}", which the record does not declare`)
    return found
  }
}
