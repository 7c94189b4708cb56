// A copy made by -w has no datagrams, so it cannot show a silence or a close. It does store the problem that reported a
// bad ending in the original capture, and the reader puts that problem on the `connection_end` record.
import { peerOf, type SideView } from '../../model/connection.ts'
import type { LayerRecord } from '../../model/record.ts'
import { who } from '../../output/text/words.ts'
import { ENDING_PROBLEMS } from '../../rules/ending.ts'
import type { Moment } from './moment.ts'

export interface StoredEnding {
  readonly kind: 'silent' | 'closed'
  readonly sentence: string
  readonly by: SideView
  readonly moment: Moment
}

/** Returns null if the record shows no ending, or only that the client stopped playing. */
export function storedEndingIn(record: LayerRecord, side: SideView): StoredEnding | null {
  const seconds = record.fields()?.numberOf('stopped_at') ?? NaN
  const problem = record.problems().at(-1)
  if (problem === undefined || Number.isNaN(seconds)) return null
  const { serverSilent, clientVanished } = ENDING_PROBLEMS
  const isSilent = problem.code === serverSilent.code || problem.code === clientVanished.code
  if (!isSilent && !problem.message.includes('closed the connection')) return null
  // The record has the direction of the end that is blamed. Only a silent server is blamed for its own ending.
  const by = problem.code === serverSilent.code ? side : peerOf(side)
  return {
    kind: isSilent ? 'silent' : 'closed',
    sentence: `${who(by)} ${isSilent ? 'fell silent' : 'closed the connection'} in the original capture`,
    by,
    moment: { frame: record.origin.stamp.number, seconds },
  }
}
