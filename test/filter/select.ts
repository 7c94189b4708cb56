import { filterFrom } from '../../src/api/filter.ts'
import { jsonRecord } from '../../src/records/json-record.ts'
import type { LayerRecord } from '../../src/model/record.ts'
import { CaptureReading, type ReadingOptions } from '../../src/input/files/capture-reading.ts'
import { openInput } from '../../src/input/files/input.ts'

/** Calls the listener with every record but those of the udp layer. */
export async function eachRecord(path: string, listener: (record: LayerRecord) => void, options: ReadingOptions = {}) {
  const reading = new CaptureReading(openInput(path), options, (record) => {
    if (record.type.layer !== 'udp') listener(record)
  })
  const steps = reading.steps()
  while (!(await steps.next()).done);
}

/** Made once for each capture, as that costs more than filtering it. */
const plainRecords = new Map<string, any[]>()

/** All records as NDJSON would give them back, and those that the filter picked while the capture was read. */
export async function select(path: string, text: string, options: ReadingOptions = {}) {
  const filter = filterFrom(text, options)!
  const key = JSON.stringify([path, options])
  const all = plainRecords.get(key) ?? []
  const picked: any[] = []
  let index = 0
  const listener = (record: LayerRecord) => {
    const matches = filter.matches(record)
    all[index] ??= JSON.parse(JSON.stringify(jsonRecord(record)))
    if (matches) picked.push(all[index])
    index++
  }
  plainRecords.set(key, all)
  await eachRecord(path, listener, options)
  return { filter, all, picked }
}
