import type { ProblemKind } from '../../../model/problem.ts'

export const PAYLOAD_PROBLEMS = {
  short: {
    code: 'payload.short',
    severity: 'error',
    meaning: 'A part of a chunk needs more bytes than its payload has left',
    cause: 'The sender packs indexes across words, or leaves out a palette or a layer',
  },
  invalid: {
    code: 'payload.invalid',
    severity: 'error',
    meaning: 'A part of a chunk makes no sense, such as an unknown sub-chunk version',
    cause: 'An earlier part has the wrong size, or the chunk is in the form that worlds are saved in',
  },
  count: {
    code: 'payload.sub_chunk_count',
    severity: 'error',
    meaning: 'A chunk holds more or fewer sub-chunks than its packet says',
    cause: 'The sender counts empty sub-chunks that it does not write, or the reverse',
  },
  index: {
    code: 'payload.palette_index',
    severity: 'error',
    meaning: 'A block or biome points past the end of its palette',
    cause: 'The sender shortened a palette and kept the old indexes',
  },
  endsEarly: {
    code: 'payload.ends_early',
    severity: 'warning',
    meaning: 'A chunk lacks its border, or some or all of its biomes',
    cause: "The sender writes biomes only for the sub-chunks that it sends, and not for the dimension's whole height",
  },
  biomeForm: {
    code: 'payload.biome_form',
    severity: 'warning',
    meaning: "A chunk's biomes lack the network bit, and a single biome is a 32-bit integer in place of a varint",
    cause: 'The sender writes biomes as worlds are saved. SerenityJS does, and players see its blocks',
  },
  spare: {
    code: 'payload.spare',
    severity: 'warning',
    meaning: 'A chunk or blob has bytes that belong to none of its parts',
    cause: 'The sender still writes the count of a list that old versions had after the border',
  },
} as const satisfies Record<string, ProblemKind>
