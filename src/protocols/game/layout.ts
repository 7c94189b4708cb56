import type { Cursor } from '../../model/cursor.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import { Compiler } from './codec/compiler.ts'
import type { PacketShape, ShapeSource } from './schema/shape.ts'
import { summaryOf } from './summaries.ts'

/** Reports on a field of the open group, and lets the reading go on. */
export type Complain = (name: string, offset: number, predicate: string) => void

/** One form of a packet's body. Versions that agree on the form share the object. */
export interface Layout {
  readonly type: RecordType
  readonly read: (cursor: Cursor, complain: Complain) => void
  /**
   * `opened`: all its runs of text and bytes are secret. `mixed`: some are, so a misread can move a credential to
   * another. `impossible`: it has no runs.
   */
  readonly credentials: 'impossible' | 'none' | 'mixed' | 'opened'
  /** Where the sources disagree on the form: what to try if this one does not fit. */
  readonly alternative: Layout | null
}

export function compileLayout(shapes: ShapeSource, packet: PacketShape, widensEarly: boolean = false): Layout {
  const [name, body] = packet
  const compiler = new Compiler(shapes, widensEarly)
  const { read, fields } = compiler.body(body)
  return {
    type: recordType('game', name, fields, summaryOf(name, fields)),
    read,
    credentials: compiler.holdsCredential ? 'mixed' : compiler.holdsRun ? 'none' : 'impossible',
    alternative: compiler.holdsIndexWidth && !widensEarly ? compileLayout(shapes, packet, true) : null,
  }
}

export const UNKNOWN_PACKET: RecordType = recordType('game', 'unknown', [])
