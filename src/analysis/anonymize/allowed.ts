// The lists of what --anonymize keeps. Any other text is replaced.

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/))

export const VERSION = /^(?:\*|\d{1,2}(?:\.\d{1,3}){1,2}|[01]\.\d{1,2}\.\d{1,3}\.\d{1,2})$/
export const IDENTIFIER = /^[a-z][\w.:/-]*$/
export const VANILLA_IDENTIFIER = /^minecraft:[a-z\d_.]+$/
/** Finds a URL, a host name, a port, an IP address, a UUID or a long id inside an identifier. */
export const HOST_OR_ID = new RegExp(
  [
    '://',
    '(?:^|[:/_])(?:www|play|mc|pe|bedrock|cdn|api)\\.[\\w-]+\\.\\w',
    '[a-z\\d]\\.(?:[a-z]{2}|com|net|org|xyz|dev|app|fun|pro|top|biz|info|club|host|site|live|games|cloud|space|online|network|local|lan)(?:$|[:/])',
    '\\.[\\w-]+:\\d{4,5}\\b',
    '\\d+(?:\\.\\d{1,3}){3}',
    '[\\da-f]{8}[-_][\\da-f]{4}[-_][\\da-f]{4}',
    '\\d{12}|[\\da-f]{16}',
  ].join('|'),
  'i',
)
export const PROTOCOL_WORD = /^(?:[a-z][A-Za-z_]*|True|False)$/
/** Matches the translation key of one of the game's own messages, unless it ends like a host name. */
export const TRANSLATION_KEY =
  /^(?:\xc2\xa7.)*%?(?:multiplayer|commands|death|disconnect|disconnectionScreen|chat\.type|gameMode|tile|item|entity)(?:\.[A-Za-z_]+)+(?<!\.(?:com|net|org|io|gg|de|ru))(?:\xc2\xa7.)*$/

/** The fields whose text is one of the protocol's fixed words. */
export const WORD_FIELDS = words(`
  response_status_name raw tip system_message text_object_whisper text_object_announcement text_object chat whisper
  announcement translate popup jukebox_popup arm_size piece_type trusted permission_level type output_type
  descriptor_type display_slot criteria_name entry_type_name swing_source ease_type spline_type close_reason
  legacy_type bool_operation float_operation colour_operation`)

/** The fields that name a kind of thing, in any packet. */
export const IDENTIFIER_FIELDS = words(`
  entity_type particle_name sound_id sound_event biome_name default_biome biome_identifier can_place_on can_destroy
  tag block recipe_id recipes animation next_state controller string_list parameter_name pattern material preset_id
  current_feature`)

/** The packets whose `name` and `id` fields also name a kind of thing. */
export const PACKETS_OF_IDENTIFIERS = words(`
  start_game add_entity update_attributes crafting_data game_rules_changed available_commands play_sound stop_sound
  creative_content item_component item_registry dimension_data feature_registry camera_presets voxel_shapes`)

/** The packets whose NBT defines the server's blocks, items, biomes and entities. */
export const REGISTRIES = words(`
  start_game item_registry item_component biome_definition_list available_entity_identifiers jigsaw_structure_data
  camera_presets camera_instruction sync_entity_property`)

export const TRANSLATED_FIELDS = words('message filtered_message message_id cause')
export const JSON_FIELDS = words('data action_json skin_resource_pack geometry_data animation_data molang_variables')
/** These fields hold what a player typed, so even a short text loses its punctuation. */
export const TYPED_FIELDS = words('message filtered_message command text Text FilteredText')
export const PIXEL_FIELDS = words('pixels client_pixels')
/** The anonymizer learns from these fields which hosts and names to look for in other text. */
export const HOST_FIELDS = words('server_address ServerAddress')
export const NAME_FIELDS = words('username source_name xuid xbox_user_id displayName xname ThirdPartyName XUID xid')
/** The packets that hold such fields, with their ids, which have never changed. */
export const WITH_NAMES: Readonly<Record<string, number>> = {
  login: 1,
  text: 9,
  add_player: 12,
  player_list: 63,
  transfer: 85,
  sub_client_login: 94,
}
/** The numbers to replace: a world's seed, and blob hashes, which could confirm a guess at the text of a sign. */
export const IDENTIFYING_NUMBERS = words('seed hash hashes blobs blob_id missing have')

export const NBT_NAMES = words(`
  id x y z isMovable BlockEntityVersion Items Item Slot Count Damage Name WasPickedUp Block name states version val
  tag display Lore ench lvl RepairCost Unbreakable customColor CanDestroy CanPlaceOn CustomName Findable LootTable
  LootTableSeed pairx pairz pairlead forceunpair FrontText BackText Text TextOwner FilteredText SignTextColor
  IgnoreLighting HideGlowOutline PersistFormatting IsWaxed TextIgnoreLegacyBugResolved LockedForEditingBy pages text
  photoname title author xuid generation Base Patterns Pattern Color Type color Rotation SkullType MouthMoving
  MouthTickCount DoingAnimation BurnDuration BurnTime CookTime StoredXPInt FuelAmount FuelTotal Command LastOutput
  LastOutputParams TrackOutput SuccessCount TickDelay ExecuteOnFirstTick LPCommandMode LPCondionalMode LPRedstoneMode
  LastExecution Version auto conditionMet conditionalMode powered EntityIdentifier Delay MinSpawnDelay MaxSpawnDelay
  SpawnCount SpawnRange MaxNearbyEntities RequiredPlayerRange DisplayEntityWidth DisplayEntityHeight
  DisplayEntityScale ItemRotation ItemDropChance PlantBlock RecordItem note primary secondary facing book hasBook
  page totalPages PotionId PotionType CustomColor TransferCooldown OutputSignal Progress LastProgress State NewState
  Sticky AttachedBlocks BreakBlocks movingBlock movingBlockExtra pistonPosX pistonPosY pistonPosZ Occupants
  ShouldSpawnBees sherds Fireworks Flight Explosions FireworksItem FireworkColor FireworkFade FireworkFlicker
  FireworkTrail FireworkType map_uuid map_name_index map_display_players Trim Material chargedItem Recipes
  TierExpRequirements buyA buyB buyCountA buyCountB sell demand maxUses uses netId priceMultiplierA priceMultiplierB
  rewardExp tier traderExp slots slotNumber acceptedItems slotItem item Aux format_version size structure
  structure_world_origin block_indices entities palette default block_palette block_position_data block_entity_data
  identifier Pos Motion UniqueID minecraft:item_lock minecraft:keep_on_death`)

export const BLOCK_ENTITY_IDS = words(`
  Banner Barrel Beacon Bed Beehive Bell BlastFurnace BrewingStand BrushableBlock CalibratedSculkSensor Campfire
  Cauldron Chest ChiseledBookshelf CommandBlock Comparator Conduit Crafter CreakingHeart DaylightDetector
  DecoratedPot Dispenser Dropper EnchantTable EndGateway EndPortal EnderChest FlowerPot Furnace GlowItemFrame
  HangingSign Hopper ItemFrame JigsawBlock Jukebox Lectern Lodestone MobSpawner MovingBlock Music NetherReactor
  PistonArm SculkCatalyst SculkSensor SculkShrieker Shelf ShulkerBox Sign Skull Smoker SporeBlossom StructureBlock
  TrialSpawner Vault`)

/** The keys of tokens, forms, raw text and skin geometry. */
export const JSON_KEYS = words(`
  chain Certificate Token AuthenticationType alg x5u typ kid aud iss sub iat nbf exp cpk ipt mid tid xid xname leguuid
  identity identityPublicKey certificateAuthority randomNonce extraData displayName XUID titleId sandboxId salt
  signedToken AnimatedImageData AnimationExpression ArmSize CapeData CapeId CapeImageHeight CapeImageWidth
  CapeOnClassicSkin ClientEditorConnectionIntent ClientIsEditorCapable ClientRandomId
  CompatibleWithClientSideChunkGen CurrentInputMode DefaultInputMode DeviceId DeviceModel DeviceOS FilterProfanity
  Frames GameVersion GraphicsMode GuiScale Image ImageHeight ImageWidth IsDefault IsEditorMode IsPartyLeader
  LanguageCode MaxViewDistance MemoryTier Nonce OverrideSkin PackId PartyId PersonaPieces PersonaSkin PieceId
  PieceType PieceTintColors Colors PlatformOfflineId PlatformOnlineId PlatformType PlatformUserId PlayFabId
  PremiumSkin ProductId ProfileHash SelfSignedId ServerAddress SkinAnimationData SkinColor SkinData SkinGeometryData
  SkinGeometryDataEngineVersion SkinId SkinImageHeight SkinImageWidth SkinResourcePatch ThirdPartyName
  ThirdPartyNameOnly TrustedSkin Type UIProfile
  type title content buttons elements button1 button2 text image data icon placeholder default options steps min max
  step submit tooltip rawtext translate with selector score name objective
  format_version geometry minecraft:geometry description identifier texture_width texture_height texturewidth
  textureheight visible_bounds_width visible_bounds_height visible_bounds_offset bones parent pivot rotation cubes
  origin size uv uv_size inflate mirror locators poly_mesh normalized_uvs normals polys positions uvs
  animated_face animated_32x32 animated_128x128`)

/** The values that may stay, by key. */
export const JSON_VALUES: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    type: /^(?:form|modal|custom_form|label|header|divider|button|input|toggle|slider|step_slider|dropdown|path|url)$/,
    default: /^geometry\.humanoid\.custom(?:Slim)?$/,
    identifier: /^geometry\.(?:cape|humanoid\.custom(?:Slim)?)$/,
    translate: TRANSLATION_KEY,
    alg: /^[A-Z]{2}\d{3}$/,
    typ: /^JWT$/,
    aud: /^api:\/\/auth-minecraft-services\/multiplayer$/,
    iss: /^Mojang$/,
    ArmSize: /^(?:wide|slim)$/,
    PieceType: /^persona_[a-z_]+$/,
    GameVersion: VERSION,
    format_version: VERSION,
  }),
)
/** Long JSON numbers are replaced as ids, apart from these times. */
export const JSON_TIMES = words('iat nbf exp')
/** Claims that are base64, of pixels or of JSON. */
export const IMAGE_CLAIMS = words('SkinData CapeData Image')
export const ENCODED_JSON_CLAIMS = words('SkinResourcePatch SkinGeometryData SkinAnimationData')

/** Below the game layer: the fields that hold a protocol's fixed words, and the 64-bit fields that are not ids. */
export const LOWER_WORDS = words(
  'cipher compression method media setup ice_options type transport protocol edition game_mode',
)
export const LOWER_WORD = /^[A-Za-z][A-Za-z /-]*(?:\d{1,3}[A-Za-z /-]*){0,2}$/
export const LOWER_LABELS = words('ReliableDataChannel UnreliableDataChannel')
export const LOWER_COUNTERS = /time|sequence/
