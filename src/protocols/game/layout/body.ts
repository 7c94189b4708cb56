import { Fault, spareBytes } from '../../../model/problem.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import { EARLY_END } from '../codec/structures.ts'
import type { Layout } from './layout.ts'
import { GAME_PROBLEMS } from '../problems.ts'
import { PacketContext } from './packet-context.ts'

/** Fills the record's fields from the body that begins at `start`, and reports what does not fit. */
export function readBody(record: RecordBuilder, layout: Layout, start: number): void {
  let isWhole = false
  record.read(GAME_PROBLEMS, (cursor) => {
    cursor.offset = start
    try {
      layout.read(cursor, record)
    } catch (fault) {
      if (!(fault instanceof Fault) || fault.cause !== EARLY_END) throw fault
      cursor.offset = fault.offset
      return record.reportAt(GAME_PROBLEMS.endsEarly, fault.name, fault.offset, fault.message)
    }
    isWhole = cursor.left === 0
    if (!isWhole) record.reportAt(GAME_PROBLEMS.spare, '', cursor.offset, spareBytes(cursor.left))
  })
  if (isWhole && record.context instanceof PacketContext) record.context.open(record)
}
