import type { ProblemKind } from '../model/problem.ts'
import { TABLE_VALIDITY, type SessionRule } from './rule.ts'
import { ENDING_RULE } from './ending.ts'
import { BIOME_IDS_RULE, CHUNK_SHAPE_RULE, SUB_CHUNK_REQUESTS_RULE } from './chunk-shape.ts'
import { BLOB_RESPONSES_RULE, CACHED_CHUNKS_RULE } from './blob-cache.ts'
import { CHUNK_PUBLISHER_RULE } from './chunk-publisher.ts'
import { COMMANDS_RULE } from './commands.ts'
import { DIRECTIONS_RULE } from './directions.ts'
import { ENTITY_LIFETIMES_RULE } from './entity-lifetimes.ts'
import { ANSWERS_RULE } from './answers.ts'
import { DECLARATIONS_RULE } from './declarations.ts'
import { FIELD_RULE } from './fields/field-rule.ts'
import { JOIN_ORDER_RULE } from './join-order.ts'
import { RECIPES_RULE } from './recipes.ts'
import { USER_PROBLEMS } from './user-problems.ts'
import { WINDOW_TURNS_RULE } from './window-turns.ts'
import { WORLD_RULE } from './world.ts'
import { ITEM_IDS_RULE } from './item-ids.ts'
import { ITEM_REGISTRY_RULE, SAME_DIMENSION_RULE, START_ORDER_RULE } from './packet-order.ts'
import { MENUS_RULE } from './menus.ts'
import { PACK_PIECES_RULE } from './pack-pieces.ts'
import { STALLED_JOIN_RULE } from './stalled-join.ts'
import { VIOLATION_RULE } from './violation.ts'
import { WINDOWS_RULE } from './windows.ts'

/** Every session rule. They see a packet in this order, after the trackers that fill the connection's tables. */
export const RULES: readonly SessionRule[] = [
  TABLE_VALIDITY,
  FIELD_RULE,
  VIOLATION_RULE,
  STALLED_JOIN_RULE,
  START_ORDER_RULE,
  ITEM_REGISTRY_RULE,
  ITEM_IDS_RULE,
  MENUS_RULE,
  COMMANDS_RULE,
  SAME_DIMENSION_RULE,
  CHUNK_PUBLISHER_RULE,
  CHUNK_SHAPE_RULE,
  BIOME_IDS_RULE,
  CACHED_CHUNKS_RULE,
  BLOB_RESPONSES_RULE,
  SUB_CHUNK_REQUESTS_RULE,
  PACK_PIECES_RULE,
  WINDOWS_RULE,
  WINDOW_TURNS_RULE,
  DECLARATIONS_RULE,
  JOIN_ORDER_RULE,
  ANSWERS_RULE,
  RECIPES_RULE,
  WORLD_RULE,
  ENTITY_LIFETIMES_RULE,
  DIRECTIONS_RULE,
  ENDING_RULE,
]

export const SESSION_PROBLEMS: Readonly<Record<string, ProblemKind>> = Object.fromEntries(
  [...RULES.flatMap(({ problems }) => problems), ...Object.values(USER_PROBLEMS)].map((kind) => [kind.code, kind]),
)
