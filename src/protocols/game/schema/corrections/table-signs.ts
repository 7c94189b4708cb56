import type { Correction } from './correction.ts'
import { list, option } from './notation.ts'

/** From this protocol a block id may be a hash. Items and chunk palettes carry it signed, so it is signed everywhere. */
const HASHES = 582

const asSigned = { was: 'varint', is: 'signed_varint' }

/** Signed numbers that minecraft-data reads as unsigned. A `signed_varint` is a varint in two's complement. */
// prettier-ignore
export const signCorrections = (): Correction[] => [
  { at: 'BlockCoordinates.y', ...asSigned, to: 924, sources: ['BDS', 'GT'] },
  { at: 'packet_level_chunk.sub_chunk_count', ...asSigned, from: 475, sources: ['BDS', 'GT'] },
  { at: 'WindowIDVarint', ...asSigned, sources: ['CP', 'MD'] },
  { at: 'WindowType', was: 'u8', is: 'i8', to: 422, sources: ['CP', 'MD'] },
  { at: 'BiomeNoiseGradientSurface.first_octave', was: 'lu32', is: 'li32', from: 975, sources: ['GT', 'ES'] },

  // Block ids
  { at: 'packet_update_block.block_runtime_id', ...asSigned, from: HASHES, sources: ['BDS'] },
  { at: 'packet_update_block_synced.block_runtime_id', ...asSigned, from: HASHES, sources: ['BDS'] },
  { at: 'BlockUpdate.runtime_id', ...asSigned, from: HASHES, sources: ['BDS'] },
  { at: 'TransactionUseItem.block_runtime_id', ...asSigned, from: HASHES, sources: ['BDS'] },
  { at: 'ItemV4.block_runtime_id', ...asSigned, from: 975, sources: ['BDS'] },
  { at: 'ItemStackRequestInstanceDescriptor.block_runtime_id', ...asSigned, from: 2168, sources: ['BDS'] },
  ...['beach_block', 'foundation_block', 'sea_block'].map((block): Correction => (
    { at: `BiomeCappedSurface.${block}`, was: option('lu32'), is: option('li32'), from: 800, sources: ['BDS'] })),
  { at: 'BiomeMesaSurface.clay_material', was: 'lu32', is: 'li32', from: 800, sources: ['BDS'] },
  { at: 'BiomeMesaSurface.hard_clay_material', was: 'lu32', is: 'li32', from: 800, sources: ['BDS'] },
  { at: 'BiomeNoiseGradientSurface.non_replaceable_blocks', was: list('lu32'), is: list('li32'),
    from: 975, sources: ['BDS'] },
  { at: 'BiomeNoiseGradientSurface.gradient_blocks', was: list('lu32'), is: list('li32'),
    from: 975, to: 975, sources: ['BDS'] },
  { at: 'BiomeNoiseBlockSpecifier.block', was: 'lu32', is: 'li32', from: 1001, sources: ['BDS'] },
]
