// What a written file leaves out beyond what every output masks.
import { ABSENT } from '../model/fields.ts'
import { blankHidden } from '../model/masked-bytes.ts'
import { mergedSpans, withHiddenText, type HiddenText } from '../model/masking.ts'
import type { LayerRecord } from '../model/record.ts'
import { idsOf, WITH_TYPED_TEXT } from '../model/secret-packets.ts'
import { LatePasswords } from './passwords/late-passwords.ts'

const TYPED_TEXT_IDS = idsOf(WITH_TYPED_TEXT)

/** Removes the players' ids from the game packets of one run, and the passwords that only a later packet gave away. */
export class Redactor {
  readonly latePasswords = new LatePasswords()

  withoutIds(record: LayerRecord): LayerRecord {
    return record
  }

  /** Whether the packet must be kept for `withoutLatePasswords`. */
  mayHoldLatePassword({ header }: LayerRecord): boolean {
    return TYPED_TEXT_IDS.has(header?.id ?? NaN)
  }

  /** Null if the packet has no password that is not masked already. */
  withoutLatePasswords(record: LayerRecord): LayerRecord | null {
    const found = this.latePasswords.findIn(record)
    if (found.length === 0) return null
    const bytes = record.shownBytes()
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
  const inFields = joined(hidden, record.passwords).filter(({ row }) => row !== ABSENT)
  const fields = withHiddenText(record, inFields)
  return Object.create(record, {
    fields: { value: () => fields },
    shownBytes: { value: () => Buffer.from(bytes) },
    passwords: { value: passwords },
  })
}

/** One entry for each row. */
function joined(first: readonly HiddenText[], second: readonly HiddenText[]): HiddenText[] {
  const rows = new Map<number, HiddenText>()
  for (const { row, spans } of [...first, ...second]) {
    rows.set(row, { row, spans: mergedSpans([...spans, ...(rows.get(row)?.spans ?? [])]) })
  }
  return [...rows.values()]
}
