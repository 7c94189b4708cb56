import type { ReadingOptions } from '../input/files/capture-reading.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { compileFilter, type Filter } from '../filter/filter.ts'
import { Vocabulary } from '../filter/vocabulary.ts'
import { createInfoText } from '../output/text/summary.ts'
import type { Release } from '../protocols/game/layout/releases.ts'
import { createRegistry, PROBLEM_KINDS } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'

export function createVocabulary(options: DissectorOptions, only?: Release): Vocabulary {
  return new Vocabulary({
    registry: createRegistry(options, only),
    problemCodes: PROBLEM_KINDS.map(({ code }) => code),
    infoOf: createInfoText(),
    reveal: options.reveal ?? false,
  })
}

/** An empty filter picks everything, as in tshark. */
export function filterFrom(
  text: string | undefined,
  options: ReadingOptions,
  isForList: boolean = false,
): Filter | null {
  if (text === undefined || text.trim() === '') return null
  const filter = compileFilter(text, createVocabulary(options))
  if (filter.isStateful && !isForList) throw new Trouble('only the list takes frame.time_delta_displayed in a filter')
  const { anonymize } = options
  if (anonymize === undefined) return filter
  // The listener is given each anonymized record just after its original has been tested.
  let isMatch = false
  anonymize.filters ??= []
  anonymize.filters.push((original) => (isMatch = filter.matches(original)))
  return { ...filter, matches: () => isMatch }
}
