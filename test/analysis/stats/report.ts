import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import type { LayerRecord } from '../../../src/model/record.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { PROBLEM_KINDS } from '../../../src/protocols/registry.ts'
import { Statistics } from '../../../src/analysis/stats/statistics.ts'
import { pcapFile, udpFrame, type TestFrame } from '../../helpers/frames.ts'

interface Built {
  readonly frames: TestFrame[]
  readonly keyLog?: string
}

/** The statistics of built frames, in process. */
export function reportOf({ frames, keyLog = '' }: Built, matches: (record: LayerRecord) => boolean = () => true) {
  const statistics = new Statistics(matches, PROBLEM_KINDS)
  const dissector = new Dissector((record) => statistics.record(record))
  dissector.keys.addText(keyLog)
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets: () => {} })
  reader.push(pcapFile(frames))
  reader.end()
  dissector.end()
  return statistics.report(frames.length)
}

export const connectionOf = (...args: Parameters<typeof reportOf>) => reportOf(...args).connections[0]

/** The same frames, and one of other traffic so many seconds after the last. */
export function goingOn({ frames, keyLog = '' }: Built, seconds: number): Built {
  const timed = frames.map((frame, index) =>
    Buffer.isBuffer(frame) ? { bytes: frame, time: 1_700_000_000 + index / 1000 } : frame,
  )
  const other = udpFrame('198.51.100.1:53', '198.51.100.2:53', Buffer.from('other'))
  return { keyLog, frames: [...timed, { bytes: other, time: timed.at(-1)!.time! + seconds }] }
}

/** What stats must say of packets, worked out from what the endpoints logged. */
export function packetsIn(truth: any[]) {
  const totals: Record<string, { count: number; bytes: number }> = {}
  for (const { direction, name, length } of truth) {
    const total = (totals[`${direction} ${name}`] ??= { count: 0, bytes: 0 })
    total.count++
    total.bytes += length
  }
  return totals
}

export const packetsOf = (report: { packets: readonly any[] }) =>
  Object.fromEntries(
    report.packets.map(({ direction, name, count, bytes }) => [`${direction} ${name}`, { count, bytes }]),
  )
