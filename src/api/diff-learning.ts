import { Learner } from '../analysis/diff/learn/learner.ts'
import type { DiffRules } from '../analysis/diff/rules/options.ts'
import { Rules } from '../analysis/diff/rules/rules.ts'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { escapeControls } from '../output/escape.ts'
import { Trouble } from '../support/trouble.ts'
import { DiffSource, selectorOf, type LazyInput } from './diff-source.ts'
import type { RunHooks } from './run.ts'

export interface LearntRules {
  /** A rules file, with the reason for each rule as a comment. */
  readonly commented: string
  readonly json: string
  /** Whether the rules can be trusted on a further run. */
  readonly remarks: readonly string[]
}

/** Learns rules under which the runs are equal. They include the given rules. */
export async function learnFromInputs(
  inputs: readonly LazyInput[],
  given: DiffRules,
  reading: ReadingOptions,
  hooks: RunHooks,
): Promise<LearntRules> {
  const rules = new Rules(given)
  const { select } = selectorOf(given, reading)
  const sources = inputs.map((input) => new DiffSource(input, rules, reading, hooks, true))
  try {
    for (const [index, source] of sources.entries()) {
      await source.read(select)
      const { gap, transcript } = source
      if (gap !== null) throw new Trouble(`${gap}; rules are learnt only from whole runs`)
      if (transcript.compared === 0)
        throw new Trouble(`the filter and the rules leave no game packet of ${inputs[index].name} to compare`)
      if (transcript.conversations.size !== sources[0].transcript.conversations.size) {
        throw new Trouble(
          `${inputs[0].name} and ${inputs[index].name} differ in their number of connections, which no rule covers`,
        )
      }
    }
    const frames = sources.reduce((sum, { frames }) => sum + frames, 0)
    const onProgress = (fraction: number): void => hooks.onProgress?.({ name: 'the runs, comparing', frames, fraction })
    const context = { rules, isRevealed: reading.reveal ?? false, onProgress }
    const { lessons, leftOut } = await new Learner(sources, context).learn()
    const remarks = remarksOn(leftOut, inputs).map(escapeControls)
    return { commented: lessons.file(remarks), json: lessons.file(null), remarks }
  } finally {
    hooks.onEnd?.()
    for (const source of sources) source.close()
  }
}

function remarksOn(leftOut: readonly (readonly string[])[], inputs: readonly LazyInput[]): string[] {
  if (leftOut.length === 0)
    return ['Learnt from 2 runs. With a third, --learn can tell whether the rules hold on a run that was left out.']
  const failures = leftOut.flatMap((changes, index) =>
    changes.length === 0 ? [] : `Rules learnt without ${inputs[index].name} would have failed on it: ${changes[0]}`,
  )
  const held = `Learnt from ${inputs.length} runs. Rules learnt with one run left out held on that run ${inputs.length - failures.length} times of ${inputs.length}.`
  return failures.length === 0
    ? [held]
    : [held, ...failures, 'The next run may fail too. Record more runs, and learn from all of them.']
}
