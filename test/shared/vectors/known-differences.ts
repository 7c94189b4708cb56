// Every place where gophertunnel and bedshark differ, and who sides with bedshark.
import type { Authority } from '../../../src/protocols/game/schema/corrections/correction.ts'

export interface KnownDifference {
  /** bedshark's field, where both read the same bytes and only the value differs. */
  value?: RegExp
  /** gophertunnel's field, where the two lose each other. The rest of that vector is not compared. */
  layout?: RegExp
  /** Every set of vectors in this range must show the difference. */
  from?: number
  to?: number
  /** GT here is a later gophertunnel. */
  sides: Authority[]
  /** What gophertunnel has. */
  theirs: string
}

// prettier-ignore
export const KNOWN_DIFFERENCES: KnownDifference[] = [
  // Mojang's bytes
  { value: /\.block_runtime_id$/, from: 975, sides: ['BDS'], theirs: 'the same bits, unsigned' },
  { value: /^start_game\.gamerules\.value$/, to: 1001, sides: ['BDS'], theirs: 'unsigned' },
  { value: /^game_rules_changed\.rules\.value$/, to: 827, sides: ['BDS', 'MD'], theirs: 'unsigned' },
  { value: /\.actions\.recipe_network_id$/, from: 471, to: 1001, sides: ['BDS'], theirs: 'unsigned at a grindstone' },
  { layout: /ItemStackRequest\..*(NumberOfCrafts|Pattern|FilterStrings|FilterCause)$/, from: 712, to: 712, sides: ['BDS'],
    theirs: 'times_crafted in the optional action, and none at a loom' },

  // Errors that gophertunnel mended later
  { layout: /^CameraAimAssistPresets\./, from: 776, to: 776, sides: ['BDS', 'GT'], theirs: 'the category groups of 766' },
  { layout: /^(Add|Remove)VolumeEntity\.EntityRuntimeID$/, to: 827, sides: ['GT', 'MJ'], theirs: '8 bytes' },
  { layout: /^ChangeMobProperty\.EntityUniqueID$/, from: 582, to: 827, sides: ['GT', 'MJ'], theirs: '8 bytes' },
  { layout: /^AgentAction\.Action$/, from: 582, to: 827, sides: ['GT', 'MJ', 'CP'], theirs: 'zigzag' },
  { layout: /^(MapCreateLockedCopy|OnScreenTextureAnimation)\./, to: 662, sides: ['GT', 'MJ'],
    theirs: 'ids 130 and 131 swapped' },
  { layout: /^ClientBoundDebugRenderer\.Type$/, from: 662, to: 662, sides: ['GT', 'CP'], theirs: 'a varint' },
  { layout: /^Event\.\(end\)$/, to: 471, sides: ['GT', 'CP'], theirs: 'no data, or less of it' },
  { layout: /^Event\.Event<WaxedOrUnwaxedCopperEvent>/, from: 582, to: 662, sides: ['GT', 'ES'], theirs: '2 bytes' },
  { layout: /^PlayerArmourDamage\.\(end\)$/, from: 712, to: 712, sides: ['GT', 'MD'], theirs: 'other bits for the slots' },
  { layout: /^ServerBoundDataDrivenScreenClosed\.FormID\?$/, from: 975, to: 975, sides: ['GT', 'MJ', 'CP', 'ES'],
    theirs: 'optional' },
  { layout: /^SubChunk\.HeightMapData$/, from: 471, to: 471, sides: ['GT', 'MD'], theirs: 'a height map of any length' },
  { value: /^event\.runtime_id$/, to: 662, sides: ['GT', 'CP', 'ES'], theirs: 'unsigned' },
  { value: /^event\.event_data\.color$/, from: 471, to: 662, sides: ['GT', 'ES'], theirs: 'the potion first' },
  { value: /^lectern_update\.position\.y$/, to: 471, sides: ['GT', 'PM', 'CP'], theirs: 'zigzag' },
  { value: /^lesson_progress\.action$/, from: 582, to: 827, sides: ['GT', 'MJ', 'CP'], theirs: 'a byte' },
  { value: /^play_sound\.coordinates\.y$/, to: 662, sides: ['BDS', 'GT'], theirs: 'zigzag' },
  { value: /^player_auth_input\.interaction_model$/, from: 582, to: 662, sides: ['GT', 'MJ', 'CP'], theirs: 'zigzag' },
  { value: /^player_auth_input\.transaction\.data\.block_position\.y$/, to: 827, sides: ['GT', 'MD'], theirs: 'zigzag' },
  { value: /^player_update_entity_overrides\.runtime_id$/, from: 827, to: 827, sides: ['GT', 'MJ', 'ES', 'CP'],
    theirs: 'unsigned' },
  { value: /^request_chunk_radius\.max_radius$/, from: 582, to: 827, sides: ['GT', 'ES'], theirs: 'zigzag' },
  { value: /^request_permissions\.permission_level$/, from: 582, to: 827, sides: ['GT', 'MJ', 'CP'], theirs: 'a byte' },
  { value: /^set_player_inventory_options\.\w*(tab|layout)$/, from: 662, to: 776, sides: ['GT', 'MD'], theirs: 'bytes' },
  { value: /^update_block_synced\.entity_unique_id$/, to: 662, sides: ['GT', 'MJ', 'CP'], theirs: 'zigzag' },
  { value: /^update_subchunk_blocks\.y$/, from: 471, to: 827, sides: ['GT', 'CP', 'PM'], theirs: 'zigzag' },
  { value: /^update_subchunk_blocks\.\w+\.position\.y$/, from: 471, to: 662, sides: ['GT', 'CP'], theirs: 'zigzag' },
  { value: /^hurt_armor\.armor_slots$/, from: 471, to: 1001, sides: ['GT', 'CP'], theirs: 'zigzag' },

  // Disputes
  { layout: /^CameraInstruction\.(Spline\.|DetachFromEntity)/, from: 924, sides: ['MJ', 'ES', 'CP', 'PM'],
    theirs: 'optional parts' },
  { value: /^camera_instruction\.spline\.(\w+\.ease_type|spline_identifier)$/, from: 924, sides: ['MJ', 'ES'],
    theirs: 'a presence byte, where the string begins' },
  { layout: /^CameraSpline\./, from: 924, sides: ['CP', 'ES'], theirs: 'an optional type, and eases that are always there' },
  { value: /^camera_spline\.splines\.(spline_type|\w+\.ease_type)$/, from: 924, sides: ['CP', 'ES'],
    theirs: 'a byte, where the string begins' },
  { layout: /^ClientBoundAttributeLayerSync\..*Operation\?$/, from: 975, sides: ['CP', 'ES'], theirs: 'an optional number' },
  { value: /^clientbound_attribute_layer_sync\..*_operation$/, from: 975, sides: ['CP', 'ES'],
    theirs: 'a presence byte, where the string begins' },
  { layout: /^ClientBoundAttributeLayerSync\..*Colour/, from: 975, sides: ['ES', 'PG'], theirs: 'a colour of 4 bytes' },
  { layout: /^ClientBoundDebugRenderer\.(Text|\(end\))$/, from: 898, sides: ['ES', 'MD'], theirs: 'no presence byte' },
  { layout: /^CompressedBiomeDefinitionList\./, from: 712, to: 776, sides: ['MD'], theirs: 'no length' },
  { layout: /^EducationSettings\.CanModifyBlocks$/, from: 582, sides: ['PM', 'ES'], theirs: 'not optional' },
  { layout: /^PrimitiveShapes\..*LineGapHeight\?$/, from: 2193, sides: ['CP', 'ES'], theirs: 'optional' },
  { layout: /^PlayerAuthInput\.ItemInteractionData\.HeldItem~$/, from: 2193, sides: ['MD', 'ES'],
    theirs: 'no hand, although its inventory_transaction has one in the same structure' },
  { layout: /^StartGame\.ForceExperimentalGameplay$/, to: 471, sides: ['GT', 'MJ', 'PM'], theirs: 'two plain bools' },
  { layout: /^StartGame\.ForceExperimentalGameplay$/, from: 844, to: 924, sides: ['GT', 'MJ', 'PM'], theirs: 'a bool' },
  { layout: /^SubChunk\.SubChunkEntries\.\w*HeightMapData$/, from: 2193, sides: ['MD'], theirs: 'rows with no lengths' },
  { layout: /^UpdatePlayerGameType\.Tick$/, from: 712, to: 712, sides: ['MD'], theirs: 'more than 32 bits' },
  { value: /^biome_definition_list\.biome_definitions\.biome_id$/, from: 827, sides: ['MD'], theirs: 'signed' },
  { value: /^resource_pack_chunk_request\.chunk_index$/, from: 1001, sides: ['MD'], theirs: 'signed' },
  { value: /^start_game\.seed$/, from: 582, sides: ['ES', 'MD'], theirs: 'signed' },
  { value: /^clientbound_map_item_data\.(pixels|decorations\.color_abgr)$/, from: 2169, sides: ['MD'],
    theirs: 'the same 4 bytes, big-endian' },
  { value: /^(primitive_shapes|server_script_debug_drawer)\..*color$/, from: 827, sides: ['MD'],
    theirs: 'the same 4 bytes, big-endian' },
]
