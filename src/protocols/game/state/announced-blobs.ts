import { LIMITS } from '../../../support/limits.ts'
import { contextOf } from '../packet-context.ts'
import { serverTracker } from './server-facts.ts'
import type { TrackerType } from './tracker.ts'

/** Remembers what each blob was announced as, since the packet that brings it does not say. */
export const ANNOUNCED_BLOBS: TrackerType = serverTracker(['level_chunk', 'subchunk'], (record, _, { blobs }) => {
  const facts = contextOf(record)?.chunks
  if (!facts) return
  const { dimension } = facts
  for (const { x, y, z, blob } of facts.subChunks)
    if (blob) blobs.set(blob.id, { holds: 'sub-chunk', dimension, x, y, z })
  for (const { x, y, z, blob } of facts.biomes) if (blob) blobs.set(blob.id, { holds: 'biomes', dimension, x, y, z })
  blobs.trim(LIMITS.announcedBlobs)
})
