import type { DiffOptions } from '../rules/options.ts'
import type { Transcript } from '../transcript.ts'

/** What the rules did to these two sides, so that a pass does not promise more than it checked. */
export function notesOn(transcripts: readonly Transcript[], options: DiffOptions, isRevealed: boolean): string[] {
  const { filter, unordered = [], tolerance = 0, strict = false } = options
  const seen = transcripts.map(({ fingerprinter }) => fingerprinter)
  const leftOut = new Set(seen.flatMap((side) => [...side.leftOut]))
  const notes = [
    leftOut.size > 0 && `Left out: ${[...leftOut].join('; ')}.`,
    filter?.trim() && `Only packets that match this filter were compared: ${filter}`,
    unordered.length > 0 && `In any order: ${unordered.join(', ')}.`,
    tolerance > 0 && `Floats within ${tolerance} of each other count as equal.`,
    (!isRevealed || seen.some((side) => side.hasSeenMask)) && 'Credentials that are masked were not compared.',
    !strict && 'Entity, item and request ids were renumbered. --strict drops the default rules.',
  ]
  return notes.filter((note): note is string => Boolean(note))
}
