import type { Cursor } from '../../model/cursor.ts'
import { Fault, spareBytes } from '../../model/fault.ts'
import type { Recorder } from '../../model/recorder.ts'
import { maskAllRuns, maskLinks, maskStrayTokens } from './credentials.ts'
import type { Complain, Layout } from './layout.ts'
import { GAME_PROBLEMS } from './problems.ts'
import { EARLY_END } from './codec/structures.ts'

/** Fills the record's fields from the body that begins at `start`, and reports what does not fit. */
export type ReadBody = (layout: Layout, start: number) => void

/** Its functions are made once, since making them for each packet was a tenth of all garbage. */
export function bodyReader(recorder: Recorder): ReadBody {
  let current: Layout
  let bodyStart = 0
  let isExact = false

  const complain: Complain = (name, offset, predicate) =>
    recorder.reportAt(GAME_PROBLEMS.token, name, offset, predicate)

  const readFields = (cursor: Cursor): void => {
    cursor.offset = bodyStart
    try {
      current.read(cursor, complain)
    } catch (fault) {
      if (!(fault instanceof Fault) || fault.cause !== EARLY_END) throw fault
      cursor.offset = fault.offset
      return recorder.reportAt(GAME_PROBLEMS.endsEarly, fault.name, fault.offset, fault.message)
    }
    isExact = cursor.left === 0
    if (!isExact) recorder.reportAt(GAME_PROBLEMS.spare, '', cursor.offset, spareBytes(cursor.left))
  }

  return (layout, start) => {
    current = layout
    bodyStart = start
    isExact = false
    recorder.read(GAME_PROBLEMS, readFields)
    const { tape } = recorder.cursor
    if (layout.credentials === 'opened' || layout.credentials === 'impossible') return
    maskStrayTokens(tape)
    if (layout.credentials === 'none') return
    if (isExact) maskLinks(tape)
    else maskAllRuns(tape)
  }
}
