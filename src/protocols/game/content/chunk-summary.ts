import type { SummaryLine } from '../../../model/record.ts'
import { count, cut } from '../../../support/text.ts'
import { AIR } from '../names/block-states.ts'
import { biomeName, type Tables } from '../names/tables.ts'
import type { ChunkFacts, SubChunk } from './chunk-facts.ts'
import { readPalette } from './palette.ts'
import { indexAt } from './storage.ts'

const SHOWN_BLOCKS = 3
const LONGEST_NAME = 40

/** Says what a packet holds: "4 sub-chunks (palette bedrock, dirt, stone, …), biome plains, 2 block entities". */
export function describeChunks(bytes: Buffer, facts: ChunkFacts, tables: Tables, line: SummaryLine): void {
  const { column, subChunks, biomes, blockEntities, unknownBlobs } = facts
  const filled = subChunks.filter(({ blocks }) => blocks !== null && blocks.version !== null)
  const inBlobs = subChunks.filter(({ blocks }) => blocks === null).length
  if (column?.isRequested) line.fact().text('sub-chunks on request')
  else if (column?.filled === 0) line.fact().text('no sub-chunks')
  if (filled.length > 0) describePalettes(bytes, filled, tables, line.fact().text(count(filled.length, 'sub-chunk')))
  if (inBlobs > 0) line.fact().text(`${count(inBlobs, 'sub-chunk')} in blobs`)
  if (biomes.length > 0) {
    const [{ storages, columns, blob }] = biomes
    // The biome of the lowest corner stands for the chunk.
    const [lowest] = storages
    const id = columns === null ? lowest && readPalette(bytes, lowest)[indexAt(bytes, lowest, 0)] : bytes[columns]
    if (typeof id === 'number') line.fact().text(`biome ${cut(biomeName(tables, id) ?? String(id), LONGEST_NAME)}`)
    else if (blob !== null && column !== null) line.fact().text('biomes in a blob')
  }
  const { length } = blockEntities
  if (length > 0) line.fact().text(count(length, 'block entity', 'block entities'))
  if (unknownBlobs.length > 0) line.fact().text(count(unknownBlobs.length, 'unknown blob'))
}

/** The first few names in the palettes, which may list blocks that no cell has. */
function describePalettes(bytes: Buffer, subChunks: readonly SubChunk[], tables: Tables, line: SummaryLine): void {
  const names: string[] = []
  for (const { blocks } of subChunks) {
    if (!blocks?.layers?.length) continue
    for (const entry of readPalette(bytes, blocks.layers[0])) {
      const name = (typeof entry === 'number' ? tables.blocks(entry) : entry)?.name
      if (name === undefined || name === AIR.name || names.includes(name)) continue
      if (names.length === SHOWN_BLOCKS) return void line.text(', …)')
      line.text(names.push(name) === 1 ? ' (palette ' : ', ').text(cut(name.replace('minecraft:', ''), LONGEST_NAME))
    }
  }
  if (names.length > 0) line.text(')')
}
