// Removes the data that `-w` leaves out of a file, on top of the credentials that every output masks.
import type { Fields } from '../model/field.ts'
import { blankHidden } from './masked-bytes.ts'
import { mergedSpans, withHiddenText } from './masked-fields.ts'
import type { LayerRecord, HiddenText } from '../model/record.ts'
import { idsOf, WITH_TOKENS, WITH_TYPED_TEXT } from './secrets.ts'
import { LatePasswords } from './passwords/late-passwords.ts'
import { PlayerIds } from './player-ids.ts'

const TOKEN_IDS = idsOf(WITH_TOKENS)
const TYPED_TEXT_IDS = idsOf(WITH_TYPED_TEXT)

/** Removes the players' ids from the game packets of one run, and the passwords that only a later packet gave away. */
export class Redactor {
  private readonly ids = new PlayerIds()
  readonly latePasswords = new LatePasswords()

  withoutIds(record: LayerRecord): LayerRecord {
    const ids = this.ids.findIn(record)
    const holdsTokens = TOKEN_IDS.has(record.header?.id ?? NaN)
    if (ids.length === 0 && !holdsTokens) return record
    const bytes = Buffer.from(record.shownBytes())
    // The rows of a token's claims cover the whole token, and so do not say where a claim is.
    if (holdsTokens) this.ids.blankClaims(bytes)
    else blankHidden(bytes, record, ids)
    return redacted(record, ids, bytes, record.passwords)
  }

  /** Whether the packet must be kept for `withoutLatePasswords`. */
  mayHoldLatePassword({ header }: LayerRecord): boolean {
    return TYPED_TEXT_IDS.has(header?.id ?? NaN)
  }

  /** Null if the packet has no password that is not masked already. */
  withoutLatePasswords(record: LayerRecord): LayerRecord | null {
    const found = this.latePasswords.findIn(record)
    if (found.length === 0) return null
    const bytes = Buffer.from(record.shownBytes())
    blankHidden(bytes, record, found)
    return bytes.equals(record.shownBytes()) ? null : redacted(record, found, bytes, joined(found, record.passwords))
  }
}

function redacted(
  record: LayerRecord,
  hidden: readonly HiddenText[],
  bytes: Buffer,
  passwords: readonly HiddenText[],
): LayerRecord {
  const { number, parent, frames, type, origin, side, channel, header, context, length, notes } = record
  const maskFields = (): Fields | null => withHiddenText(record, joined(hidden, record.passwords))
  let fields: Fields | null | undefined
  // Every member is listed, because a spread here makes -w of a busy chat much slower.
  return {
    number,
    parent,
    frames,
    type,
    origin,
    side,
    channel,
    header,
    context,
    length,
    notes,
    passwords,
    bytes: record.bytes,
    fields: () => (fields ??= maskFields()),
    shownBytes: () => Buffer.from(bytes),
    unmasked: () => record.unmasked(),
    content: () => null,
    problems: () => record.problems(),
    bytesRead: () => record.bytesRead(),
    keep: () => redacted(record.keep(), hidden, bytes, passwords),
  }
}

/** Merges two lists of hidden texts, so that each row has one entry. */
function joined(first: readonly HiddenText[], second: readonly HiddenText[]): HiddenText[] {
  const rows = new Map<number, HiddenText>()
  for (const { row, spans } of [...first, ...second]) {
    rows.set(row, { row, spans: mergedSpans([...spans, ...(rows.get(row)?.spans ?? [])]) })
  }
  return [...rows.values()]
}
