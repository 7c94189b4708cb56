// The texts of a game packet that are searched for passwords.
import { ABSENT, rowsWhere } from '../model/field.ts'
import { mergedSpans } from './masked-fields.ts'
import type { HiddenSpan, HiddenText, LayerRecord, Span } from '../model/record.ts'

/** A text field. If the row is ABSENT, it is the packet's unread bytes, with a character for each byte. */
export interface PacketText {
  readonly row: number
  readonly text: string
}

/** To mask one of these where it equals a password would give the password away. */
const NOT_TYPED: ReadonlySet<string> = new Set(['source_name', 'username', 'xuid', 'platform_chat_id', 'uuid'])

export function textsOf(packet: LayerRecord): PacketText[] {
  const fields = packet.unmasked()
  const rows = rowsWhere(fields, ({ kind, name, derived }) => kind === 'text' && !derived && !NOT_TYPED.has(name))
  const texts = rows.map((row) => ({ row, text: String(fields?.value(row)) }))
  texts.push({ row: ABSENT, text: packet.bytes.toString('latin1', packet.bytesRead()) })
  return texts.filter(({ text }) => text !== '')
}

export function partOf({ row, text }: PacketText, { start, end }: Span): string {
  return row === ABSENT ? Buffer.from(text.slice(start, end), 'latin1').toString() : text.slice(start, end)
}

/** The texts in which `find` finds anything, with the spans that it finds. */
export function hiddenIn(
  texts: readonly PacketText[],
  find: (text: PacketText, index: number) => HiddenSpan[],
): HiddenText[] {
  return texts
    .map((text, at) => ({ row: text.row, spans: mergedSpans(find(text, at)) }))
    .filter(({ spans }) => spans.length > 0)
}
