import type { Ending } from '../../../model/clear-packet.ts'
import type { ConnectionView } from '../../../model/connection.ts'
import { field } from '../../../model/field.ts'
import { COMMON_PROBLEMS, faultsAs } from '../../../model/problem.ts'
import type { Recorder } from '../../../records/recorder.ts'
import { recordType, type RecordType } from '../../../model/record.ts'
import { NO_BYTES } from '../../../support/bytes.ts'
import type { ConnectionEnd, GameState } from './tracker.ts'

/** When one end left or fell silent, in seconds since the capture's first frame. */
const STOPPED_AT = field('stopped_at', 'double')
/** The same moment, in seconds before this record. JSON that is read back may lack the capture's first frame. */
const STOPPED_AGO = field('stopped_ago', 'double')

/**
 * The record for problems that show when a connection ends, such as a packet never sent. Like a gap, it is in the batch
 * layer.
 */
export const CONNECTION_END: RecordType = recordType('batch', 'connection_end', [STOPPED_AT, STOPPED_AGO], () => '')

/** Tells the trackers of the end, and emits a record only if one of them reports a problem. */
export function endConnection(
  recorder: Recorder,
  state: GameState,
  { stamp, logEnd, number, endpoints, closed, silences = [], proxyReport, stored }: Ending,
): void {
  const { sides }: ConnectionView = state.connection
  const closer = closed && sides[closed.sideIndex].direction
  const reports: Parameters<ConnectionEnd['report']>[] = []
  const isProxysDoing =
    proxyReport?.event === 'ended' && proxyReport.ended_by !== 'client' && proxyReport.cause !== 'closed'
  state.end({
    stamp,
    logEnd,
    closed: closed && closer ? { by: closer, stamp: closed.stamp } : null,
    silences: Object.fromEntries(sides.map(({ direction, index }) => [direction, silences[index]])),
    isExplained: stored !== undefined || isProxysDoing,
    report: (...report) => void reports.push(report),
  })
  if (stored) reports.push([stored.kind, stored.blamed, stored.message, stored.stoppedAt])
  if (reports.length === 0) return

  // The problem of a bad ending comes last, and gives the record its direction.
  const ending = reports.find(([, , , stoppedAt]) => stoppedAt !== undefined)
  const [, blamed, , stoppedAt] = ending ?? reports[0]
  const index = sides[0].direction === blamed ? 0 : 1
  const origin = {
    stamp,
    source: endpoints[index],
    destination: endpoints[1 - index],
    carrier: 'udp',
    parent: null,
  } as const
  const record = recorder.begin(CONNECTION_END, origin, sides[index], NO_BYTES)
  record.number = number
  for (const [kind, , message] of reports.sort((a, b) => Number(a === ending) - Number(b === ending)))
    record.report(kind, message)
  if (stoppedAt !== undefined) {
    record.read(faultsAs(COMMON_PROBLEMS.recordLimit), (cursor) => {
      cursor.derived(STOPPED_AT, stoppedAt)
      cursor.derived(STOPPED_AGO, Number((stamp.elapsed - stoppedAt).toFixed(6)))
    })
  }
  record.emit()
}
