// What the clock drives on a live server. Two runs often agree by luck where a third will not, so once the runs show that
// timing matters, these rules are taken without further evidence.
import { CHUNK_PACKETS } from '../../../protocols/game/content/chunk-packets.ts'
import { memoised } from '../../../support/memoised.ts'
import { pairConversations, type Conversation } from '../conversation.ts'
import { both, type Both } from '../difference.ts'
import { CLOCK_PACKETS } from '../rules/defaults.ts'
import { ENTITY_IDS } from '../rules/names.ts'
import { NO_ENTITY } from '../shape.ts'
import type { Transcript } from '../transcript.ts'
import type { Lessons, Step } from './lessons.ts'

interface TimingRule {
  /** Tested against the names of the packets and fields that the runs have. */
  readonly names: RegExp
  readonly step: Step
  readonly reason: string
  /** The rule applies only if several players are connected. */
  readonly needsOthers?: true
  /** The rule applies only if one of the floats that it names has more than one value in a run. */
  readonly needsVariation?: true
}

/** Begins the reason of each rule that is taken without evidence, so that the user can tell which to try deleting. */
const ASSUMED = 'assumed: '

const MOVEMENT =
  /^(player_auth_input|move_entity(_delta)?|set_entity_motion|motion_prediction_hints|client_movement_prediction_sync|player_location|locator_bar)$/
const CHUNK_TRAFFIC = /^(subchunk_request|client_cache_blob_status|network_chunk_publisher_update)$/
/** A run that has none of these may be followed by one that has a few. */
const EVENTS = [
  'level_event',
  'level_sound_event',
  'entity_event',
  'animate',
  'remove_entity',
  'take_item_entity',
  'correct_player_move_prediction',
]
const EVENTS_REASON = 'follows from movement and physics'

/** A script may cause these packets, so they are compared exactly while the runs agree, and otherwise by shape as a whole. */
export const SCRIPTED_OR_RANDOM: readonly string[] = ['move_player', 'update_block', 'update_subchunk_blocks']

const TIMING_RULES: readonly TimingRule[] = [
  { names: MOVEMENT, step: 'shape', reason: 'movement is sampled on each tick' },
  { names: CHUNK_TRAFFIC, step: 'shape', reason: 'depends on how fast the chunks come' },
  { names: /^set_time$/, step: 'shape', reason: "sent on a timer; a command's answer is still compared exactly" },
  { names: /^start_game\.day_cycle_stop_time$/, step: 'shape', reason: 'some servers put the time of day here' },
  {
    names: /^(set_entity_data|update_attributes)$/,
    step: 'repeated',
    reason: "sent again whenever an entity's state changes",
  },
  {
    names: /^(add_(entity|item_entity|player)|mob_armor_equipment|player_skin)$/,
    step: 'repeated',
    reason: 'sent whenever an entity comes into view',
  },
  {
    names:
      /^add_(entity|item_entity|player)\.(position|velocity|pitch|(head_|body_)?yaw)$|^(play_sound\.coordinates|spawn_particle_effect\.position)$/,
    step: 'shape',
    reason: 'where something was at that moment',
  },
  {
    names:
      /\.metadata\[(flags(_extended)?|air|health|hurt_(time|direction)|target_eid|fuse_length|boundingbox_\w+)\]\.value$/,
    step: 'shape',
    reason: 'changes as the entity moves',
  },
  {
    names: /\.attributes\[minecraft:health\]\.(current|value)$/,
    step: 'shape',
    reason: 'changes when the entity falls or is hit',
  },
  {
    names: /\.attributes\[minecraft:movement\]\.(current|value)$/,
    step: 'shape',
    reason: 'changes when the entity sprints',
    needsVariation: true,
  },
  {
    names: /\.attributes\[minecraft:player\.(hunger|saturation|exhaustion)\]\.(current|value)$/,
    step: 'shape',
    reason: 'changes as the player moves',
    needsVariation: true,
  },
  {
    names: /^(mob_equipment|add_player\.held_item)$/,
    step: 'shape',
    reason: 'what another player held at that moment',
    needsOthers: true,
  },
]

/** These come from several sources, which the server serves in turn. So does every packet about an entity. */
const FROM_SEVERAL_SOURCES = /^(text|player_list|player_skin|update_block|block_entity_data)$/
/** With more packets that differ than this, the clock is a likelier cause than a change in the script. */
const FEW_DIFFERENCES = 6
/** The chunks of this many seconds may be missing from a slower run, within these shares of all. */
const LATE_CHUNKS = { seconds: 3, leastShare: 0.05, mostShare: 0.75 }
/** The margin is a share of the shortest connection, in seconds. Players see each other leave, which needs a wider one. */
const MARGIN = { share: 0.05, least: 0.5, leastWithOthers: 2, most: 3, mostShare: 0.2 }

/** Whether movement, chunks or events differ between the runs as they do on a live server. */
export function showsTiming(transcripts: Both<Transcript>): boolean {
  const isTimed = memoised(
    Infinity,
    (name: string) =>
      !CLOCK_PACKETS.includes(name) &&
      (MOVEMENT.test(name) ||
        CHUNK_TRAFFIC.test(name) ||
        CHUNK_PACKETS.has(name) ||
        EVENTS.includes(name) ||
        name === 'move_player'),
  )
  return pairConversations(both((which) => transcripts[which].conversations.values())).some((pair) => {
    /** Counts the keys that the timed packets of one run have more often than those of the other. */
    const unequalKeys = (keyOf: (transcript: Transcript, packet: number) => string | number): number => {
      const balances = new Map<string | number, number>()
      for (const which of ['a', 'b'] as const) {
        const transcript = transcripts[which]
        for (const packet of pair[which].packets()) {
          if (!isTimed(transcript.ruleOf(packet).name)) continue
          const key = keyOf(transcript, packet)
          balances.set(key, (balances.get(key) ?? 0) + (which === 'a' ? 1 : -1))
        }
      }
      return [...balances.values()].filter((balance) => balance !== 0).length
    }
    return (
      unequalKeys((transcript, packet) => transcript.ruleOf(packet).name) > 0 ||
      unequalKeys(({ table }, packet) => table.content(packet)) > FEW_DIFFERENCES
    )
  })
}

export function takeTimingRules(lessons: Lessons, transcripts: readonly Transcript[]): void {
  const conversations = transcripts.flatMap((transcript) => [...transcript.conversations.values()])
  const hasOthers = conversations.length > transcripts.length
  const assume = (name: string, step: Step, reason: string): void => lessons.take(name, step, ASSUMED + reason)
  lessons.set('interleaved', 1, `${ASSUMED}the order of unrelated packets depends on timing`)
  assume(ENTITY_IDS, 'shape', 'entities of one type cannot be told apart once they move')
  for (const name of EVENTS) assume(name, 'shape', EVENTS_REASON)

  const names = new Set<string>()
  const varying: string[] = []
  for (const [name, tally] of conversations.flatMap(({ shapes }) =>
    [...shapes.values()].flatMap(({ parts }) => [...parts]),
  )) {
    names.add(name)
    for (const [label, { lowest, highest }] of [...tally.parts.values()].flatMap(({ parts }) => [...parts])) {
      names.add(`${name}.${label}`)
      if (lowest < highest) varying.push(`${name}.${label}`)
    }
    const isAboutEntities = [...tally.parts.keys()].some((entity) => entity !== NO_ENTITY)
    if (tally.count > 1 && (isAboutEntities || FROM_SEVERAL_SOURCES.test(name))) {
      assume(name, 'unordered', 'comes from several sources, in no fixed order')
    }
  }
  for (const { names: pattern, step, reason, needsOthers, needsVariation } of TIMING_RULES) {
    if ((needsOthers && !hasOthers) || (needsVariation && !varying.some((name) => pattern.test(name)))) continue
    for (const name of names) if (pattern.test(name)) assume(name, step, reason)
  }
  if (!names.has('update_block')) assume('update_block', 'shape', 'the world changes by itself now and then')

  if ([...CHUNK_PACKETS.keys()].some((name) => names.has(name))) {
    takeChunksByPlace(lessons)
    const reason = `${ASSUMED}about the places of the last ${LATE_CHUNKS.seconds} seconds, which a slower run may not reach`
    lessons.set('unmatched_places', Math.max(...transcripts.map(latePlaces)), reason)
  }
  if (conversations.every(({ cut }) => cut === null)) {
    const shortest = conversations.reduce((least, { seconds }) => Math.min(least, seconds), Infinity)
    const wanted = Math.max(MARGIN.share * shortest, hasOthers ? MARGIN.leastWithOthers : MARGIN.least)
    const margin = Math.min(wanted, MARGIN.most, MARGIN.mostShare * shortest)
    lessons.set(
      'margin',
      Math.round(margin * 10) / 10,
      `${ASSUMED}seconds at the end of a connection that the other run may not reach`,
    )
  }
}

export function takeChunksByPlace(lessons: Lessons): void {
  lessons.take('chunks', 'unordered', 'chunks come as they are ready, so the world is compared by place')
}

function latePlaces(transcript: Transcript): number {
  const inConversation = ({ world, end }: Conversation): number => {
    const places = world
      .places()
      .filter(({ y, packet }) => y === null || transcript.ruleOf(packet).name !== 'level_chunk')
    const late = places.filter(({ packet }) => transcript.table.seconds(packet) > end - LATE_CHUNKS.seconds)
    return Math.floor(
      Math.min(Math.max(late.length, LATE_CHUNKS.leastShare * places.length), LATE_CHUNKS.mostShare * places.length),
    )
  }
  return [...transcript.conversations.values()].reduce((sum, conversation) => sum + inConversation(conversation), 0)
}
