// The game's published bounds and enums, as field checks.
import type { Fields } from '../../model/field.ts'
import type { Direction } from '../../model/json.ts'
import type { ProblemKind } from '../../model/problem.ts'
import { LAST_PUBLISHED_ENUMS } from '../../protocols/game/schema/bounds-table.ts'
import {
  gameBounds,
  isWithin,
  parseInterval,
  type BoundKind,
  type GameBound,
  type Interval,
} from '../../protocols/game/schema/bounds.ts'
import { METADATA_PACKETS } from '../../protocols/game/names/ids.ts'
import { count } from '../../support/text.ts'
import { quotedName } from '../rule.ts'
import type { FieldCheck, Judge } from './field-check.ts'

const PUBLISHED = "Mojang's protocol documentation, and Endstone's dump of the game's reader"
const OUT_OF_BOUNDS: ProblemKind = {
  code: 'session.out_of_bounds',
  severity: 'error',
  meaning: "A number, a length or a count is beyond what the game's reader takes in this version",
  cause: 'The sender passes on a value from a plugin, a player or Java Edition without clamping it',
  evidence: `${PUBLISHED}. From 1.21.130 the client leaves with no reason: Geyser issue 6093, PowerNukkitX pull 2984`,
}
const UNENFORCED_BOUND: ProblemKind = {
  ...OUT_OF_BOUNDS,
  code: 'session.published_bound',
  severity: 'warning',
  meaning:
    "A value is beyond a published bound, which this version does not enforce, or which only Mojang's server does",
  evidence: PUBLISHED,
}
const NOT_IN_ENUM: ProblemKind = {
  code: 'session.enum_range',
  severity: 'error',
  meaning: "An enum has a number or a name that the game's enum lacks in this version",
  cause: "The sender uses Java Edition's number, a retired value, or a number of another version",
  evidence: `${PUBLISHED}. The client leaves: Dragonfly commit 9a828f13d. For older versions, ViaBedrock and Nukkit-MOT`,
}

export const BOUND_PROBLEMS: readonly ProblemKind[] = [OUT_OF_BOUNDS, UNENFORCED_BOUND, NOT_IN_ENUM]

/** The protocols that publish bounds before 1.21.130, which is the first that is known to enforce them all. */
const UNENFORCED = parseInterval('859..897')
/** How many members an enum of more than a handful may have gained since it was last published. */
const ROOM_TO_GROW = 32
const HANDFUL = 8

/** Enums on which the game crashed before it published any.  */
export const OLD_ENUMS: readonly GameBound[] = [
  ['player_list', 'records.type', '1..', '0,1'],
  ['mob_effect', 'effect_id', '1..662', '0..30'],
  ['mob_effect', 'effect_id', '671..898', '0..37'],
  ['mob_effect', 'effect_id', '899..', '0..63'],
  ['*', '*.extra.has_nbt', '1..', '0,65535'],
  ['set_score', 'entries*.entry_type', '1..', '0..3'],
  ['command_request', 'origin.type', '1..860', '0..15'],
  ['command_output', 'origin.type', '1..860', '0..15'],
  ...METADATA_PACKETS.map((packet) => [packet, 'metadata.type', '1..1001', '0..8']),
].map(([packet, path, protocols, allowed]) => ({
  packet,
  path,
  protocols: parseInterval(protocols),
  kind: 'enum',
  allowed,
}))

export function boundChecks(packet: string, protocol: number, sender: Direction): FieldCheck[] {
  return [...gameBounds(), ...OLD_ENUMS]
    .filter((bound) => bound.packet === packet || bound.packet === '*')
    .map((bound): FieldCheck => {
      const isOld = OLD_ENUMS.includes(bound)
      const check = {
        kind: bound.kind === 'enum' || bound.kind === 'names' ? NOT_IN_ENUM : OUT_OF_BOUNDS,
        packets: packet,
        path: bound.path,
        protocols: bound.protocols,
        judgesList: bound.kind === 'items',
        runsIfMalformed: isOld,
        effect: 'the receiver crashes or disconnects',
        judgeFor: () => JUDGES[bound.kind](bound.allowed, protocol > LAST_PUBLISHED_ENUMS && !isOld),
      }
      if (isOld) return check
      if (isWithin(protocol, UNENFORCED))
        return { ...check, kind: UNENFORCED_BOUND, effect: 'later versions disconnect' }
      if (sender === 's2c') return { ...check, effect: 'the client leaves' }
      return { ...check, kind: UNENFORCED_BOUND, effect: "Mojang's server drops the connection" }
    })
}

function outside(amount: number, interval: Interval): string | false {
  if (amount < interval[0]) return `and the least allowed is ${interval[0]}`
  return amount > interval[1] && `and the most allowed is ${interval[1]}`
}

const isText = (fields: Fields, row: number): boolean => fields.field(row).kind === 'text'

/** `mayHaveGrown` says that the version is newer than the table's enums. */
const JUDGES: Readonly<Record<BoundKind, (allowed: string, mayHaveGrown: boolean) => Judge>> = {
  value(allowed) {
    const interval = parseInterval(allowed)
    return (fields, row) => {
      const excess = outside(fields.number(row), interval)
      return excess && !isText(fields, row) && `is ${fields.value(row)}, ${excess}`
    }
  },
  items(allowed) {
    const interval = parseInterval(allowed)
    return (fields, row) => {
      const items = fields.field(row).kind === 'list' ? fields.childCount(row) : NaN
      const excess = outside(items, interval)
      return excess && `has ${count(items, 'item')}, ${excess}`
    }
  },
  length(allowed) {
    const interval = parseInterval(allowed)
    return (fields, row) => {
      const bytes = fields.bytes(row)
      if (bytes === null || isWithin(bytes.length, interval)) return false
      // Each code point of UTF-8 has one byte that is no continuation byte.
      const length = isText(fields, row) ? bytes.reduce((sum, byte) => sum + Number(byte >> 6 !== 2), 0) : bytes.length
      const excess = outside(length, interval)
      return excess && `has ${count(length, isText(fields, row) ? 'character' : 'byte')}, ${excess}`
    }
  },
  enum(allowed, mayHaveGrown) {
    const intervals = allowed.split(',').map(parseInterval)
    const highest = intervals[intervals.length - 1][1]
    return (fields, row) => {
      const value = fields.number(row)
      for (let index = 0; index < intervals.length; index++) if (isWithin(value, intervals[index])) return false
      const { kind, labels } = fields.field(row)
      if (kind !== 'enum' && kind !== 'integer') return false
      const mayBeNew = labels.has(value) || value <= highest + (highest > HANDFUL ? ROOM_TO_GROW : 1)
      if (mayHaveGrown && value > highest && mayBeNew) return false
      return `is ${value}, and the game has only ${allowed.replaceAll('..', ' to ').replaceAll(',', ', ')}`
    }
  },
  names(allowed) {
    const names = allowed.split(',')
    return (fields, row) =>
      isText(fields, row) &&
      !names.includes(String(fields.value(row)).toLowerCase().replaceAll('_', '')) &&
      `is ${quotedName(fields, row)}, which is none of the game's names`
  },
  pattern(allowed) {
    const pattern = new RegExp(allowed)
    return (fields, row) =>
      isText(fields, row) &&
      !pattern.test(String(fields.value(row))) &&
      `is ${quotedName(fields, row)}, which does not match ${allowed}`
  },
}
