import type { ByteWriter } from '../../../output/byte-writer.ts'
import { JsonList } from '../../../output/json/json-list.ts'
import type { DiffReport } from './report.ts'

/** Every difference, whole, as it is found: in one array, or as NDJSON. */
export function jsonReport(out: ByteWriter, isArray: boolean): DiffReport {
  const list = new JsonList(out, isArray)
  return {
    shown: Infinity,
    showsPackets: false,
    stream: () => {},
    equal: () => {},
    difference: (difference) => list.add(difference),
    end: () => list.end(),
  }
}
