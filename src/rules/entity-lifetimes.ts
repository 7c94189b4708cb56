import { ABSENT, ROOT, type Fields } from '../model/fields.ts'
import type { ProblemKind } from '../model/problem.ts'
import { LIMITS } from '../support/limits.ts'
import { RecentTable } from '../support/recent-table.ts'
import { INTRODUCTIONS } from '../protocols/game/ids.ts'
import { entityIdAt, type EntityId } from '../protocols/game/names/entities.ts'
import { introducedEntity } from '../protocols/game/state/entity-table.ts'
import type { GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { frameOf, isFromServer, leadingRuntimeId, perSubClient, wholeFields, type Rule } from './rule.ts'

const EVIDENCE = "ViaBedrock's EntityPackets, which follows the game's client. No crash is known"
const UNKNOWN: ProblemKind = {
  code: 'session.unknown_entity',
  severity: 'warning',
  meaning: 'The server updates an entity that it never added, or has removed. Only the first such packet is marked',
  cause: 'The server sends updates to players who do not see the entity, or mixes up its two ids',
  evidence: EVIDENCE,
}
const ADDED_TWICE: ProblemKind = {
  code: 'session.entity_added_twice',
  severity: 'warning',
  meaning: 'An entity is added under a runtime id that is in use',
  cause: 'The server shows an entity again without removing it, or two plugins count ids apart',
  evidence: EVIDENCE,
}
const UNLISTED: ProblemKind = {
  code: 'session.player_not_listed',
  severity: 'warning',
  meaning: '`add_player` comes with no `player_list` entry for its UUID',
  cause: 'A plugin adds a non-player character, and sends its entry afterwards or not at all',
  evidence: "The player is not shown: gophertunnel's add_player.go",
}

/** Each begins with a runtime id, in every version. */
const UPDATES: ReadonlySet<string> = new Set([
  ...['move_entity', 'move_entity_delta', 'move_player', 'set_entity_motion', 'set_entity_data'],
  ...['entity_event', 'update_attributes', 'mob_effect', 'mob_equipment', 'mob_armor_equipment'],
])

/** Only the server's packets are judged: a client's may cross a removal on the way. */
export const ENTITY_LIFETIMES_RULE: Rule = {
  problems: [UNKNOWN, ADDED_TWICE, UNLISTED],
  packets: [...INTRODUCTIONS, 'remove_entity', 'change_dimension', 'player_list', ...UPDATES],
  create: perSubClient((game, subClient) => new Lifetimes(game, subClient)),
}

class Lifetimes implements Tracker {
  private playerId: EntityId | null = null
  /** A packet could not be read, or there are too many entities to follow. */
  private isLost = false
  /** By runtime id, the frame that added each entity. */
  private readonly added = new Map<EntityId, number>()
  private readonly runtimeIds = new Map<EntityId, EntityId>()
  /** By runtime id, how each of the latest went. Null once that has been reported. */
  private readonly gone = new RecentTable<EntityId, string | null>()
  private readonly listedPlayers = new Set<string>()

  constructor(
    private readonly game: GameState,
    private readonly subClient: number,
  ) {}

  see(record: TrackedRecord): void {
    if (this.isLost || !this.game.hasSeenAll || !isFromServer(record)) return
    const { name } = record.type
    if (UPDATES.has(name)) return this.update(record)
    const fields = wholeFields(record)
    this.isLost = Math.max(this.added.size, this.runtimeIds.size, this.listedPlayers.size) > LIMITS.entities
    if (fields === null) this.isLost = true
    else if (name === 'player_list') this.list(fields)
    else if (name === 'remove_entity')
      this.remove(entityIdAt(fields, ROOT + 1), `was removed in frame ${frameOf(record)}`)
    else if (name !== 'change_dimension') this.add(record, fields)
    else
      for (const id of this.runtimeIds.keys())
        this.remove(id, `left with the change of dimension in frame ${frameOf(record)}`)
  }

  private update(record: TrackedRecord): void {
    const id = leadingRuntimeId(record)
    if (this.playerId === null || id === this.playerId || !id || this.added.has(id)) return
    const fate = this.gone.get(id)
    // The players of a split screen share their entities.
    if (fate === null || this.game.knowledge.tables.entities.byRuntimeId(id) || wholeFields(record) === null) return
    const unadded = this.gone.size < LIMITS.entities ? 'was never added' : 'is not in the world'
    this.remember(id, null)
    record.report(UNKNOWN, `entity ${id} ${fate ?? unadded}; the client ignores this`)
  }

  private add(record: TrackedRecord, fields: Fields): void {
    const entity = introducedEntity(record, fields)
    if (entity === null) return void (this.isLost = true)
    const { runtimeId, uniqueId, isLocal } = entity
    if (isLocal) return void (this.playerId ??= runtimeId)
    const frame = this.added.get(runtimeId)
    if (frame !== undefined) {
      record.report(
        ADDED_TWICE,
        `entity ${runtimeId} was added in frame ${frame} and never removed; the client keeps one of the two`,
      )
    }
    this.added.set(runtimeId, frameOf(record))
    this.runtimeIds.set(uniqueId, runtimeId)
    const hasOwnList = this.playerId !== null && this.subClient === 0
    if (record.type.name !== 'add_player' || !hasOwnList || this.listedPlayers.has(fields.textOf('uuid'))) return
    record.report(
      UNLISTED,
      `no player_list entry has the UUID ${fields.textOf('uuid')}; the client does not show the player`,
    )
  }

  private remove(uniqueId: EntityId, fate: string): void {
    const id = this.runtimeIds.get(uniqueId)
    if (id === undefined) return
    this.runtimeIds.delete(uniqueId)
    this.added.delete(id)
    this.remember(id, fate)
  }

  private remember(id: EntityId, fate: string | null): void {
    this.gone.set(id, fate)
    this.gone.trim(LIMITS.entities)
  }

  /** Before 1.26.40 one action stands for all the entries. */
  private list(fields: Fields): void {
    const outer = fields.child('records')
    if (outer === ABSENT) return void (this.isLost = true)
    const entries = fields.field(outer).kind === 'list' ? outer : fields.child('records', outer)
    for (const entry of fields.children(entries)) {
      const action = fields.textOf('type', entry) || fields.textOf('type', outer)
      if (action === 'add') this.listedPlayers.add(fields.textOf('uuid', entry))
      else this.listedPlayers.delete(fields.textOf('uuid', entry))
    }
  }
}
