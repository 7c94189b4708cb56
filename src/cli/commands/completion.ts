import type { Argv, FallbackCompletionFunction } from 'yargs'
import { createVocabulary } from '../../api/filter.ts'
import { CAPTURE_FLAGS } from '../flags.ts'
import { RECORD_FLAGS } from '../record-output.ts'

const TAKES_NAMES: readonly string[] = ['-Y', '--filter', '-e']
const REQUEST = '--get-yargs-completions'

export function addCompletionCommand(cli: Argv, args: readonly string[]): void {
  cli.command('completion', 'Print a script that completes commands, flags and names in the shell', {}, () => {
    cli.showCompletionScript()
  })
  if (args[0] !== REQUEST) return

  // yargs does not complete a default command's flags, so they are added here. They are not global, so other commands
  // drop them.
  for (const [name, flag] of Object.entries({ ...RECORD_FLAGS, ...CAPTURE_FLAGS })) {
    cli.option(name, { ...flag, global: false })
  }
  // The shell's words follow the request, and the last is the one under the cursor.
  const previous = args.at(-2) ?? ''
  const isFirstWord = args.length <= 3
  const complete: FallbackCompletionFunction = (word, _, offerUsual, offer) => {
    if (TAKES_NAMES.includes(previous)) return offer(completeName(word))
    // With nothing to offer, the shell completes file names.
    if (word === '' || !(isFirstWord || word.startsWith('-'))) return offer([])
    offerUsual((_, usual) => offer((usual ?? []).filter((line) => line.startsWith(word) && !/^--\w\b/.test(line))))
  }
  cli.completion('completion', false, complete)
}

/** The word may start with a quote, a bracket or a negation. */
function completeName(word: string): string[] {
  const [, before, typed] = /^['"]?([!(]*)([\w.]*)$/.exec(word) ?? []
  if (typed === undefined) return []
  return createVocabulary({})
    .namesStartingWith(typed)
    .map((name) => before + name)
}
