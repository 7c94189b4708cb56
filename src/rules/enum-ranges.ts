import { ROOT, type Fields } from '../model/field.ts'
import type { ProblemKind } from '../model/problem.ts'
import { METADATA_PACKETS } from '../protocols/game/names/ids.ts'
import { bundledReleases } from '../protocols/game/layout/releases.ts'
import type { TrackedRecord } from '../protocols/game/state/tracker.ts'
import type { SessionRule } from './rule.ts'

const OUT_OF_RANGE: ProblemKind = {
  code: 'session.enum_range',
  severity: 'error',
  meaning: 'The version has no such player list action, effect, metadata type, score entry type or command origin',
  cause: "The server sends Java Edition's number, or one of another version",
  evidence: "The game crashes or disconnects: ViaBedrock's HudPackets, EntityPackets and EntityDataType",
}

/** The schemas' labels lag behind the game, so each range is stated here. Other enums, such as sounds, are left alone. */
interface EnumRange {
  readonly words: string
  /** The fields that hold it, from the packet down. Lists are passed through. */
  readonly paths: readonly (readonly string[])[]
  readonly lowest: number
  readonly highest: (protocol: number) => number
}

function range(words: string, paths: string, lowest: number, highest: number | EnumRange['highest']): EnumRange {
  const steps = paths.split(' ').map((path) => path.split('.'))
  return { words, paths: steps, lowest, highest: typeof highest === 'number' ? () => highest : highest }
}

const ORIGIN = range('command origin', 'origin.type', 0, 15)
const RANGES: ReadonlyMap<string, EnumRange> = new Map([
  ['player_list', range('player list action', 'records.type', 0, 1)],
  // The effects are known up to 1.21.130, and later versions are left room for more.
  ['mob_effect', range('effect', 'effect_id', 0, (protocol) => (protocol <= 898 ? 37 : 63))],
  ['set_score', range('score entry type', 'entries.entry_type entries.entries.entry_type', 0, 3)],
  ['command_request', ORIGIN],
  ['command_output', ORIGIN],
  ...METADATA_PACKETS.map((name) => [name, range('metadata type', 'metadata.type', 0, 8)] as const),
])

export const ENUM_RANGES_RULE: SessionRule = {
  problems: [OUT_OF_RANGE],
  packets: [...RANGES.keys()],
  create: () => ({ see: reportEnumsOutOfRange }),
}

/** The check keeps no state, so the anonymizer can repeat it on a packet that it has changed. */
export function reportEnumsOutOfRange(record: TrackedRecord): void {
  const protocol = record.side?.connection.protocol ?? null
  const range = RANGES.get(record.type.name)
  // A value out of range often spoils the reading of the rest, so the packet need not be whole.
  const fields = record.side?.direction ? record.unmasked() : null
  if (protocol === null || range === undefined || fields === null) return
  const highest = range.highest(protocol)
  for (const path of range.paths) {
    const row = firstOutside(fields, ROOT, path, 0, range.lowest, highest)
    if (row === null || !bundledReleases().some((release) => release.protocol === protocol)) continue
    const message = `there is no ${range.words} ${fields.number(row)}; the receiver crashes or disconnects`
    record.report(OUT_OF_RANGE, message, fields.start(row))
  }
}

function firstOutside(
  fields: Fields,
  row: number,
  path: readonly string[],
  depth: number,
  lowest: number,
  highest: number,
): number | null {
  const { kind } = fields.field(row)
  if (kind === 'enum' || kind === 'integer') {
    return depth === path.length && (fields.number(row) < lowest || fields.number(row) > highest) ? row : null
  }
  for (let child = row + 1, end = fields.next(row); child < end; child = fields.next(child)) {
    if (kind !== 'list' && fields.name(child) !== path[depth]) continue
    const found = firstOutside(fields, child, path, kind === 'list' ? depth : depth + 1, lowest, highest)
    if (found !== null || kind !== 'list') return found
  }
  return null
}
