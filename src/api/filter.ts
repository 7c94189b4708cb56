import type { ReadingOptions } from '../input/files/capture-reading.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { compileFilter, type Filter } from '../analysis/filter/filter.ts'
import { Vocabulary } from '../analysis/filter/vocabulary.ts'
import { createSummariser } from '../output/text/summary.ts'
import { createRegistry, PROBLEM_KINDS } from '../protocols/registry.ts'

export function createVocabulary(options: DissectorOptions): Vocabulary {
  const summaryOf = createSummariser()
  return new Vocabulary({
    registry: createRegistry(options),
    problemCodes: PROBLEM_KINDS.map(({ code }) => code),
    infoOf: (record) => `${record.type.name}  ${summaryOf(record)}`.trimEnd(),
    reveal: options.reveal ?? false,
  })
}

/** An empty filter picks everything, as in tshark. */
export function filterFrom(text: string | undefined, options: ReadingOptions): Filter | null {
  if (text === undefined || text.trim() === '') return null
  const filter = compileFilter(text, createVocabulary(options))
  const { anonymize } = options
  if (anonymize === undefined) return filter
  anonymize.filter = filter.matches
  return { ...filter, matches: () => anonymize.isMatch === true }
}
