import type { Cursor } from '../../../model/cursor.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import { recordType, type RecordType } from '../../../model/record.ts'
import { Compiler } from '../codec/compiler.ts'
import type { PacketOutput } from '../codec/packet-output.ts'
import { objectWriter } from '../codec/structures.ts'
import type { PacketShape, ShapeSource } from '../schema/shape.ts'
import { summaryOf } from '../summary/summaries.ts'
import { idParts } from '../names/id-parts.ts'
import { CONTENT_FIELDS } from '../content/content-fields.ts'

/** One form of a packet's body. Versions that agree on the form share the object. */
export interface Layout {
  readonly type: RecordType
  /** `record` takes the problems that do not stop the reading. It is null in a trial. */
  readonly read: (cursor: Cursor, record: RecordBuilder | null) => void
  readonly write: (out: PacketOutput, fields: Readonly<Record<string, unknown>>) => void
  /** A second layout to try if this one does not fit. Set where the sources disagree on the packet's form. */
  readonly alternative: Layout | null
}

export function compileLayout(shapes: ShapeSource, packet: PacketShape, widensEarly: boolean = false): Layout {
  const [name, body] = packet
  const compiler = new Compiler(shapes, widensEarly, idParts(name))
  const members = compiler.body(body)
  const { read, fields } = members
  const credentialRisk = compiler.holdsCredential
    ? 'mask_all_if_malformed'
    : compiler.holdsTextOrBytes
      ? 'scan_text'
      : 'none'
  return {
    type: {
      ...recordType('game', name, fields, summaryOf(name, fields), credentialRisk),
      content: CONTENT_FIELDS.get(name) ?? null,
    },
    read: (cursor, record) => read(cursor, record?.context ?? null),
    write: objectWriter(members),
    alternative: compiler.holdsIndexWidth && !widensEarly ? compileLayout(shapes, packet, true) : null,
  }
}

export const UNKNOWN_PACKET: RecordType = recordType('game', 'unknown', [])
