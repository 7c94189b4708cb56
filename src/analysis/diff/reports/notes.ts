import { count } from '../../../support/text.ts'
import type { ComparisonResult } from '../comparison.ts'
import type { DiffRules } from '../rules/options.ts'
import type { Transcript } from '../transcript.ts'

const OLD_FORMAT =
  'The baseline is of format 1, so NBT types, NBT root names, pack keys and links were not compared, and a gap at the ' +
  'end of its capture would not show. Write it again to compare all.'

/** What the rules did to these two sides, so that a pass does not promise more than it checked. */
export function notesOn(
  transcripts: readonly Transcript[],
  options: DiffRules,
  { places, excused }: ComparisonResult,
): string[] {
  const {
    filter,
    until,
    shape = [],
    unordered = [],
    interleaved,
    unmatched_places: allowed = 0,
    tolerance = 0,
    strict = false,
  } = options
  const seen = transcripts.map(({ fingerprinter }) => fingerprinter)
  const leftOut = new Set(seen.flatMap((side) => [...side.leftOut]))
  const unknown = new Set(transcripts.flatMap(({ unknownPaths }) => [...unknownPaths]))
  const uncut = transcripts.flatMap(({ conversations }) =>
    [...conversations.values()].filter(({ cut }) => cut === null),
  ).length
  const notes = [
    leftOut.size > 0 && `Left out: ${[...leftOut].join('; ')}.`,
    filter?.trim() && `Only packets that match this filter were compared: ${filter}`,
    until?.trim() && `Each connection was compared up to its first match of: ${until}`,
    until?.trim() && uncut > 0 && `${count(uncut, 'connection')} had no match, and so no early end.`,
    shape.length > 0 && `By shape: ${shape.join(', ')}.`,
    places.matched + places.unmatched > 0 &&
      `By place: ${places.matched} chunks and sub-chunks are in both runs, and ${places.unmatched} in only one (${allowed} are allowed).`,
    excused > 0 &&
      `Not compared: ${count(excused, 'packet')} at the start or end of a connection, where the runs do not overlap.`,
    interleaved && 'Apart from the steps of the join, order was compared only among packets of the same name.',
    unordered.length > 0 && `In any order: ${unordered.join(', ')}.`,
    tolerance > 0 && `Floats within ${tolerance} of each other count as equal.`,
    (seen.some((side) => side.hasSeenMask) || transcripts.some((side) => side.hasBlanks)) &&
      'Masked values that have no digest, such as tokens and the passwords and ids of a baseline, were not compared.',
    transcripts.some(({ isOldFormat }) => isOldFormat) && OLD_FORMAT,
    unknown.size > 0 && `Format 1 misread these fields, so they were not compared: ${[...unknown].join(', ')}.`,
    !strict && 'Entity, item and request ids were renumbered. --strict drops the default rules.',
  ]
  return notes.filter((note): note is string => Boolean(note))
}
