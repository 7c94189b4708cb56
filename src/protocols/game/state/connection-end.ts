import type { Ending } from '../../../model/clear-packet.ts'
import type { ConnectionView } from '../../../model/connection.ts'
import type { RecordBuilder, Recorder } from '../../../records/recorder.ts'
import { recordType, type RecordType } from '../../../model/record.ts'
import { NO_BYTES } from '../../../support/bytes.ts'
import type { GameState } from './tracker.ts'

/** It carries the problems of what was never sent. Like a gap it is no packet, so it stands with the batches. */
export const CONNECTION_END: RecordType = recordType('batch', 'connection_end', [])

/** Tells the trackers of the end, and emits a record only if one of them reports a problem. */
export function endConnection(
  recorder: Recorder,
  state: GameState,
  { stamp, logEnd, number, endpoints, closed }: Ending,
): void {
  const { sides }: ConnectionView = state.connection
  const closer = closed && sides[closed.sideIndex].direction
  let record = null as RecordBuilder | null
  state.end({
    stamp,
    logEnd,
    closed: closed && closer ? { by: closer, stamp: closed.stamp } : null,
    report(kind, blamed, message) {
      const index = sides[0].direction === blamed ? 0 : 1
      const [source, destination] = [endpoints[index], endpoints[1 - index]]
      record ??= recorder.begin(
        CONNECTION_END,
        { stamp, source, destination, carrier: 'udp', parent: null },
        sides[index],
        NO_BYTES,
      )
      record.number = number
      record.report(kind, message)
    },
  })
  record?.emit()
}
