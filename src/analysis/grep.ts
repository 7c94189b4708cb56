import { ROOT, type Fields } from '../model/field.ts'
import type { LayerRecord } from '../model/record.ts'
import { createInfoText } from '../output/text/summary.ts'

/** Looks for a text, in any letter case. It reads only masked views, so a match says nothing about a credential. */
export class Grep {
  private readonly pattern: RegExp
  private readonly infoOf = createInfoText()

  constructor(text: string) {
    this.pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/ +/g, ' +'), 'iu')
  }

  /** In the record's Info column, problems, fields and content, and in the bytes of a game packet that no field covers. */
  matches(record: LayerRecord): boolean {
    const { pattern } = this
    if (pattern.test(record.type.name)) return true
    if (record.problems().some(({ code, message }) => pattern.test(code) || pattern.test(message))) return true
    if (this.firstRow(record.fields()) !== null || this.firstRow(record.content()) !== null) return true
    if (pattern.test(this.infoOf(record))) return true
    const hasUnread = record.type.layer === 'game' && record.bytesRead() < record.bytes.length
    return hasUnread && pattern.test(record.shownBytes().toString('utf8', record.bytesRead()))
  }

  /** The first row whose name or value holds the text. */
  firstRow(fields: Fields | null, parent: number = ROOT): number | null {
    if (fields === null) return null
    const hasNames = fields.field(parent).kind === 'group'
    for (let row = parent + 1; row < fields.next(parent); row = fields.next(row)) {
      if ((hasNames && this.pattern.test(fields.name(row))) || this.isInValue(fields, row)) return row
      const inner = this.firstRow(fields, row)
      if (inner !== null) return inner
    }
    return null
  }

  private isInValue(fields: Fields, row: number): boolean {
    const { kind } = fields.field(row)
    if (kind === 'masked' || kind === 'list' || kind === 'group') return false
    // Bytes are searched as text, since a word such as "dead" is all over their hex.
    return this.pattern.test(String((kind === 'bytes' ? fields.bytes(row) : null) ?? fields.value(row)))
  }
}
