import { AS_IT_IS, type Correction } from './correction.ts'
import { container, named, numbered, option, select, words } from './notation.ts'

/** Sounds 0 to 327, as minecraft-data spells them in 431. */
const SOUNDS_OF_422 = `
  ItemUseOn Hit Step Fly Jump Break Place HeavyStep Gallop Fall Ambient AmbientBaby AmbientInWater Breathe Death
  DeathInWater DeathToZombie Hurt HurtInWater Mad Boost Bow SquishBig SquishSmall FallBig FallSmall Splash Fizz Flap
  Swim Drink Eat Takeoff Shake Plop Land Saddle Armor MobArmorStandPlace AddChest Throw Attack AttackNoDamage
  AttackStrong Warn Shear Milk Thunder Explode Fire Ignite Fuse Stare Spawn Shoot BreakBlock Launch Blast LargeBlast
  Twinkle Remedy Infect LevelUp BowHit BulletHit ExtinguishFire ItemFizz ChestOpen ChestClosed ShulkerBoxOpen
  ShulkerBoxClosed EnderChestOpen EnderChestClosed PowerOn PowerOff Attach Detach Deny Tripod Pop DropSlot Note Thorns
  PistonIn PistonOut Portal Water LavaPop Lava Burp BucketFillWater BucketFillLava BucketEmptyWater BucketEmptyLava
  ArmorEquipChain ArmorEquipDiamond ArmorEquipGeneric ArmorEquipGold ArmorEquipIron ArmorEquipLeather ArmorEquipElytra
  Record13 RecordCat RecordBlocks RecordChirp RecordFar RecordMall RecordMellohi RecordStal RecordStrad RecordWard
  Record11 RecordWait unknown1 Flop ElderGuardianCurse MobWarning MobWarningBaby Teleport ShulkerOpen ShulkerClose
  Haggle HaggleYes HaggleNo HaggleIdle ChorusGrow ChorusDeath Glass PotionBrewed CastSpell PrepareAttack PrepareSummon
  PrepareWololo Fang Charge CameraTakePicture LeashKnotPlace LeashKnotBreak Growl Whine Pant Purr Purreow
  DeathMinVolume DeathMidVolume unknown2 ImitateCaveSpider ImitateCreeper ImitateElderGuardian ImitateEnderDragon
  ImitateEnderman unknown3 ImitateEvocationIllager ImitateGhast ImitateHusk ImitateIllusionIllager ImitateMagmaCube
  ImitatePolarBear ImitateShulker ImitateSilverfish ImitateSkeleton ImitateSlime ImitateSpider ImitateStray ImitateVex
  ImitateVindicationIllager ImitateWitch ImitateWither ImitateWitherSkeleton ImitateWolf ImitateZombie
  ImitateZombiePigman ImitateZombieVillager BlockEndPortalFrameFill BlockEndPortalSpawn RandomAnvilUse
  BottleDragonBreath PortalTravel ItemTridentHit ItemTridentReturn ItemTridentRiptide1 ItemTridentRiptide2
  ItemTridentRiptide3 ItemTridentThrow ItemTridentThunder ItemTridentHitGround Default BlockFletchingTableUse
  ElemConstructOpen IceBombHit BalloonPop LtReactionIceBomb LtReactionBleach LtReactionEPaste LtReactionEPaste2
  LtReactionGlowStick LtReactionGlowStick2 LtReactionLuminol LtReactionSalt LtReactionFertilizer LtReactionFireball
  LtReactionMgsalt LtReactionMiscfire LtReactionFire LtReactionMiscexplosion LtReactionMiscmystical
  LtReactionMiscmystical2 LtReactionProduct SparklerUse GlowstickUse SparklerActive ConvertToDrowned BucketFillFish
  BucketEmptyFish BubbleUp BubbleDown BubblePop BubbleUpInside BubbleDownInside HurtBaby DeathBaby StepBaby BabySpawn
  Born BlockTurtleEggBreak BlockTurtleEggCrack BlockTurtleEggHatch TurtleLayEgg BlockTurtleEggAttack BeaconActivate
  BeaconAmbient BeaconDeactivate BeaconPower ConduitActivate ConduitAmbient ConduitAttack ConduitDeactivate
  ConduitShort Swoop BlockBambooSaplingPlace PreSneeze Sneeze AmbientTame Scared BlockScaffoldingClimb
  CrossbowLoadingStart CrossbowLoadingMiddle CrossbowLoadingEnd CrossbowShoot CrossbowQuickChargeStart
  CrossbowQuickChargeMiddle CrossbowQuickChargeEnd AmbientAggressive AmbientWorried CantBreed ItemShieldBlock
  ItemBookPut BlockGrindstoneUse BlockBellHit BlockCampfireCrackle Roar Stun BlockSweetBerryBushHurt
  BlockSweetBerryBushPick UICartographyTableTakeResult UIStoneCutterTakeResult BlockComposterEmpty BlockComposterFill
  BlockComposterFillSuccess BlockComposterReady BlockBarrelOpen BlockBarrelClose RaidHorn BlockLoomUse AmbientRaid
  UICartographyTableUse UIStoneCutterUse UILoomUse SmokerUse BlastFurnaceUse SmithingTableUse Screech Sleep FurnaceUse
  MooshroomConvert MilkSuspiciously Celebrate JumpPrevent AmbientPollinate BeeHiveDrip BeeHiveEnter BeeHiveExit
  BeeHiveWork BeeHiveShear HoneyBottleDrink AmbientCave Retreat ConvertToZombified Admire StepLava Tempt Panic Angry
  AmbientWarpedForest AmbientSoulsandValley AmbientNetherWastes AmbientBasaltDeltas AmbientCrimsonForest
  RespawnAnchorCharge RespawnAnchorDeplete RespawnAnchorSetSpawn RespawnAnchorAmbient SoulEscapeQuiet SoulEscapeLoud
  RecordPigstep LinkCompassToLodestone BlockSmithingTableUse EquipNetherite AmbientLoopWarpedForest
  AmbientLoopSoulsandValley AmbientLoopNetherWastes AmbientLoopBasaltDeltas AmbientLoopCrimsonForest
  AmbientAdditionWarpedForest AmbientAdditionSoulsandValley AmbientAdditionNetherWastes AmbientAdditionBasaltDeltas
  AmbientAdditionCrimsonForest`

const SOUNDS_FROM_510 = `
  imitate_bogged armor_crack_wolf armor_break_wolf armor_repair_wolf mace_smash_air mace_smash_ground
  trail_spawner_charge_activate trail_spawner_ambient_ominous ominous_item_spawner_spawn_item ominous_bottle_end_use
  mace_smash_heavy_ground ominous_item_spawner_spawn_item_begin - apply_effect_bad_omen apply_effect_raid_omen
  apply_effect_trial_omen ominous_item_spawner_about_to_spawn_item record_creator record_creator_music_box
  record_precipice vault_reject_rewarded_player imitate_drowned imitate_creaking bundle_insert_failed sponge_absorb -
  block_creaking_heart_trail creaking_heart_spawn activate deactivate freeze unfreeze open open_long close close_long
  imitate_phantom imitate_zoglin imitate_guardian imitate_ravager imitate_pillager place_in_water state_change
  imitate_happy_ghast unique_generic record_tears the_end_light_flash lead_leash lead_unleash lead_break unsaddle
  equip_copper record_lava_chicken`

const LAB_TABLE_SOUNDS = numbered(195, 'LtReactionGlowStick LtReactionGlowStick2 LtReactionLuminol LtReactionSalt')

const SOUND_UPDATE = option(
  container({
    type: named('varint', ['stop', 'set_volume', 'set_pitch', 'fade', 'seek_to', 'pause', 'resume']),
    _: select('type', {
      set_volume: container({ volume: 'lf32' }),
      set_pitch: container({ pitch: 'lf32' }),
      fade: container({ duration: 'lf32', target_volume: 'lf32' }),
      seek_to: container({ seconds: 'lf32' }),
    }),
  }),
)
const SOUND_UPDATE_SLOTS = ['stop', 'volume', 'pitch', 'fade', 'seek_to', 'pause', 'resume']

/** The names of sounds, and clientbound_update_sound_data. */
// prettier-ignore
export const soundCorrections = (): Correction[] => [
  { at: 'packet_level_sound_event.sound_id', to: 428, sources: ['BDS', 'CP', 'MD'],
    was: 'varint', is: named('varint', words(SOUNDS_OF_422)) },
  { at: 'SoundType', from: 431, to: 471, sources: ['BDS', 'CP', 'MD'],
    had: { 283: 'JumpPrevent' }, shift: { first: 195, last: 334, by: 4 }, names: LAB_TABLE_SOUNDS },
  { at: 'SoundType', from: 448, to: 471, sources: ['CP', 'PM', 'MD'],
    had: { 360: 'extinguish_candle' }, shift: { first: 360, by: 1 }, names: { 360: 'cake_add_candle', 363: null } },
  { at: 'SoundType', from: 630, to: 649, sources: ['CP', 'MD'],
    had: { 484: 'block_copper_bulb_turn_on' }, shift: { first: 484, by: 6 } },
  { at: 'SoundType', from: 729, to: 827, sources: ['CP', 'MD'],
    had: { 510: 'imitate_drowned' }, names: numbered(510, SOUNDS_FROM_510) },

  // Each of the seven places holds any one kind of update, and says which.
  { at: 'packet_clientbound_update_sound_data', from: 2168, to: 2193, sources: ['GT', 'PG'],
    was: { stop: option(container({ unused: 'varint' })),
      ...Object.fromEntries(SOUND_UPDATE_SLOTS.slice(1).map((slot) => [slot, AS_IT_IS])) },
    is: Object.fromEntries(SOUND_UPDATE_SLOTS.map((slot) => [slot, SOUND_UPDATE])) },
]
