import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { jsonRecord } from '../../../src/records/json-record.ts'
import type { JsonRecord } from '../../../src/model/json.ts'
import type { Datagram, TcpSegment } from '../../../src/model/origin.ts'
import { Recorder } from '../../../src/records/recorder.ts'
import { UnreadableLog } from '../../../src/protocols/flows/loss.ts'
import { NetworkDissector } from '../../../src/protocols/net/network-dissector.ts'
import { MemoryBudget } from '../../../src/support/memory-budget.ts'

/** Runs a capture file through the network layer alone. `logged` has the first message of each problem code. */
export function dissectNetwork(file: Buffer, held = new MemoryBudget()) {
  const records: JsonRecord[] = []
  const datagrams: Datagram[] = []
  const segments: TcpSegment[] = []
  const recorder = new Recorder((record) => records.push(jsonRecord(record, true)), true)
  const network = new NetworkDissector(recorder, held, new UnreadableLog(), {
    datagram: (datagram) => datagrams.push({ ...datagram, bytes: Buffer.from(datagram.bytes) }),
    segment: (segment) => segments.push({ ...segment, bytes: Buffer.from(segment.bytes) }),
  })
  const reader = new CaptureReader({
    frame(frame) {
      const bytes = Buffer.from(frame.bytes)
      network.frame({ ...frame, bytes })
      // The bytes were only lent.
      bytes.fill(0xdd)
    },
    secrets() {},
  })
  reader.push(file)
  reader.end()
  network.end()
  const logged = Object.fromEntries(recorder.problems.all().map(({ code, message }) => [code, message]))
  return { records, datagrams, segments, logged }
}
