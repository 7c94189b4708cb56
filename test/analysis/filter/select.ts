import { filterFrom } from '../../../src/cli/filter-flag.ts'
import { jsonRecord } from '../../../src/model/json-record.ts'
import type { DissectedRecord } from '../../../src/model/record.ts'
import { CaptureReading, type ReadingOptions } from '../../../src/input/files/capture-reading.ts'
import { openInput } from '../../../src/input/files/input.ts'

/** Calls the listener with every record but those of the udp layer. */
export async function eachRecord(
  path: string,
  listener: (record: DissectedRecord) => void,
  options: ReadingOptions = {},
) {
  const reading = new CaptureReading(openInput(path), options, (record) => {
    if (record.type.layer !== 'udp') listener(record)
  })
  const steps = reading.steps()
  while (!(await steps.next()).done);
}

/** All records as NDJSON would give them back, and those that the filter picked while the capture was read. */
export async function select(path: string, text: string, options: ReadingOptions = {}) {
  const filter = filterFrom(text, options)!
  const all: any[] = []
  const picked: any[] = []
  const listener = (record: DissectedRecord) => {
    const matches = filter.matches(record)
    all.push(JSON.parse(JSON.stringify(jsonRecord(record))))
    if (matches) picked.push(all.at(-1))
  }
  await eachRecord(path, listener, options)
  return { filter, all, picked }
}
