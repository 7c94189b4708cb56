import { ABSENT, ROOT, type Fields } from '../model/field.ts'
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import { LIMITS } from '../support/limits.ts'
import { RecentTable } from '../support/recent-table.ts'
import { INTRODUCTIONS } from '../protocols/game/names/ids.ts'
import { Entities, entityIdAt, type EntityId } from '../protocols/game/names/entities.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import { introducedEntity } from '../protocols/game/state/entity-table.ts'
import type { ConnectionEnd, GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { frameOf, isFromServer, leadingRuntimeId, subClientOf, wholeFields, type SessionRule } from './rule.ts'

const EVIDENCE = "ViaBedrock's EntityPackets, which follows the game's client. No crash is known"
const UNKNOWN: ProblemKind = {
  code: 'session.unknown_entity',
  severity: 'warning',
  meaning: 'The server updates an entity that it has not added, or has removed. Only the first such packet is marked',
  cause: 'The server sends updates to players who do not see the entity, or mixes up its two ids',
  evidence: EVIDENCE,
}
const ADDED_LATE: ProblemKind = {
  code: 'session.entity_added_late',
  severity: 'note',
  meaning: 'An entity is added after packets that updated it, which `session.unknown_entity` has marked',
  cause: "The server sends an entity's metadata and attributes as it sets the entity up, as SerenityJS does",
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
  meaning: '`add_player` has no `player_list` entry for its UUID, neither before it nor in the next five seconds',
  cause: 'A plugin adds a non-player character, and sends no entry for it',
  evidence: "The entry holds the skin: gophertunnel's add_player.go. Geyser sends it late, and the player is shown",
}

/** Geyser fetches a skin before it sends the entry. */
const LISTING_SECONDS = 5

/** Each of these packets begins with a runtime id, in every version. */
const UPDATES: ReadonlySet<string> = new Set([
  ...['move_entity', 'move_entity_delta', 'move_player', 'set_entity_motion', 'set_entity_data'],
  ...['entity_event', 'update_attributes', 'mob_effect', 'mob_equipment', 'mob_armor_equipment'],
])

/** Only the server's packets are judged: a client's may cross a removal on the way. */
export const ENTITY_LIFETIMES_RULE: SessionRule = {
  problems: [UNKNOWN, ADDED_LATE, ADDED_TWICE, UNLISTED],
  packets: [...INTRODUCTIONS, 'remove_entity', 'change_dimension', 'player_list', ...UPDATES],
  create: (game) => new Lifetimes(game),
}

class Lifetimes implements Tracker {
  /** A packet could not be read, there are too many entities, or a split screen changed dimension twice. */
  private isLost = false
  private isSplitScreen = false
  /** The sub-clients that have had their `start_game`. */
  private readonly players = new Set<number>()
  /** By runtime id, how each of the latest entities went. Null once that has been reported. */
  private readonly gone = new RecentTable<EntityId, string | null>()
  /** The entities that were there before the latest change of dimension. */
  private left = { entities: Entities.NONE, subClient: 0, fate: '' }
  /** By runtime id, the frame of the first update of an entity that has yet to be added. */
  private readonly early = new RecentTable<EntityId, number>()
  private readonly listedPlayers = new Set<string>()
  /** By UUID, the players that are in the world and wait for their entry. */
  private readonly unlisted = new Map<string, { readonly id: EntityId; readonly stamp: Stamp }>()

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    if (this.isLost || !this.game.hasSeenAll || !isFromServer(record)) return
    const { name } = record.type
    if (UPDATES.has(name)) return this.update(record)
    const fields = wholeFields(record)
    const before = contextOf(record)?.tables.entities ?? Entities.NONE
    const subClient = subClientOf(record)
    if (name === 'start_game') this.players.add(subClient)
    this.isSplitScreen ||= subClient !== 0
    // On a split screen, an entity that one player loses may still be there for another.
    const removal = this.isSplitScreen ? null : `was removed in frame ${frameOf(record)}`
    if (fields === null || Math.max(before.size, this.listedPlayers.size, this.unlisted.size) >= LIMITS.entities)
      this.isLost = true
    else if (name === 'player_list') this.list(fields, subClient)
    else if (name === 'remove_entity')
      this.remember(before.byUniqueId(entityIdAt(fields, ROOT + 1))?.runtimeId, removal)
    else if (name !== 'change_dimension') this.add(record, fields, before)
    else if (this.isSplitScreen && this.left.fate !== '') this.isLost = true
    else
      this.left = { entities: before, subClient, fate: `left with the change of dimension in frame ${frameOf(record)}` }
  }

  end({ closed, stamp: last, report }: ConnectionEnd): void {
    if (this.isLost || !this.game.hasSeenAll) return
    for (const [uuid, { id, stamp }] of this.unlisted) {
      const isGone = this.game.server.tables.entities.byRuntimeId(id) === undefined
      if (isGone || (closed?.stamp ?? last).elapsed - stamp.elapsed < LISTING_SECONDS) continue
      const lack = `no player_list entry came for the add_player of frame ${stamp.number}, with the UUID ${uuid}`
      return report(UNLISTED, 's2c', `${lack}; the client has no skin for the player`)
    }
  }

  private update(record: TrackedRecord): void {
    const id = leadingRuntimeId(record)
    if (!id || this.game.server.tables.entities.byRuntimeId(id) || !this.players.has(subClientOf(record))) return
    if (this.left.subClient !== subClientOf(record) && this.left.entities.byRuntimeId(id)) return
    const fate = this.gone.get(id)
    if (fate === null || wholeFields(record) === null) return
    const unadded = this.gone.size < LIMITS.entities ? 'has not been added' : 'is not in the world'
    const reason = fate ?? (this.left.entities.byRuntimeId(id) ? this.left.fate : unadded)
    this.remember(id, null)
    if (reason === unadded) this.early.set(id, frameOf(record))
    this.early.trim(LIMITS.entities)
    record.report(UNKNOWN, `entity ${id} ${reason}; the client ignores this`)
  }

  private add(record: TrackedRecord, fields: Fields, before: Entities): void {
    const entity = introducedEntity(record, fields)
    if (entity === null || entity.isLocal) return
    // The table drops an entity whose unique id is used again. What the client does with it is not known.
    this.remember(before.byUniqueId(entity.uniqueId)?.runtimeId, null)
    this.gone.delete(entity.runtimeId)
    const earlyFrame = this.early.get(entity.runtimeId)
    this.early.delete(entity.runtimeId)
    if (earlyFrame !== undefined) {
      const fact = `entity ${entity.runtimeId} was not added until frame ${frameOf(record)}`
      record.report(ADDED_LATE, `${fact}, and the server has updated it since frame ${earlyFrame}`)
    }
    const twin = before.byRuntimeId(entity.runtimeId)
    if (twin?.isLocal === false && twin.subClient === entity.subClient) {
      const fact = `entity ${twin.runtimeId} was added in frame ${twin.frame} and never removed`
      record.report(ADDED_TWICE, `${fact}; the client keeps one of the two`)
    }
    const uuid = fields.textOf('uuid')
    if (
      record.type.name !== 'add_player' ||
      entity.subClient !== 0 ||
      !this.game.server.tables.hasStarted ||
      this.listedPlayers.has(uuid)
    )
      return
    this.unlisted.set(uuid, { id: entity.runtimeId, stamp: record.origin.stamp })
  }

  private remember(id: EntityId | undefined, fate: string | null): void {
    if (id !== undefined) this.gone.set(id, fate)
    this.gone.trim(LIMITS.entities)
  }

  /** Before 1.26.40 one action stands for all the entries. */
  private list(fields: Fields, subClient: number): void {
    if (subClient !== 0) return
    const outer = fields.child('records')
    if (outer === ABSENT) return void (this.isLost = true)
    const entries = fields.field(outer).kind === 'list' ? outer : fields.child('records', outer)
    for (const entry of fields.children(entries)) {
      const action = fields.textOf('type', entry) || fields.textOf('type', outer)
      this.unlisted.delete(fields.textOf('uuid', entry))
      if (action === 'add') this.listedPlayers.add(fields.textOf('uuid', entry))
      else this.listedPlayers.delete(fields.textOf('uuid', entry))
    }
  }
}
