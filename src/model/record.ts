import type { SideView } from './connection.ts'
import { holdsCredential, type Field, type Fields } from './field.ts'
import type { Channel, Layer } from './json.ts'
import type { PacketNotes } from './log-entry.ts'
import type { Origin } from './origin.ts'
import type { Problem } from './problem.ts'
import type { Cursor } from './cursor.ts'

/** The Info column of a record, as it is being written. */
export interface SummaryLine {
  /** Starts another fact, after a comma unless it is the first. */
  fact(): SummaryLine
  /** Control characters in it are escaped. */
  text(text: string): SummaryLine
  integer(value: number): SummaryLine
  /** A value that is no group or list, cut if it is long. */
  value(fields: Fields, row: number): SummaryLine
}

/**
 * Gives a record's Info column, also when a fault has left fields absent. The commonest types write to `line` and
 * return nothing, because building their strings took a fifth of a run.
 */
export type Describe = (fields: Fields, line: SummaryLine) => string | undefined

/**
 * Where a record may hold a credential:
 * - `declared_fields`: only in the fields that are declared secret.
 * - `scan_text`: in any text or bytes, by accident, as when a Login has a wrong packet id.
 * - `mask_all_if_malformed`: both. A misread can then move a secret into any other field.
 */
export type CredentialRisk = 'none' | 'declared_fields' | 'scan_text' | 'mask_all_if_malformed'

/** A range of bytes, or of a text's characters. */
export interface Span {
  readonly start: number
  readonly end: number
}

export interface HiddenSpan extends Span {
  /** The secret is a token that differs in every run, so diff does not compare it. */
  readonly isRandom?: boolean
}

/** The secret spans of a field of text or bytes, in order. If the row is ABSENT, the spans are in the packet's unread bytes. */
export interface HiddenText {
  readonly row: number
  readonly spans: readonly HiddenSpan[]
}

/** A kind of record, declared once by its layer. */
export interface RecordType {
  readonly layer: Layer
  readonly name: string
  /** Every field that such a record may hold. */
  readonly fields: readonly Field[]
  /** If null, the Info column shows the first simple fields. */
  readonly describe: Describe | null
  readonly credentialRisk: CredentialRisk
  /** The fields that the record's `content` may hold. Null if this type has no content. */
  readonly content: readonly Field[] | null
  /** The bytes that are blanked besides those of masked fields, because they may hold another layer's credentials. */
  readonly hiddenSpans: (record: LayerRecord) => readonly Span[]
}

export function recordType(
  layer: Layer,
  name: string,
  fields: readonly Field[],
  describe: Describe | null = null,
  credentialRisk: CredentialRisk = fields.some(holdsCredential) ? 'declared_fields' : 'none',
): RecordType {
  return {
    layer,
    name,
    fields,
    describe,
    credentialRisk,
    content: null,
    hiddenSpans: credentialRisk === 'none' ? () => [] : unreadSpans,
  }
}

export function unreadSpans(record: LayerRecord): Span[] {
  return [{ start: record.bytesRead(), end: record.bytes.length }]
}

/** For a type whose bytes after its last field belong to the next layer, or are not understood. */
export function withHiddenPayload(type: RecordType): RecordType {
  const hiddenSpans = (record: LayerRecord): Span[] => {
    const fields = record.fields()
    let start = 1
    for (let row = 1; fields !== null && row < fields.rows; row++) {
      if (fields.end(row) > fields.start(row)) start = Math.max(start, fields.end(row))
    }
    return [{ start, end: record.bytes.length }]
  }
  return { ...type, hiddenSpans }
}

/** What a layer knows about a record beyond its fields. */
export interface RecordContext {
  /** Valid once the fields have been decoded. */
  readonly hasContent: boolean
  writeContent(cursor: Cursor, record: LayerRecord, fields: Fields, withCounts: boolean): void
  /** Adds to the Info column. */
  describeContent(record: LayerRecord, line: SummaryLine): void
}

export interface GameHeader {
  readonly id: number
  readonly sender: number
  readonly target: number
}

/**
 * One unit of one layer: a datagram, a RakNet frame set, a batch, a game packet. Its bytes and fields are borrowed,
 * and valid only during the listener's call. `keep` gives a record that stays valid.
 */
export interface LayerRecord {
  /** Counts the records of all layers from 1, whatever is filtered or printed. */
  readonly number: number
  /** The number of the record that carried this one, or that completed it. */
  readonly parent: number | null
  /** The numbers of the frames that its bytes came in, ascending. */
  readonly frames: readonly number[]
  readonly type: RecordType
  readonly origin: Origin
  /** The sender, if the record belongs to a connection. */
  readonly side: SideView | null
  readonly channel: Channel | null
  /** Only on game packets. */
  readonly header: GameHeader | null
  readonly context: RecordContext | null
  /** The size as sent. A batch's `bytes` are longer, and those of a cut datagram shorter. */
  readonly length: number
  /** After decryption and decompression, and never masked. Never print them. */
  readonly bytes: Buffer
  /** What a packet log stated about the packet. */
  readonly notes?: PacketNotes | undefined
  readonly passwords: readonly HiddenText[]
  /** With credentials masked, unless the user asked to reveal them. Null where the layout is not known. */
  fields(): Fields | null
  /** `bytes` with credentials overwritten by asterisks, unless the user asked to reveal them. Do not change the result. */
  shownBytes(): Buffer
  /** For connection state and for writers. Never print these fields. */
  unmasked(): Fields | null
  /**
   * What the fields' bytes mean, as with the sub-chunks in a payload. Null for most records. `withCounts` adds how many
   * cells have each entry of a palette, which is slow. Passing it invalidates the result of an earlier call.
   */
  content(withCounts?: boolean): Fields | null
  problems(): readonly Problem[]
  /** How many of `bytes` the fields account for. The rest is unread. */
  bytesRead(): number
  /** A copy that owns its bytes. An undecoded game packet can still be decoded from the copy. */
  keep(): LayerRecord
}

export type RecordListener = (record: LayerRecord) => void
