import { CaptureComparison } from '../../analysis/diff/comparison.ts'
import type { Difference, Observer } from '../../analysis/diff/difference.ts'
import { learnRules } from '../../analysis/diff/learn.ts'
import type { DiffOptions } from '../../analysis/diff/rules/options.ts'
import { isRegularFile } from '../../input/files/input.ts'
import { safeJson } from '../../output/escape.ts'
import { Trouble } from '../../support/trouble.ts'
import type { Terminal } from '../terminal.ts'
import { FileSource, type SourceOptions } from './file-source.ts'

/** Prints a rules file under which the first run equals each of the others. It holds the given options too. */
export async function runLearn(
  paths: readonly string[],
  given: DiffOptions,
  sourceOptions: (options: DiffOptions) => SourceOptions,
  terminal: Terminal,
): Promise<void> {
  const pipe = paths.find((path) => !isRegularFile(path))
  if (pipe !== undefined)
    throw new Trouble(`${pipe}: there is no such regular file, and --learn reads each run several times`)

  async function compare(options: DiffOptions): Promise<Difference[]> {
    const shared = sourceOptions(options)
    const found: Difference[] = []
    for (const path of paths.slice(1)) {
      const [a, b] = [new FileSource(paths[0], shared), new FileSource(path, shared)]
      for (const side of [a, b]) {
        await side.read(terminal)
        if (side.gap !== null) throw new Trouble(`${side.gap}; rules are learnt only from whole runs`)
      }
      if (a.transcript.conversations.size !== b.transcript.conversations.size) {
        throw new Trouble(`${a.name} and ${b.name} differ in their number of connections, which no rule covers`)
      }
      const observer: Observer = {
        ...{ shown: Infinity, showsPackets: false, stream() {}, equal() {} },
        difference: (difference) => found.push(difference),
      }
      await new CaptureComparison({ a, b }, shared.rules, shared.capture.reveal ?? false, observer).run()
    }
    return found
  }

  const rules = Object.entries(await learnRules(given, compare)).flatMap(([key, value]) => {
    if (!Array.isArray(value)) return value === undefined ? [] : `\n  "${key}": ${safeJson(value)}`
    return value.length === 0
      ? []
      : `\n  "${key}": [${[...new Set(value)].map((name) => `\n    ${safeJson(name)}`)}\n  ]`
  })
  terminal.out.text(`{${rules}\n}\n`)
}
