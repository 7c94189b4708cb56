import { CaptureReading } from '../input/files/capture-reading.ts'
import { FORMAT, jsonRecord } from '../records/json-record.ts'
import { DEFAULT_LAYERS, LAYERS, type JsonRecord, type Layer } from '../model/json.ts'
import type { LoggedProblem, Problem } from '../model/problem.ts'
import { CLOSING_GAP } from '../output/json/json-printer.ts'
import { suggestion } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { checkOptions, inChunksOf, openSource, READ_OPTIONS, readingOptionsOf, type OptionKinds } from './arguments.ts'
import { filterFrom } from './filter.ts'
import type { ReadOptions, Source } from './options.ts'
import { progressReporter } from './run.ts'

export interface DissectOptions extends ReadOptions {
  /** A display filter, as `-Y` takes it. */
  readonly filter?: string | undefined
  /** The layers to yield. The default is all but `udp`. A record with a warning or an error is yielded in any layer. */
  readonly layers?: readonly Layer[] | undefined
  /** Add each record's bytes as `hex`. Those of credentials are blanked, unless `reveal` is set. */
  readonly hex?: boolean | undefined
}

const OPTIONS: OptionKinds<DissectOptions> = {
  ...READ_OPTIONS,
  filter: 'a string',
  layers: 'a list of strings',
  hex: 'true or false',
}

/** The records of one chunk are all held until they are yielded, and can take a hundred times its size. */
const CHUNK_BYTES = 8 * 1024

/**
 * Yields the records of any input that the command reads, as plain objects that the caller may keep.
 * A bad file or option throws Trouble, after all that could be read has been yielded.
 */
export async function* dissect(
  source: Source,
  options: DissectOptions = {},
): AsyncGenerator<JsonRecord, void, undefined> {
  checkOptions('dissect', options, OPTIONS)
  const readingOptions = readingOptionsOf(options)
  const filter = filterFrom(options.filter, readingOptions)
  const layers = new Set(options.layers?.map(checkedLayer) ?? (filter?.namesDatagrams ? LAYERS : DEFAULT_LAYERS))
  const input = inChunksOf(CHUNK_BYTES, openSource(source, options.signal))
  const ready: JsonRecord[] = []
  const codesOnRecords = new Set<string>()
  let lastNumber = 0
  const reading = new CaptureReading(input, readingOptions, (record) => {
    lastNumber = Math.max(lastNumber, record.number)
    if (filter !== null && !filter.matches(record)) return
    const problems = record.problems()
    for (const { code } of problems) codesOnRecords.add(code)
    if (layers.has(record.type.layer) || problems.some(isWarningOrError)) ready.push(jsonRecord(record, options.hex))
  })
  const reportProgress = progressReporter(input, reading, options)
  const steps = reading.steps()
  try {
    for (let isDone = false; !isDone; reportProgress()) {
      try {
        isDone = (await steps.next()).done === true
      } finally {
        for (const record of ready.splice(0)) yield record
      }
    }
  } finally {
    await steps.return(undefined)
    options.signal?.throwIfAborted()
  }
  const unshown = reading.findings.problems.filter(
    (found) => isWarningOrError(found) && !codesOnRecords.has(found.code),
  )
  if (filter === null && unshown.length > 0) yield closingGap(unshown, lastNumber + 1)
}

function checkedLayer(layer: Layer): Layer {
  if (!LAYERS.includes(layer)) throw new Trouble(`there is no layer "${layer}"${suggestion(layer, LAYERS)}`)
  return layer
}

function isWarningOrError({ severity }: Problem): boolean {
  return severity !== 'note'
}

/** Carries the problems of frames that gave no record, such as those of a link type that bedshark cannot read. */
function closingGap(found: readonly LoggedProblem[], number: number): JsonRecord {
  const problems = found.map(({ code, severity, message }) => ({ code, severity, message }))
  return { frame: found[0].frame, ...CLOSING_GAP, number, problems, format: FORMAT }
}
