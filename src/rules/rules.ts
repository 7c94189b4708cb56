import type { ProblemKind } from '../model/problem.ts'
import { TABLE_VALIDITY, type SessionRule } from './rule.ts'
import { AFTERMATH_RULE } from './aftermath.ts'
import { BIOME_IDS_RULE, CHUNK_SHAPE_RULE, SUB_CHUNK_REQUESTS_RULE } from './chunk-shape.ts'
import { BLOB_RESPONSES_RULE, CACHED_CHUNKS_RULE } from './blob-cache.ts'
import { CHUNK_PUBLISHER_RULE } from './chunk-publisher.ts'
import { COMMANDS_RULE } from './commands.ts'
import { DIRECTIONS_RULE } from './directions.ts'
import { ENTITY_LIFETIMES_RULE } from './entity-lifetimes.ts'
import { ENUM_RANGES_RULE } from './enum-ranges.ts'
import { ITEM_IDS_RULE } from './item-ids.ts'
import { ITEM_REGISTRY_RULE, SAME_DIMENSION_RULE, START_ORDER_RULE } from './packet-order.ts'
import { MENUS_RULE } from './menus.ts'
import { PACK_PIECES_RULE } from './pack-pieces.ts'
import { STALLED_JOIN_RULE } from './stalled-join.ts'
import { VERSION_TRAPS_RULE } from './version-traps.ts'
import { VIOLATION_RULE } from './violation.ts'
import { WINDOWS_RULE } from './windows.ts'

/** Every session rule. They see a packet in this order, after the trackers that fill the connection's tables. */
export const RULES: readonly SessionRule[] = [
  TABLE_VALIDITY,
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
  ENUM_RANGES_RULE,
  VERSION_TRAPS_RULE,
  ENTITY_LIFETIMES_RULE,
  DIRECTIONS_RULE,
  AFTERMATH_RULE,
]

export const SESSION_PROBLEMS: Readonly<Record<string, ProblemKind>> = Object.fromEntries(
  RULES.flatMap(({ problems }) => problems).map((kind) => [kind.code, kind]),
)
