// The world that the server announces must be the world that it sends.
import type { Fields } from '../model/field.ts'
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { ChunkFacts } from '../protocols/game/content/chunk-facts.ts'
import { readPalette } from '../protocols/game/content/palette.ts'
import { entityIdAt } from '../protocols/game/names/entities.ts'
import { DIMENSIONS, heightOf } from '../protocols/game/names/tables.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import type { ConnectionEnd, GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { reportField } from './fields/field-check.ts'
import {
  firstPlayerOnly,
  frameOf,
  hasWholeTables,
  isFromServer,
  isSpawn,
  leadingRuntimeId,
  serverFields,
  type SessionRule,
} from './rule.ts'

const OWN = 'The session contradicts itself'
const UNKNOWN_DIMENSION: ProblemKind = {
  code: 'session.unknown_dimension',
  severity: 'error',
  meaning:
    '`start_game` or `change_dimension` names a dimension that is not 0, 1 or 2, and that `dimension_data` did not define',
  cause: "The server sends Java Edition's -1 for the nether, or the number of a world",
  evidence: 'The game crashes: ViaBedrock commit 08d68e2e',
}
const OTHER_DIMENSION: ProblemKind = {
  code: 'session.chunk_dimension',
  severity: 'warning',
  meaning: "The first chunks after `start_game` or a change of dimension are of another dimension than the player's",
  cause: "The server leaves the chunk's dimension at 0, or announces the wrong one",
  evidence: "The client ignores such chunks: gophertunnel's level_chunk.go",
}
const BLOCK_IDS: ProblemKind = {
  code: 'session.block_ids',
  severity: 'warning',
  meaning: 'The first chunks hold block indexes where `start_game` announced hashes, or the reverse',
  cause: '`block_network_ids_are_hashes` was copied from another server',
  evidence: `${OWN}. Old versions crashed on unknown blocks: PocketMine-MP commit f466fd556`,
}
const SPARE_BIOMES: ProblemKind = {
  code: 'session.biome_count',
  severity: 'error',
  meaning: 'From 1.19.30: a chunk has more than 25 biome sections, and more than its dimension is high',
  cause: 'The server still pads the biomes to the 32 sections of 1.17',
  evidence: 'The game crashes: Geyser pull 3350',
}
const NO_GROUND: ProblemKind = {
  code: 'session.no_spawn_chunk',
  severity: 'warning',
  meaning: 'The player spawned, and no chunk at or near the position of `start_game` ever came',
  cause: 'The server sends no chunks, or sends those around 0, 0 wherever the player is',
  evidence: `${OWN}. The player hangs in an empty world`,
}
const NO_BIOMES: ProblemKind = {
  code: 'session.no_biome_list',
  severity: 'warning',
  meaning: 'From 1.21.80: the player spawned and chunks came, and `biome_definition_list` never did',
  cause: 'The server leaves the packet out',
  evidence: `${OWN}: its chunks name biomes that it never defined`,
}
const REMOVED_SELF: ProblemKind = {
  code: 'session.player_removed',
  severity: 'warning',
  meaning: '`remove_entity` names the player of the connection',
  cause: 'The server tells every viewer, the player included',
  evidence: 'In 1.14 the game crashed: Dragonfly commit 23fc702cb',
}

/** Some servers send their chunks and biomes just after the spawn. */
const GRACE_SECONDS = 1.5
/** A few chunks of the former dimension may still be on their way. */
const LATE_CHUNKS = 16
/** The ids of a server are all of one sort, so its first few sub-chunks tell. */
const JUDGED_SUB_CHUNKS = 16
/** Far above the game's own states. A hash is this small once in 4,000 times. */
const LARGEST_INDEX = 1 << 20
const NEAR_CHUNKS = 2
/** 1.18 had 25 sections of biomes in every dimension, and later versions still take that many. */
const ALWAYS_ALLOWED_BIOMES = 25
const [BIOME_COUNT_PROTOCOL, BIOME_LIST_PROTOCOL] = [554, 800]

export const WORLD_RULE: SessionRule = {
  problems: [UNKNOWN_DIMENSION, OTHER_DIMENSION, BLOCK_IDS, SPARE_BIOMES, NO_GROUND, NO_BIOMES, REMOVED_SELF],
  packets: [
    ...['start_game', 'change_dimension', 'play_status', 'biome_definition_list', 'level_chunk', 'subchunk'],
    ...['move_player', 'player_auth_input', 'respawn', 'remove_entity', 'disconnect', 'transfer'],
  ],
  create: firstPlayerOnly((game) => new AnnouncedWorld(game)),
}

class AnnouncedWorld implements Tracker {
  private playerId = NaN
  /** Where `start_game` put the player, in blocks. Null once a chunk has come there, or the player was moved. */
  private start: { readonly x: number; readonly z: number; readonly frame: number } | null = null
  private spawn: Stamp | null = null
  private left: Stamp | null = null
  /** The client has moved since the spawn. A bot that only fetches the registries needs no world. */
  private isPlaying = false
  private hasBiomes = false
  private hasChunks = false
  private areHashes = false
  private judgedSubChunks = 0
  /** How many more chunks may be of another dimension. Infinity once a chunk of the player's dimension has come. */
  private lateChunks = 0

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    if (!isFromServer(record)) return void (this.isPlaying ||= this.spawn !== null)
    if (!this.game.hasSeenAll) return
    const { name } = record.type
    if (name === 'move_player') {
      if (leadingRuntimeId(record) === this.playerId) this.start = null
      return
    }
    if (name === 'disconnect' || name === 'transfer') this.left ??= record.origin.stamp
    if (name === 'respawn' || name === 'change_dimension') this.start = null
    this.hasBiomes ||= name === 'biome_definition_list'
    this.hasChunks ||= name === 'level_chunk'
    const fields = serverFields(record)
    if (fields === null) return void (this.start = null)
    const facts = contextOf(record)?.chunks
    if (facts) this.chunk(record, fields, facts)
    else if (name === 'start_game' || name === 'change_dimension') this.enter(record, fields)
    else if (isSpawn(record)) this.spawn ??= record.origin.stamp
    else if (
      name === 'remove_entity' &&
      contextOf(record)?.tables.entities.byUniqueId(entityIdAt(fields, 1))?.isLocal
    ) {
      reportField(record, REMOVED_SELF, 1, 'is the player itself, whom the client cannot remove')
    }
  }

  end(end: ConnectionEnd): void {
    const { spawn, start, game } = this
    const last = this.left ?? (end.closed ?? end).stamp
    if (spawn === null || !this.isPlaying || !game.hasSeenAll || last.elapsed - spawn.elapsed < GRACE_SECONDS) return
    const since = `the player spawned in frame ${spawn.number}`
    if (start !== null) {
      const place = `(${Math.floor(start.x)}, ${Math.floor(start.z)}), the start_game.player_position of frame ${start.frame}`
      end.report(
        NO_GROUND,
        's2c',
        `${since}, and no level_chunk came ${this.hasChunks ? `near ${place}` : 'at all'}; the world is empty`,
      )
    }
    if (!this.hasBiomes && this.hasChunks && Number(game.connection.protocol) >= BIOME_LIST_PROTOCOL) {
      end.report(
        NO_BIOMES,
        's2c',
        `${since}, and the server never sent biome_definition_list for the biomes of its chunks`,
      )
    }
  }

  private enter(record: TrackedRecord, fields: Fields): void {
    const dimension = fields.numberOf('dimension')
    this.lateChunks = record.type.name === 'start_game' ? 0 : LATE_CHUNKS
    if (
      DIMENSIONS[dimension] === undefined &&
      !this.game.server.tables.heights.has(dimension) &&
      hasWholeTables(this.game)
    ) {
      reportField(
        record,
        UNKNOWN_DIMENSION,
        fields.child('dimension'),
        `is ${dimension}, which is not defined; the game crashes`,
      )
    }
    if (record.type.name !== 'start_game') return
    const position = fields.child('player_position')
    const [x, z] = [fields.numberOf('x', position), fields.numberOf('z', position)]
    this.start = Number.isFinite(x + z) ? { x, z, frame: frameOf(record) } : null
    this.playerId = fields.numberOf('runtime_entity_id')
    this.areHashes = fields.numberOf('block_network_ids_are_hashes') === 1
  }

  private chunk(record: TrackedRecord, fields: Fields, facts: ChunkFacts): void {
    const { column } = facts
    const { start, game } = this
    if (!hasWholeTables(game)) return
    if (facts.isExact && this.judgedSubChunks < JUDGED_SUB_CHUNKS) this.judgeBlockIds(record, fields, facts)
    if (column === null) return
    if (start && Math.max(Math.abs(column.x - start.x / 16), Math.abs(column.z - start.z / 16)) <= NEAR_CHUNKS)
      this.start = null

    const { tables } = game.server
    const stated = fields.numberOf('dimension')
    if (stated === tables.dimension || Number.isNaN(stated)) this.lateChunks = Infinity
    if (this.lateChunks-- === 0) {
      const fact = `is ${stated}, and the player is in dimension ${tables.dimension}`
      reportField(record, OTHER_DIMENSION, fields.child('dimension'), `${fact}; the client ignores such chunks`)
    }

    const sections = facts.biomes[0]?.storages.length ?? 0
    if (sections <= ALWAYS_ALLOWED_BIOMES || Number(game.connection.protocol) < BIOME_COUNT_PROTOCOL) return
    const height = heightOf(tables, facts.dimension, game.connection.protocol)?.count ?? Infinity
    if (sections <= height + 1) return
    const fact = `has ${sections} biome sections, and the dimension is ${height} high`
    reportField(record, SPARE_BIOMES, fields.child('payload'), `${fact}; the game crashes`)
  }

  private judgeBlockIds(record: TrackedRecord, fields: Fields, { subChunks }: ChunkFacts): void {
    for (const { blocks } of subChunks) {
      const layer = blocks?.layers?.[0]
      if (layer === undefined || layer.isNbt || this.judgedSubChunks++ >= JUDGED_SUB_CHUNKS) continue
      const ids = readPalette(record.bytes, layer) as number[]
      const isStray = (id: number): boolean => this.areHashes === (id >= 0 && id < LARGEST_INDEX)
      // Among hashes, 0 and -2 stand for no block and the unknown block.
      if (
        !ids.every(isStray) ||
        ids.every((id) => id === 0 || id === -2) ||
        (this.areHashes && this.game.server.tables.blocks(ids[0]))
      )
        continue
      this.judgedSubChunks = Infinity
      const [sent, announced] = this.areHashes ? ['an index', 'hashes'] : ['a hash', 'indexes']
      const fact = `has the block id ${ids[0]}, which is ${sent}, and start_game.block_network_ids_are_hashes announced ${announced}`
      return reportField(
        record,
        BLOCK_IDS,
        Math.max(fields.child('payload'), fields.child('entries')),
        `${fact}; the client knows no such block`,
      )
    }
  }
}
