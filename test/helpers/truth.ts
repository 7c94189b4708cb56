import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { parseLines } from './lines.ts'

/** The game packets that the two ends logged while a capture was recorded. */
export function truthOf(capture: string): any[] {
  return parseLines(gunzipSync(readFileSync(capture.replace(/\.pcap(ng)?$/, '.truth.ndjson.gz'))).toString())
}
