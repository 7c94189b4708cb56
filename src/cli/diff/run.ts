import type { Registry } from '../../model/registry.ts'
import { Trouble } from '../../support/trouble.ts'
import { CaptureComparison, reportAllEqual } from '../../analysis/diff/comparison.ts'
import { Summary } from '../../analysis/diff/reports/summary.ts'
import { jsonReport } from '../../analysis/diff/reports/json.ts'
import { junitReport } from '../../analysis/diff/reports/junit.ts'
import { markdownReport } from '../../analysis/diff/reports/markdown.ts'
import { EQUAL_BYTES, notesOn } from '../../analysis/diff/reports/notes.ts'
import type { DiffReport } from '../../analysis/diff/reports/report.ts'
import { textReport } from '../../analysis/diff/reports/text.ts'
import type { DiffOptions } from '../../analysis/diff/rules/options.ts'
import { AMOUNT, mergeRules } from '../../analysis/rules-file/rule-table.ts'
import { parseRulesFile, validRules } from '../../analysis/rules-file/rules-file.ts'
import { Rules } from '../../analysis/diff/rules/rules.ts'
import { readTextFile } from '../../input/files/whole-file.ts'
import { createRegistry, PROBLEM_KINDS } from '../../protocols/registry.ts'
import { filterFrom } from '../../api/filter.ts'
import { readingOptions, type ReadingFlags } from '../flags.ts'
import { EXIT, type Terminal } from '../terminal.ts'
import { readIfEqual } from './equal-bytes.ts'
import { FileSource, type SourceOptions } from './file-source.ts'
import { runLearn } from './learn.ts'

interface DiffFlags extends ReadingFlags, Omit<DiffOptions, 'tolerance'> {
  readonly a: string
  readonly b: string
  readonly more?: string[] | undefined
  readonly learn?: boolean | undefined
  readonly rules?: string | undefined
  readonly tolerance?: string | undefined
  readonly color?: boolean | undefined
}

type DiffFormat = 'text' | 'json' | 'ndjson' | 'markdown' | 'junit'

export async function runDiff(flags: DiffFlags, format: DiffFormat, terminal: Terminal): Promise<void> {
  if ([flags.a, flags.b, flags.rules, flags.schema, ...(flags.keys ?? [])].filter((path) => path === '-').length > 1) {
    throw new Trouble('standard input can be read only once: give - for one file only')
  }
  const { more = [] } = flags
  if (more.length > 0 && !flags.learn) throw new Trouble(`diff compares two files, and ${more[0]} is a third`)
  if (flags.learn && format !== 'text' && format !== 'json')
    throw new Trouble(`--learn writes a rules file, not ${format}`)
  const capture = readingOptions(flags)
  const isRevealed = flags.reveal ?? false
  const registry = createRegistry(capture)
  const options = diffOptions(flags, registry)
  const filter = filterFrom(options.filter, capture)
  const baseline = { problemKinds: PROBLEM_KINDS, registry, reveal: isRevealed }
  const sourceOptions = (chosen: DiffOptions): SourceOptions => ({
    rules: new Rules(registry, chosen),
    filter,
    capture,
    baseline,
  })
  if (flags.learn) return runLearn([flags.a, flags.b, ...more], options, sourceOptions, terminal)

  const shared = sourceOptions(options)
  const equal = await readIfEqual(flags, shared, terminal)
  const { a, b } = equal ?? { a: new FileSource(flags.a, shared), b: new FileSource(flags.b, shared) }
  const sides = [a, b]
  if (equal === null) for (const side of sides) await side.read(terminal)

  const gaps = new Set(sides.flatMap(({ gap }) => gap ?? []))
  const transcripts = sides.map(({ transcript }) => transcript)
  if (gaps.size === 0 && transcripts.every(({ compared }) => compared === 0)) {
    gaps.add('the filter and the rules leave no game packet to compare')
  }
  const canCompare = transcripts.every(({ packets }) => packets.length > 0)
  const report = createReport(format, flags, terminal)
  // A closed pipe ends the process in the middle of the report, and only differences make a report that long.
  terminal.exitCode = gaps.size > 0 ? EXIT.trouble : EXIT.found
  let differences = 0
  try {
    if (equal !== null) reportAllEqual(a.transcript, report)
    else if (canCompare) differences = await new CaptureComparison({ a, b }, shared.rules, isRevealed, report).run()
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    gaps.add(error.message)
  }
  terminal.exitCode = gaps.size > 0 ? EXIT.trouble : differences > 0 ? EXIT.found : EXIT.done
  report.end({
    a: a.name,
    b: b.name,
    gaps: [...gaps],
    notes: equal !== null ? [EQUAL_BYTES] : canCompare ? notesOn(transcripts, options) : [],
  })
  for (const line of new Set([...gaps, ...a.advice, ...b.advice, ...(filter?.caveats ?? [])])) terminal.say(line)
}

function diffOptions(flags: DiffFlags, registry: Registry): DiffOptions {
  const tolerance = flags.tolerance === undefined ? undefined : Number(flags.tolerance.trim() || NaN)
  if (tolerance !== undefined && !AMOUNT.fits(tolerance)) {
    throw new Trouble(`--tolerance takes a number of 0 or more, such as 0.001; not "${flags.tolerance}"`)
  }
  const split = (names: readonly string[] = []): string[] => names.flatMap((list) => list.trim().split(/\s*,\s*/))
  const given = {
    strict: flags.strict,
    filter: flags.filter,
    tolerance,
    ignore: split(flags.ignore),
    unordered: split(flags.unordered),
    repeated: split(flags.repeated),
  }
  const known = { registry, problemKinds: PROBLEM_KINDS }
  const file = flags.rules === undefined ? {} : parseRulesFile(readTextFile(flags.rules), flags.rules, 'diff', known)
  return mergeRules(file, validRules(given, 'diff', known))
}

function createReport(format: DiffFormat, { color }: DiffFlags, terminal: Terminal): DiffReport {
  const { out } = terminal
  if (format === 'json' || format === 'ndjson') return jsonReport(out, format === 'json')
  const write = { text: textReport, markdown: markdownReport, junit: junitReport }[format]
  const print = (text: string): void => (format === 'text' ? terminal.report(text) : out.text(text))
  return new Summary((summary, outcome) => print(write(summary, outcome, terminal.palette(color))))
}
