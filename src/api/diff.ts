import { CaptureComparison, type ComparisonResult } from '../analysis/diff/comparison.ts'
import { everyDifference, type Difference, type DiffOutcome, type Observer } from '../analysis/diff/difference.ts'
import { notesOn } from '../analysis/diff/reports/notes.ts'
import type { DiffRules } from '../analysis/diff/rules/options.ts'
import { Rules } from '../analysis/diff/rules/rules.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { Trouble } from '../support/trouble.ts'
import { checkOptions, openSource, readingOptionsOf } from './arguments.ts'
import { DiffSource, selectorOf, type LazyInput } from './diff-source.ts'
import type { ReadOptions, Source } from './options.ts'
import { optionKindsOf, rulesOf } from './rules.ts'
import type { RunHooks } from './run.ts'

export interface DiffOptions extends DiffRules, ReadOptions {
  /** The path of a rules file. The other options add to its lists and replace its other values. */
  readonly rules?: string | undefined
}

export interface DiffResult extends DiffOutcome {
  readonly differences: readonly Difference[]
}

/** Compares the game packets of two inputs. A bad option or rule throws Trouble. A bad input makes the result `incomplete`. */
export async function diff(a: Source, b: Source, options: DiffOptions = {}): Promise<DiffResult> {
  checkOptions('diff', options, optionKindsOf('diff'))
  const { signal, onProgress } = options
  const reading = readingOptionsOf(options)
  const nameOf = (source: Source, index: number): string =>
    typeof source === 'string' ? source : `input ${'AB'[index]}`
  const inputs = [a, b].map((source, index) => ({
    name: nameOf(source, index),
    open: () => openSource(source, signal),
  }))
  const differences: Difference[] = []
  const observer = everyDifference((difference) => differences.push(difference))
  const hooks = { onProgress, onChunk: () => signal?.throwIfAborted() }
  const outcome = await compareInputs(inputs, rulesOf('diff', options, reading), reading, hooks, observer)
  signal?.throwIfAborted()
  return { ...outcome, differences }
}

/** @internal Gives the differences to the observer as they are found, so that the command need not hold them all. */
export async function compareInputs(
  inputs: readonly LazyInput[],
  given: DiffRules,
  reading: ReadingOptions,
  hooks: RunHooks,
  observer: Observer,
): Promise<DiffOutcome> {
  const rules = new Rules(given)
  const { select, caveats } = selectorOf(given, reading)
  const sides = inputs.map((input) => new DiffSource(input, rules, reading, hooks))
  const [a, b] = sides
  const transcripts = sides.map(({ transcript }) => transcript)
  const gaps = new Set<string>()
  let result: ComparisonResult | undefined
  try {
    for (const side of sides) await side.read(select)
    for (const { gap } of sides) if (gap !== null) gaps.add(gap)
    if (gaps.size === 0 && transcripts.every(({ compared }) => compared === 0)) {
      gaps.add('the filter and the rules leave no game packet to compare')
    }
    observer.begin?.(gaps.size === 0)
    if (transcripts.every(({ size }) => size > 0)) {
      hooks.onProgress?.({ name: 'both inputs, comparing', frames: a.frames + b.frames, fraction: null })
      result = await new CaptureComparison({ a, b }, rules, reading.reveal ?? false, observer).run()
    }
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    gaps.add(error.message)
  } finally {
    hooks.onEnd?.()
    for (const side of sides) side.close()
  }
  return {
    status: gaps.size > 0 || result === undefined ? 'incomplete' : result.differences > 0 ? 'fail' : 'pass',
    a: inputs[0].name,
    b: inputs[1].name,
    changes: result?.changes ?? [],
    coverage: result?.coverage ?? { exact: 0, shape: 0, none: a.transcript.size + b.transcript.size },
    gaps: [...gaps],
    notes: result === undefined ? [] : notesOn(transcripts, given, result),
    advice: [...new Set([...a.advice, ...b.advice, ...caveats])],
  }
}
