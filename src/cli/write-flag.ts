// -w: the list command writes game packets to a file, and prints nothing.
import { keyFilesOf, type ReadingOptions } from '../input/files/capture-reading.ts'
import type { LayerRecord } from '../model/record.ts'
import type { LogWriter } from '../output/log/log-writer.ts'
import { adviceFor } from '../protocols/registry.ts'
import { count } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { openInterruptible } from './capture-operand.ts'
import { single } from './flags.ts'
import type { ListFlags } from './listing.ts'
import { LogFile } from './log-file.ts'
import { filterFrom } from '../api/filter.ts'
import { createSelection, hasSearch } from './record-output.ts'
import { run, whyIncomplete, type Outcome } from '../api/run.ts'
import type { Terminal } from './terminal.ts'

export const WRITE_FLAG = {
  w: single({ describe: 'Write the game packets, decrypted, to a .ndjson, .ndjson.gz or .pcapng file' }),
} as const

const PRINTING_FLAGS = {
  format: '-T',
  json: '--json',
  ndjson: '--ndjson',
  e: '-e',
  E: '-E',
  V: '-V',
  x: '-x',
  t: '-t',
  A: '-A',
  B: '-B',
  C: '-C',
}
/** Reading the log finds the game's problems again, and a line of the log stands for each gap. */
const SHOWN_BY_PACKETS = /^(game|session|payload)\./

export async function writeLog(
  path: string,
  paths: readonly string[],
  flags: ListFlags,
  options: ReadingOptions,
  terminal: Terminal,
): Promise<void> {
  for (const [key, flag] of Object.entries(PRINTING_FLAGS)) {
    if (flags[key as keyof ListFlags]) throw new Trouble(`${flag} is for printed output, and -w prints nothing`)
  }
  if (flags.layer?.some((names) => !/^\s*game\s*$/i.test(names))) {
    throw new Trouble('-w writes only game packets: leave out --layer')
  }
  const isSelected = createSelection(flags, filterFrom(flags.filter, options), terminal)
  const input = openInterruptible(paths, terminal)
  const sources = [...paths, ...keyFilesOf(input, options).map((file) => file.path)]
  const file = new LogFile(
    path,
    sources,
    hasSearch(flags) ? 'a filter chose the packets' : null,
    !options.reveal && !options.anonymize,
  )
  try {
    file.refuseToReplaceOriginal()
    const { writer } = file
    const add = (record: LayerRecord): void => writer.add(record, record.type.layer === 'game' && isSelected(record))
    const outcome = await run(input, options, terminal.runHooks, add, { lower: { need: 'problems' } })
    const { trouble, problems } = outcome
    if (trouble !== null && (writer.packets === 0 || input.signal?.aborted)) throw trouble
    if (!outcome.hasBedrock) throw new Trouble(`${outcome.name} holds no Bedrock traffic, so nothing was written`)
    file.finish(whyLogIsIncomplete(outcome, writer, options))
    for (const line of adviceFor(problems)) terminal.say(line)
    const gaps = writer.gaps === 0 ? '' : ` and ${count(writer.gaps, 'gap')}`
    terminal.say(`wrote ${count(writer.packets, 'game packet')}${gaps} to ${path}`)
    if (trouble !== null) throw trouble
  } finally {
    file.close()
  }
}

/** Why game packets may be missing from a log, apart from what its own lines say. */
export function whyLogIsIncomplete(outcome: Outcome, writer: LogWriter, options: ReadingOptions): string | null {
  const unwritten = outcome.problems.filter(({ code }) => !SHOWN_BY_PACKETS.test(code) && !writer.hasWritten(code))
  return whyIncomplete({ ...outcome, problems: unwritten }, options)
}
