// -w: the list command writes game packets to a file, and prints nothing.
import { keyFilesOf, type ReadingOptions } from '../input/files/capture-reading.ts'
import { usesTwoThreads } from '../api/parallel/threaded-reading.ts'
import { LAYERS } from '../model/json.ts'
import { adviceFor } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'
import { openInterruptible } from './capture-operand.ts'
import { single } from './flags.ts'
import type { ListFlags } from './listing.ts'
import { LogFile } from './log-file.ts'
import { filterFrom } from '../api/filter.ts'
import { createSelection, hasSearch } from './record-output.ts'
import { run } from '../api/run.ts'
import type { Terminal } from './terminal.ts'

export const WRITE_FLAG = {
  w: single({ describe: 'Write the game packets, decrypted, to a .ndjson or .pcapng file; add .gz to gzip it' }),
  force: { type: 'boolean', describe: 'Let -w replace a file' },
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

export async function writeLog(
  path: string,
  paths: readonly string[],
  flags: ListFlags & { readonly force?: boolean | undefined },
  options: ReadingOptions,
  terminal: Terminal,
): Promise<void> {
  for (const [key, flag] of Object.entries(PRINTING_FLAGS)) {
    if (flags[key as keyof ListFlags]) throw new Trouble(`${flag} is for printed output, and -w prints nothing`)
  }
  if (flags.layer?.some((names) => !/^\s*game\s*$/i.test(names))) {
    throw new Trouble('-w writes only game packets: leave out --layer')
  }
  const isFiltered = hasSearch(flags)
  const ofAnyLayer = { ...flags, g: false, layer: [...LAYERS] }
  const isSelected = createSelection(ofAnyLayer, filterFrom(flags.filter, options), terminal)
  const input = openInterruptible(paths, terminal)
  const sources = [...paths, ...keyFilesOf(input, options).map((file) => file.path)]
  // A filter needs whole records, and the second thread sends only their problems.
  const sharing = isFiltered ? null : ({ lower: { need: 'problems' } } as const)
  const isThreaded = sharing !== null && usesTwoThreads(input, options)
  const file = new LogFile(path, {
    sources,
    reading: options,
    isFiltered,
    mayReplace: flags.force ?? false,
    isThreaded,
  })
  try {
    const outcome = await run(
      input,
      options,
      terminal.runHooks,
      (record) => file.add(record, isSelected(record)),
      sharing,
    )
    const { trouble, problems } = outcome
    if (trouble !== null && (file.writer.packets === 0 || input.signal?.aborted)) throw trouble
    if (!outcome.hasBedrock) throw new Trouble(`${outcome.name} holds no Bedrock traffic, so nothing was written`)
    const summary = file.finish(outcome)
    for (const line of [...adviceFor(problems), summary]) terminal.say(line)
    if (trouble !== null) throw trouble
  } finally {
    file.close()
  }
}
