import { DEFAULT_LAYERS, type Layer } from './model/layer.ts'
import { jsonRecord } from './model/json-record.ts'
import type { JsonRecord } from './model/json.ts'
import { CaptureReading } from './input/files/capture-reading.ts'
import { openInput, streamInput } from './input/files/input.ts'
import { KeyFile } from './input/files/key-files.ts'
import { readJsonFile } from './input/files/whole-file.ts'

export type { JsonRecord as DissectedRecord } from './model/json.ts'
export type { Problem, Severity } from './model/problem.ts'
export type { Layer } from './model/layer.ts'
export { diff, type DiffOptions, type DiffResult } from './api/diff.ts'
export type { Difference, FieldChange } from './analysis/diff/difference.ts'
export { Trouble } from './support/trouble.ts'

export interface DissectOptions {
  /** Paths of key logs or PEM private keys. With none, the `.keys` file beside the capture is used. */
  readonly keys?: readonly string[]
  /** Only these layers. The default is all but `udp`. */
  readonly layers?: readonly Layer[]
  /** A version such as `1.21.50`, or a protocol number, for a capture that states none. */
  readonly gameVersion?: string | number
  /** The path of a minecraft-data `protocol.json`, for a release newer than bedshark's. */
  readonly schema?: string
  /** Show credentials. */
  readonly reveal?: boolean
  /** Add each record's bytes as `hex`. Those of credentials are blanked, unless `reveal` is set. */
  readonly hex?: boolean
}

/**
 * Yields the records of a pcap or pcapng capture or of a packet log, gzipped or not, as plain objects that the caller may keep.
 * A bad file or option throws Trouble, after all that could be read has been yielded.
 */
export async function* dissect(
  capture: string | AsyncIterable<Uint8Array>,
  options: DissectOptions = {},
): AsyncGenerator<JsonRecord, void, undefined> {
  const { keys, reveal, hex, layers = DEFAULT_LAYERS } = options
  const input = typeof capture === 'string' ? openInput(capture) : streamInput('the stream', capture)
  const schema = options.schema === undefined ? undefined : readJsonFile(options.schema)
  const gameVersion = options.gameVersion?.toString()
  const keyFiles = keys?.map((path) => new KeyFile(path))
  const ready: JsonRecord[] = []
  const reading = new CaptureReading(input, { keyFiles, reveal, schema, gameVersion }, (record) => {
    if (layers.includes(record.type.layer)) ready.push(jsonRecord(record, hex))
  })
  const steps = reading.steps()
  try {
    for (let isDone = false; !isDone;) {
      try {
        isDone = (await steps.next()).done === true
      } finally {
        yield* ready.splice(0)
      }
    }
  } finally {
    await steps.return(undefined)
  }
}
