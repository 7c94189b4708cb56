import type { Field } from './field.ts'
import type { Layer } from './layer.ts'
import type { Phrase } from './phrase.ts'
import type { Problem } from './problem.ts'
import type { Channel } from './record-shape.ts'
import type { Provenance } from './route.ts'
import type { Tape } from './tape.ts'

/** A record's summary as it is being written. */
export interface SummaryLine {
  /** Starts another fact, after a comma unless it is the first. */
  fact(): SummaryLine
  phrase(phrase: Phrase): SummaryLine
  /** It is escaped. */
  text(text: string): SummaryLine
  integer(value: number): SummaryLine
  /** A value that is no group or list, cut if it is long. */
  value(tape: Tape, row: number): SummaryLine
}

/**
 * Returns the summary, and must cope with absent fields. The types that a capture has by the hundred thousand
 * write to `line` instead and return nothing, because building their strings took a fifth of a run.
 */
export type Describe = (tape: Tape, line: SummaryLine) => string | undefined

/** A kind of record, declared once by its layer. */
export interface RecordType {
  readonly layer: Layer
  readonly name: string
  /** Every field that such a record may hold. */
  readonly fields: readonly Field[]
  /** Gives the few facts that the text list shows. Without it, the list shows the first simple fields. */
  readonly describe: Describe | null
}

export function recordType(
  layer: Layer,
  name: string,
  fields: readonly Field[],
  describe: Describe | null = null,
): RecordType {
  return { layer, name, fields, describe }
}

export interface GameHeader {
  readonly id: number
  readonly sender: number
  readonly target: number
}

/**
 * A record during its callback, and **only** then: the same object, its tape and its bytes are reused for the next.
 * `plainRecord` makes a copy to keep.
 */
export interface LiveRecord extends Provenance {
  readonly type: RecordType
  readonly channel: Channel | null
  /** Only on game packets. */
  readonly header: GameHeader | null
  /** The size as sent. A batch's `bytes` are longer, and those of a cut datagram shorter. */
  readonly length: number
  /** After decryption and decompression, and never masked. */
  readonly bytes: Buffer
  /** Null where the layout is not known. The first call decodes a game packet's body. */
  fields(): Tape | null
  /** The first call decodes a game packet's body. */
  problems(): readonly Problem[]
  /** How many of `bytes` the fields account for. The rest is unread. */
  bytesRead(): number
}

export type RecordListener = (record: LiveRecord) => void
