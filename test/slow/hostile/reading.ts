import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import type { LayerRecord } from '../../../src/model/record.ts'
import { ByteWriter } from '../../../src/output/byte-writer.ts'
import { JsonPrinter } from '../../../src/output/json/json-printer.ts'
import { print } from '../../../src/output/printer.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { meter } from './meter.ts'

export interface File {
  file: Buffer
  keys: string
}

type Listener = (record: LayerRecord) => void

const CHUNK_BYTES = 2 ** 16

export function read({ file, keys }: File, listener: Listener) {
  const dissector = new Dissector(listener)
  dissector.keys.addText(keys)
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} })
  const push = () => {
    for (let at = 0; at < file.length; at += CHUNK_BYTES) reader.push(file.subarray(at, at + CHUNK_BYTES))
    reader.end()
  }
  const { seconds, megabytes } = meter(push, () => dissector.end())
  return { perByte: seconds / file.length, megabytes, codes: dissector.problems.all().map(({ code }) => code) }
}

/** The least and the most that a command asks of a record. */
export const LISTENERS: Record<string, () => Listener> = {
  nothing: () => () => {},
  NDJSON() {
    const printer = new JsonPrinter(new ByteWriter(() => {}), { isArray: false, withHex: false })
    return (record) => print(printer, record)
  },
}
