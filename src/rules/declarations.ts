// What a packet names must have been declared earlier in the session.
import { ABSENT, ROOT, type Fields } from '../model/field.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { LIMITS } from '../support/limits.ts'
import { reportField } from './fields/field-check.ts'
import { firstPlayerOnly, quotedName, rowsAt, shortText, wholeFields, type SessionRule } from './rule.ts'

const UNDECLARED: ProblemKind = {
  code: 'session.undeclared',
  severity: 'warning',
  meaning:
    'A packet names a pack, an entity type, an objective, a window, a player or the like that was never declared. Only the first use of each is marked',
  cause: 'The declaration was left out or comes later, or the name is misspelt',
  evidence:
    'The session contradicts itself. ViaBedrock, which follows the game, ignores such packets. An undeclared soft enum crashed it: PowerNukkitX commit c8f622961',
}

/** A packet and a path in it. Several paths with `|` between them are one field in different versions. */
type PacketPath = `${string} ${string}`

export interface NameSpace {
  /** What a message calls such a name. */
  readonly noun: string
  readonly declaredBy: readonly PacketPath[]
  readonly removedBy?: readonly PacketPath[]
  readonly usedBy: readonly PacketPath[]
  /** What the receiver does, if it does more than ignore the packet. */
  readonly effect?: string
  /** Names that need no declaration. */
  readonly builtIn?: RegExp
  /** The part of a name that counts. */
  readonly keyOf?: (name: string) => string
  /** Whether the packet's use of a name counts. */
  readonly counts?: (fields: Fields, row: number) => boolean
}

export const NAME_SPACES: readonly NameSpace[] = [
  {
    noun: 'pack',
    // Some libraries write a UUID's bytes in another order, so the client's own spelling counts too.
    declaredBy: [
      'resource_packs_info texture_packs.uuid|behaviour_packs.uuid',
      'resource_pack_client_response resourcepackids',
    ],
    usedBy: [
      'resource_pack_data_info pack_id|package_id',
      'resource_pack_chunk_data pack_id|package_id',
      'resource_pack_chunk_request pack_id|package_id',
    ],
    keyOf: (id) => id.slice(0, 36).toLowerCase(),
  },
  {
    noun: 'entity type',
    declaredBy: ['available_entity_identifiers nbt.idlist.id'],
    usedBy: ['add_entity entity_type'],
    builtIn: /^minecraft:/,
    keyOf: (name) => (name.includes(':') ? name : `minecraft:${name}`),
  },
  {
    noun: 'objective',
    declaredBy: ['set_display_objective objective_name'],
    removedBy: ['remove_objective objective_name'],
    usedBy: ['set_score entries.objective_name|entries.entries.objective_name'],
    // The type of a score that is removed is absent or `remove`.
    counts: (fields, row) => !['', 'remove'].includes(fields.textOf('entry_type', parentOf(fields, row))),
  },
  {
    noun: 'window',
    declaredBy: ['container_open window_id', 'update_trade window_id', 'update_equipment window_id'],
    usedBy: ['container_set_data window_id'],
  },
  {
    noun: 'player',
    declaredBy: ['player_list records.uuid|records.records.uuid', 'add_player uuid'],
    usedBy: ['player_skin uuid'],
  },
  {
    noun: 'soft enum',
    declaredBy: ['available_commands dynamic_enums.name'],
    usedBy: ['update_soft_enum enum_type'],
    // Geyser updates its enum of teams whether or not a command uses it.
    builtIn: /^Geyser_/,
    effect: "the update may corrupt the client's list of commands",
  },
  {
    noun: 'camera preset',
    declaredBy: ['camera_presets presets.name'],
    usedBy: ['camera_presets presets.parent'],
    builtIn: /^(minecraft:.*)?$/,
  },
]

const packetOf = (place: PacketPath): string => place.split(' ')[0]

export const DECLARATIONS_RULE: SessionRule = {
  problems: [UNDECLARED],
  packets: NAME_SPACES.flatMap(({ declaredBy, removedBy = [], usedBy }) => [
    ...declaredBy,
    ...removedBy,
    ...usedBy,
  ]).map(packetOf),
  create: firstPlayerOnly((game) => new DeclaredNames(game)),
}

class DeclaredNames implements Tracker {
  /** Null once a declaration may have been missed. */
  private readonly known: (Set<string> | null)[] = NAME_SPACES.map(() => new Set())

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    if (!this.game.hasSeenAll) return
    const fields = wholeFields(record)
    NAME_SPACES.forEach((space, index) => {
      const {
        declaredBy,
        removedBy = [],
        usedBy,
        builtIn,
        keyOf = String,
        counts,
        effect = 'the receiver ignores it',
      } = space
      const isHere = (place: PacketPath): boolean => place.startsWith(`${record.type.name} `)
      const known = this.known[index]
      if (known === null || ![declaredBy, removedBy, usedBy].some((places) => places.some(isHere))) return
      if (fields === null || known.size > LIMITS.entities) {
        if (declaredBy.some(isHere)) this.known[index] = null
        return
      }
      const rowsOf = (places: readonly PacketPath[]): number[] =>
        places.filter(isHere).flatMap((place) =>
          place
            .split(' ')[1]
            .split('|')
            .flatMap((path) => rowsAt(fields, path)),
        )
      const nameAt = (row: number): string => keyOf(shortText(fields, row))
      for (const row of rowsOf(declaredBy)) known.add(nameAt(row))
      for (const row of rowsOf(removedBy)) known.delete(nameAt(row))
      const stray = rowsOf(usedBy).find(
        (row) =>
          !known.has(nameAt(row)) && !builtIn?.test(String(fields.value(row))) && (counts?.(fields, row) ?? true),
      )
      if (stray === undefined) return
      known.add(nameAt(stray))
      const lack = `no ${packetOf(declaredBy[0])} has declared that ${space.noun}`
      reportField(record, UNDECLARED, stray, `is ${quotedName(fields, stray)}, and ${lack}; ${effect}`)
    })
  }
}

/** The group that holds a row. Only a few rows come between them. */
function parentOf(fields: Fields, row: number): number {
  for (let parent = row - 1; parent >= ROOT; parent--) if (fields.next(parent) > row) return parent
  return ABSENT
}
