import { ABSENT, ROOT, type Fields, type NamedId } from '../../../model/field.ts'
import { COMMON_PROBLEMS } from '../../../model/problem.ts'
import type { LayerRecord } from '../../../model/record.ts'
import { LIMITS } from '../../../support/limits.ts'
import { entityIdAt, type Entity, type EntityId } from '../names/entities.ts'
import { INTRODUCTIONS } from '../names/ids.ts'
import { nameAt, serverTracker, shortName } from './server-facts.ts'
import type { TrackerType } from './tracker.ts'

/** The type of an entity whose packet states no type. */
const TYPES: Readonly<Record<string, string>> = {
  start_game: 'minecraft:player',
  add_player: 'minecraft:player',
  add_item_entity: 'minecraft:item',
  add_painting: 'minecraft:painting',
}

/** Learns which entity each runtime id and unique id stands for. */
export const ENTITY_TABLE: TrackerType = serverTracker(
  [...INTRODUCTIONS, 'remove_entity', 'change_dimension'],
  (record, fields, server) => {
    const { entities } = server.tables
    if (record.type.name === 'change_dimension') return server.learn({ entities: entities.onlyLocal() })
    const entity = introducedEntity(record, fields)
    if (entity === null) {
      const removed = idOf(fields, 'unique')
      return server.learn({
        entities: entities.without(removed === null ? undefined : entities.byUniqueId(removed)),
      })
    }
    const added = entities.with(entity)
    if (added.size <= LIMITS.entities) server.learn({ entities: added })
    else
      record.report(COMMON_PROBLEMS.recordLimit, `the entity gets no name: it is past the limit of ${LIMITS.entities}`)
  },
)

/** The entity that a packet adds, or null. */
export function introducedEntity({ type, side, header, origin }: LayerRecord, fields: Fields): Entity | null {
  if (!INTRODUCTIONS.has(type.name)) return null
  const [runtimeId, uniqueId] = [idOf(fields, 'runtime'), idOf(fields, 'unique')]
  if (runtimeId === null || uniqueId === null) return null
  const isLocal = type.name === 'start_game'
  const stated = nameAt(fields, fields.child(type.name === 'add_player' ? 'username' : 'entity_type'))
  const player = isLocal && header?.target === 0 ? side?.connection.player : null
  const name = stated ?? (player ? shortName(player) : (TYPES[type.name] ?? ''))
  return { runtimeId, uniqueId, name, isLocal, subClient: header?.target ?? 0, frame: origin.stamp.number }
}

/** Versions call the two ids by many names, so each is found by its `idOf`. */
function idOf(fields: Fields, kind: NamedId): EntityId | null {
  const row = fields.children(ROOT).find((child) => fields.field(child).idOf === kind) ?? ABSENT
  return row === ABSENT ? null : entityIdAt(fields, row)
}
