import type { Fields } from '../model/field.ts'
import type { ProblemKind } from '../model/problem.ts'
import { afterVarint } from '../model/wire.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import type { GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import {
  frameOf,
  isFromServer,
  isSpawn,
  leadingRuntimeId,
  perSubClient,
  serverFields,
  type SessionRule,
} from './rule.ts'

const NO_UPDATE: ProblemKind = {
  code: 'session.no_publisher_update',
  severity: 'warning',
  meaning: 'The player spawned and chunks came, with no `network_chunk_publisher_update`',
  cause: 'The server leaves the packet out',
  evidence: "The client shows no chunks: gophertunnel's network_chunk_publisher_update.go",
}
const OUT_OF_RANGE: ProblemKind = {
  code: 'session.chunk_out_of_range',
  severity: 'warning',
  meaning:
    'A chunk is beyond the published radius, both from the published centre and from the player. Only the first after each update is marked',
  cause: 'The radius was given in chunks and not in blocks, or the centre does not follow the player',
  evidence: "The chunk is dropped: ViaBedrock's ChunkTracker, which follows the game's client",
}

const UPDATE = 'network_chunk_publisher_update'
/** In chunks. Servers round the radius in different ways. */
const MARGIN = 2
/** A pitch and a yaw come before the position of `player_auth_input`. */
const ANGLES_SIZE = 8
const POSITION_SIZE = 12

interface Area {
  readonly x: number
  readonly z: number
  /** In blocks, like the centre. */
  readonly radius: number
  readonly frame: number
}

export const CHUNK_PUBLISHER_RULE: SessionRule = {
  problems: [NO_UPDATE, OUT_OF_RANGE],
  packets: ['start_game', 'play_status', UPDATE, 'level_chunk', 'player_auth_input', 'move_player', 'change_dimension'],
  create: perSubClient((game) => new Publisher(game)),
}

class Publisher implements Tracker {
  private playerId = NaN
  private readonly player = { x: NaN, z: NaN }
  /** The latest published area and the area before it, whose chunks may still be on their way. */
  private areas: readonly Area[] = []
  private reportedArea: Area | null = null
  private owesUpdate = false
  private hasSpawned = false
  private firstChunkFrame: number | null = null

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    const { bytes, type } = record
    if (type.name === 'player_auth_input') return this.moveTo(bytes, afterVarint(bytes, 0) + ANGLES_SIZE)
    if (type.name === 'move_player') {
      if (leadingRuntimeId(record) === this.playerId) this.moveTo(bytes, afterVarint(bytes, afterVarint(bytes, 0), 64))
      return
    }
    if (!isFromServer(record) || !this.game.hasSeenAll) return
    const fields = serverFields(record)
    if (type.name === UPDATE) return this.publish(record, fields)
    if (fields === null) return
    if (type.name === 'level_chunk') this.chunk(record, fields)
    else if (type.name === 'play_status') this.hasSpawned ||= isSpawn(record)
    else this.enterWorld(record, fields)
    if (!this.owesUpdate || !this.hasSpawned || this.firstChunkFrame === null) return
    this.owesUpdate = false
    record.report(
      NO_UPDATE,
      `chunks have come since frame ${this.firstChunkFrame} with no ${UPDATE}; the client shows none`,
    )
  }

  private enterWorld({ type, bytes }: TrackedRecord, fields: Fields): void {
    const isStart = type.name === 'start_game'
    const position = fields.child(isStart ? 'player_position' : 'position')
    if (position >= 0) this.moveTo(bytes, fields.start(position))
    if (!isStart) return
    this.playerId = fields.numberOf('runtime_entity_id')
    this.owesUpdate = this.areas.length === 0
  }

  private publish(record: TrackedRecord, fields: Fields | null): void {
    this.owesUpdate = false
    if (fields === null) return void (this.areas = [])
    const [x, z] = ['x', 'z'].map((axis) => fields.numberOf(axis, fields.child('coordinates')))
    const area = { x, z, radius: fields.numberOf('radius'), frame: frameOf(record) }
    const former = this.areas.find((other) => other.x !== x || other.z !== z || other.radius !== area.radius)
    this.areas = former === undefined ? [area] : [area, former]
  }

  private chunk(record: TrackedRecord, fields: Fields): void {
    // Proxies send empty chunks to end a loading screen, and to clear a world.
    if (fields.numberOf('sub_chunk_count') === 0 && Number.isNaN(fields.numberOf('highest_subchunk_count'))) return
    this.firstChunkFrame ??= frameOf(record)
    const [x, z] = [fields.numberOf('x'), fields.numberOf('z')]
    const distance = (from: { x: number; z: number }): number =>
      Math.max(Math.abs(x - Math.floor(from.x / 16)), Math.abs(z - Math.floor(from.z / 16)))
    const lacks = (area: Area): boolean => Math.min(distance(area), distance(this.player)) > area.radius / 16 + MARGIN
    const [latest] = this.areas
    if (latest === undefined || !this.areas.every(lacks)) return
    const column = contextOf(record)?.chunks?.column
    if (column) column.isOutOfRange = true
    if (latest === this.reportedArea) return
    this.reportedArea = latest
    const area = `the ${latest.radius} blocks around (${latest.x}, ${latest.z}) that frame ${latest.frame} published`
    record.report(OUT_OF_RANGE, `chunk (${x}, ${z}) is outside ${area}; the client drops it`)
  }

  /** The position is read from the bytes, because decoding every movement would slow a filtered run. */
  private moveTo(bytes: Buffer, start: number): void {
    if (start + POSITION_SIZE > bytes.length) return
    this.player.x = bytes.readFloatLE(start)
    this.player.z = bytes.readFloatLE(start + 8)
  }
}
