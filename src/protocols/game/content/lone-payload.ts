// Opens one payload apart from its packet and its connection, for `diff`.
import { Cursor } from '../../../model/cursor.ts'
import { list, type Fields } from '../../../model/field.ts'
import { Tape } from '../../../model/tape.ts'
import { addSubChunk, noFacts, NOWHERE, type ChunkFacts } from './chunk-facts.ts'
import { ChunkReader, type BiomeForm } from './chunk-reader.ts'
import { COMPOUND, readCompound } from './network-nbt.ts'

/** What a payload holds before its block entities, in this order. */
export interface PayloadParts {
  readonly subChunks: number
  readonly hasBiomes: boolean
  readonly hasBorder: boolean
}

const BLOCK_ENTITIES = list('block_entities', COMPOUND)

/** Null unless it can be read to its end. Its sub-chunks and biomes have no place. */
export function readLonePayload(bytes: Buffer, { subChunks, hasBiomes, hasBorder }: PayloadParts): ChunkFacts | null {
  for (const form of ['storages', 'columns'] satisfies BiomeForm[]) {
    const reader = new ChunkReader(bytes, noFacts(null))
    reader.read({ start: 0, end: bytes.length, path: '', subject: () => '' }, () => {
      for (let number = 0; number < subChunks; number++) reader.subChunk(addSubChunk(reader.facts, NOWHERE))
      if (hasBiomes) reader.biomes({ ...NOWHERE, blob: null, storages: [], columns: null }, form, form)
      if (hasBorder) reader.border()
      reader.blockEntities()
    })
    if (reader.facts.isExact) return reader.facts
  }
  return null
}

/** Fields whose one child is the list of the payload's block entities. Throws a Fault past the limits of one record. */
export function blockEntitiesOf(bytes: Buffer, { blockEntities }: ChunkFacts): Fields {
  const cursor = new Cursor(new Tape())
  cursor.reset(bytes)
  cursor.tape.open(BLOCK_ENTITIES, 0)
  for (const { start } of blockEntities) {
    cursor.offset = start
    readCompound(cursor)
  }
  cursor.tape.closeAll(cursor.offset)
  return cursor.tape
}
