import type { Grep } from '../../analysis/grep.ts'
import { rowsWhere } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { FieldTree, type PaneLine } from './field-tree.ts'
import { Scroller, clamp } from './scroller.ts'

export const BYTES_PER_ROW = 16

/** The two lower panes: the selected record's tree, and its bytes. */
export class Details {
  readonly tree: FieldTree
  readonly bytes: Buffer
  readonly treePane = new Scroller()
  readonly bytesPane = new Scroller()
  /** The selected line of the tree, or null while the user has chosen none. */
  cursor: number | null = null

  constructor(
    readonly index: number,
    readonly record: LayerRecord,
    columns: number,
  ) {
    this.tree = new FieldTree(record, columns)
    this.bytes = record.shownBytes()
    if (this.unreadFrom < this.bytes.length) this.showByte(this.unreadFrom)
  }

  get line(): PaneLine | undefined {
    return this.cursor === null ? undefined : this.tree.lines[this.cursor]
  }

  /** Where the bytes start that a broken record's fields do not account for. */
  get unreadFrom(): number {
    return this.record.problems().length > 0 ? this.record.bytesRead() : this.bytes.length
  }

  select(line: number): void {
    this.cursor = clamp(line, 0, this.tree.lines.length - 1)
    if (this.line !== undefined) this.showByte(this.line.start)
  }

  scrollBytes(rows: number): void {
    const { top, height } = this.bytesPane
    this.bytesPane.top = clamp(top + rows, 0, Math.ceil(this.bytes.length / BYTES_PER_ROW) - height)
  }

  setOpen(isOpen: boolean): void {
    if (this.line?.isOpen !== undefined) this.tree.setOpen(this.line, isOpen)
  }

  /** Closes the selected line, or selects its parent. Returns false if the line is closed and has no parent. */
  goOut(): boolean {
    const parent = this.line === undefined ? -1 : this.tree.parentOf(this.cursor ?? 0)
    if (this.line?.isOpen) this.setOpen(false)
    else if (parent !== -1) this.select(parent)
    else return false
    return true
  }

  selectMatch(grep: Grep): void {
    for (const fields of [this.record.fields(), this.record.content()]) {
      const row = grep.firstRow(fields)
      if (fields !== null && row !== null) return this.select(this.tree.uncover(fields, row))
    }
  }

  /** The id under the cursor, or else the record's first entity id. */
  entityId(): string | undefined {
    const fields = this.record.fields()
    const rows = rowsWhere(fields, ({ idOf }) => idOf === 'runtime' || idOf === 'unique')
    const row = rows.find((row) => this.line?.fields === fields && this.line.row === row) ?? rows.at(0)
    return row === undefined ? undefined : String(fields?.value(row))
  }

  /** Scrolls the bytes pane to an offset. Drawing scrolls it back if the end of the pane would be empty. */
  private showByte(offset: number): void {
    const row = Math.floor(offset / BYTES_PER_ROW)
    const { top, height } = this.bytesPane
    if (row < top || row >= top + height - 1) this.bytesPane.top = row
  }
}
