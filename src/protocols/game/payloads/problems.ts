import type { ProblemKind } from '../../../model/problem.ts'

export const PAYLOAD_PROBLEMS = {
  /** A part of a chunk needs more bytes than are left. */
  short: { code: 'payload.short', severity: 'error' },
  /** A part of a chunk makes no sense. */
  invalid: { code: 'payload.invalid', severity: 'error' },
  /** A chunk holds more or fewer sub-chunks than its packet says. */
  count: { code: 'payload.sub_chunk_count', severity: 'error' },
  /** A block or biome points past the end of its palette. */
  index: { code: 'payload.palette_index', severity: 'error' },
  /** A chunk lacks its last parts, and those that it has are whole. */
  endsEarly: { code: 'payload.ends_early', severity: 'warning' },
  /** Bytes belong to no part of a chunk, and hide none. */
  spare: { code: 'payload.spare', severity: 'warning' },
} as const satisfies Record<string, ProblemKind>
