import type { LayerRecord } from '../../model/record.ts'
import { several } from '../../output/text/words.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'

/** Counts the game packets whose bodies were not read, because the schema or the version is unknown, or a limit was reached. */
export class UnreadPackets {
  private count = 0
  private first = ''

  record(record: LayerRecord): void {
    // A body that a log lacks is a problem of its own, unless the JSON says how the body was read.
    if (record.header === null || (record.notes?.lacksBody && record.notes.unread === undefined)) return
    const problems = record.problems()
    const misfit = problems.find(({ code }) => code === GAME_PROBLEMS.otherLayout.code)
    if (misfit === undefined && record.bytesRead() > 0) return
    const cause = misfit ?? problems.find(({ code }) => code !== GAME_PROBLEMS.afterGap.code)
    // A packet id that the version lacks is reported as a problem, so the packet does not count as unchecked.
    if (cause === undefined || cause.code === GAME_PROBLEMS.unknownId.code) return
    if (this.count++ === 0) this.first = `frame ${record.origin.stamp.number}: ${cause.message} (${cause.code})`
  }

  /** Why the check is incomplete, or null if every packet was read. */
  get reason(): string | null {
    return this.count === 0 ? null : `${several(this.count, 'game packet')} went unread, first in ${this.first}`
  }
}
