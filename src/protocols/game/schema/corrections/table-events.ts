import type { Correction } from './correction.ts'
import { container, named, select, type Members, type Type } from './notation.ts'

const INTERACTION = { entity_type: 'zigzag32', entity_variant: 'zigzag32', entity_color: 'u8' }

/** The data of each kind of event. In 898 some numbers became a `byte` or a `short`; before, both were zigzag. */
function eventKinds(byte: Type, short: Type): Members {
  const blockUse = container({ interaction_type: byte, item_id: short })
  return {
    achievement_awarded: container({ achievement_id: byte }),
    entity_interact: container({ entity_unique_id: 'zigzag64', interaction_type: byte, ...INTERACTION }),
    portal_built: container({ dimension: 'zigzag32' }),
    portal_used: container({ from_dimension: 'zigzag32', to_dimension: 'zigzag32' }),
    mob_killed: container({
      killer_unique_id: 'zigzag64',
      victim_unique_id: 'zigzag64',
      killer_entity_type: 'zigzag32',
      damage_cause: 'zigzag32',
      trade_tier: 'zigzag32',
      trader_name: 'string',
    }),
    cauldron_used: container({ color: 'varint', contents_type: short, fill_level: short }),
    player_death: container({
      killer_id: 'zigzag32',
      killer_variant: 'zigzag32',
      damage_cause: 'zigzag32',
      in_raid: 'bool',
    }),
    boss_killed: container({ boss_unique_id: 'zigzag64', party_size: 'zigzag32', boss_type: 'zigzag32' }),
    command_executed: container({
      success_count: 'zigzag32',
      error_count: 'zigzag32',
      command_name: 'string',
      errors: 'string',
    }),
    mob_born: container({ entity_type: 'zigzag32', entity_variant: 'zigzag32', entity_color: 'u8' }),
    cauldron_block_used: blockUse,
    composter_block_used: blockUse,
    bell_block_used: container({ item_id: short }),
    actor_definition: container({ event_name: 'string' }),
    raid_update: container({ current_wave: 'zigzag32', total_waves: 'zigzag32', success: 'bool' }),
    target_block_hit: container({ redstone_level: 'zigzag32' }),
    piglin_barter: container({ item_id: 'zigzag32', was_targeting_player: 'bool' }),
    waxed_or_unwaxed_copper: container({ block_id: 'zigzag32' }),
    code_builder_runtime_action: container({ action: 'string' }),
    code_builder_scoreboard: container({ objective_name: 'string', score: 'zigzag32' }),
    item_used: container({ item_id: 'li16', item_aux: 'li32', use_method: 'li32', count: 'li32' }),
  }
}

/** The game stopped writing the data of these kinds, and no source says when. */
function retired(members: Members): Type {
  return ['optionalOnRemaining', { type: container(members) }]
}

const KINDS_TO_860 = {
  ...eventKinds('zigzag32', 'zigzag32'),
  agent_command: retired({ result: 'zigzag32', value: 'zigzag32', command: 'string', key: 'string', output: 'string' }),
  banner_pattern_removed: retired({
    item_id: 'zigzag32',
    item_aux: 'zigzag32',
    pattern_count: 'zigzag32',
    pattern_index: 'zigzag32',
    pattern_color: 'zigzag32',
  }),
  fish_bucketed: retired({ pattern: 'zigzag32', preset: 'zigzag32', entity_type: 'zigzag32', released: 'bool' }),
  pet_died: retired({
    killed_by_owner: 'bool',
    killer_unique_id: 'zigzag64',
    pet_unique_id: 'zigzag64',
    damage_cause: 'zigzag32',
    entity_type: 'zigzag32',
  }),
  player_movement_anomaly: retired({
    anomaly_type: 'u8',
    cheating_score: 'lf32',
    average_position_delta: 'lf32',
    total_position_delta: 'lf32',
    min_position_delta: 'lf32',
    max_position_delta: 'lf32',
  }),
  player_movement_corrected: retired({
    position_delta: 'lf32',
    cheating_score: 'lf32',
    score_threshold: 'lf32',
    distance_threshold: 'lf32',
    duration_threshold: 'zigzag32',
  }),
}
const KINDS_TO_662 = { ...KINDS_TO_860, entity_interact: container({ interaction_type: 'zigzag32', ...INTERACTION }) }
const KINDS_FROM_898 = { ...eventKinds('u8', 'li16'), none: 'void' }

/** The data of the packet `event`, which minecraft-data leaves as bytes. */
// prettier-ignore
export const eventCorrections = (): Correction[] => [
  { at: 'packet_event.event_data', to: 662, sources: ['GT', 'CP'],
    was: 'restBuffer', is: select('event_type', KINDS_TO_662, 'restBuffer') },
  { at: 'packet_event.event_data', from: 671, to: 860, sources: ['GT', 'CP', 'ES'],
    was: 'restBuffer', is: select('event_type', KINDS_TO_860, 'restBuffer') },
  { at: 'packet_event', from: 898, sources: ['GT', 'ES'],
    was: { event_data: 'restBuffer' },
    is: {
      event_data_type: named('varint', Object.keys(KINDS_FROM_898)),
      event_data: select('event_data_type', KINDS_FROM_898, 'restBuffer'),
    } },
  { at: 'packet_event.event_type', to: 422, sources: ['CP', 'MD'], had: { 18: null },
    names: { 18: 'actor_definition', 19: 'raid_update', 20: 'player_movement_anomaly', 21: 'player_movement_corrected' } },
]
