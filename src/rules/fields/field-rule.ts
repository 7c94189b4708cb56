// The rule that runs every field check.
import { ABSENT, ROOT, field, type Fields } from '../../model/field.ts'
import type { ProblemKind } from '../../model/problem.ts'
import type { SideView } from '../../model/connection.ts'
import type { Direction } from '../../model/json.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import type { ChunkFacts } from '../../protocols/game/content/chunk-facts.ts'
import { COMPOUND_ROW, compoundAt } from '../../protocols/game/content/palette.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import { pathPattern } from '../../protocols/game/schema/bounds.ts'
import { bundledReleases } from '../../protocols/game/layout/releases.ts'
import type { TrackedRecord, Tracker } from '../../protocols/game/state/tracker.ts'
import { NOISE } from '../../protocols/game/summary/noise.ts'
import { oncePerRegistry, wholeFields, type SessionRule } from '../rule.ts'
import { BOUND_PROBLEMS, boundChecks } from './bounds.ts'
import { checkTree, FieldWalk, pathOfRow, reportField, type CheckTree, type FieldFault } from './field-check.ts'
import { KNOWN_CAUSES } from './known-causes.ts'
import { RELATION_CHECKS, RELATION_PROBLEMS } from './relations.ts'
import { rowCheck } from './rows.ts'
import { TYPE_CHECKS, TYPE_PROBLEMS } from './types.ts'

const NOT_FINITE: ProblemKind = {
  code: 'session.not_finite',
  severity: 'warning',
  meaning: 'A float is NaN or infinite',
  cause: 'A division by zero, as when a vector of no length is normalized, or a value that was never set',
  evidence: "Mojang's server and Dragonfly send none. What the receiver does depends on the field",
}
const BAD_POSITION: ProblemKind = {
  code: 'session.bad_position',
  severity: 'error',
  meaning: 'The server places an entity or the player at NaN, at infinity, or far beyond the edge of any world',
  cause: NOT_FINITE.cause,
  evidence: 'The game crashes: Allay commit fbc1ae3c0',
}

/** Far beyond the 30 million blocks at which a world ends. */
const FARTHEST = 1e10
const PLACING =
  /^(start_game|add_(player|entity|item_entity|painting)|move_(player|entity|entity_delta)|respawn|change_dimension)$/
const POSITION = /^(player_)?position$|^[xyz]$/
/** These are most of a session. They are judged only if a command decodes them, as `check` does. */
const FREQUENT: ReadonlySet<string> = new Set([
  ...NOISE,
  ...[
    'set_entity_data',
    'update_attributes',
    'update_block',
    'animate',
    'entity_event',
    'level_event',
    'mob_equipment',
  ],
])

const ROW_CHECKS = KNOWN_CAUSES.map(rowCheck)
/** Rows come first, since a field gets only one problem and a row says the most about it. */
const CHECKS = [...ROW_CHECKS, ...RELATION_CHECKS, ...TYPE_CHECKS]

const NO_FAULTS: readonly FieldFault[] = []
const BLOCK_ENTITY = recordType('game', 'block_entity_data', [field('nbt', 'group', { open: true })])

/** By layout, and then by protocol. The client's packets have the negated protocol, less one. */
const trees = new WeakMap<RecordType, Map<number, CheckTree>>()

function treeFor(type: RecordType, stated: number | null, sender: Direction): CheckTree {
  let byProtocol = trees.get(type)
  if (byProtocol === undefined) trees.set(type, (byProtocol = new Map()))
  const key = sender === 's2c' ? (stated ?? 0) : ~(stated ?? 0)
  let tree = byProtocol.get(key)
  if (tree !== undefined) return tree
  // A protocol with no schema of its own may have lifted any bound, so only checks that hold in all protocols apply.
  if (stated !== null && !hasSchema(stated)) return treeFor(type, null, sender)
  byProtocol.set(key, (tree = newTree(type, stated ?? 0, sender)))
  return tree
}

function hasSchema(protocol: number): boolean {
  return bundledReleases().some((release) => release.protocol === protocol)
}

function newTree(type: RecordType, protocol: number, sender: Direction): CheckTree {
  const own = CHECKS.filter(
    (check) => (check.sender ?? sender) === sender && pathPattern(check.packets).test(type.name),
  )
  return checkTree([...own, ...boundChecks(type.name, protocol, sender)], type, protocol)
}

/** The rule keeps no state, so all connections share one tracker. */
const TRACKER: Tracker = {
  see(record) {
    if (!record.side?.direction) return
    const { name } = record.type
    // These two are nine in ten packets of a session, and no table has a check for them.
    if (name === 'move_entity' || name === 'set_entity_motion') record.afterDecoding(judgeFloats)
    else if (FREQUENT.has(name)) record.afterDecoding(judge)
    else judge(record)
  },
}

export const FIELD_RULE: SessionRule = {
  problems: [
    ...BOUND_PROBLEMS,
    ...RELATION_PROBLEMS,
    ...TYPE_PROBLEMS,
    ...[NOT_FINITE, BAD_POSITION],
    ...ROW_CHECKS.map(({ kind }) => kind),
  ],
  packets: 'all',
  create: () => TRACKER,
}

const faultsIn = oncePerRegistry((record, fields): readonly FieldFault[] => {
  const { direction, connection } = record.side as SideView
  const tree = treeFor(record.type, connection.protocol, direction as Direction)
  const isWhole = wholeFields(record) !== null
  const hasChecks = tree.checks.length + tree.below.size > 0
  const faults = hasChecks ? new FieldWalk(fields, isWhole).visit(tree).faults : NO_FAULTS
  const float = isWhole ? floatFault(record, fields) : null
  return float === null ? faults : [...faults, float]
})

function judge(record: TrackedRecord): void {
  const { side, type } = record
  const fields = record.unmasked()
  if (fields === null || side === null) return
  for (const { check, row, field, text } of faultsIn(record, fields)) {
    reportField(record, check.kind, row, `${text}; ${check.effect}`, field)
  }
  const chunks = type.content === null ? null : contextOf(record)?.chunks
  if (chunks?.isExact && chunks.blockEntities.length > 0) judgeBlockEntities(record, chunks, side.connection.protocol)
}

function judgeFloats(record: TrackedRecord): void {
  const fields = record.unmasked()
  const fault = fields && floatFault(record, fields)
  if (fault && wholeFields(record))
    reportField(record, fault.check.kind, fault.row, `${fault.text}; ${fault.check.effect}`)
}

/** Runs only the checks that also run on a malformed packet. The anonymizer repeats them on a packet that it has changed. */
export function reportEnumsOutOfRange(record: TrackedRecord): void {
  const [fields, { side }] = [record.unmasked(), record]
  if (fields === null || !side?.direction) return
  const { faults } = new FieldWalk(fields, false).visit(treeFor(record.type, side.connection.protocol, side.direction))
  for (const { check, row, text } of faults) reportField(record, check.kind, row, text)
}

/** A chunk's block entities get the checks of `block_entity_data.nbt`. Only the first fault is reported. */
function judgeBlockEntities(record: TrackedRecord, { blockEntities }: ChunkFacts, protocol: number | null): void {
  const tree = treeFor(BLOCK_ENTITY, protocol, 's2c').below.get('nbt') as CheckTree
  for (const [index, { start }] of blockEntities.entries()) {
    const nbt = compoundAt(record.bytes, start)
    for (const { check, row, field, text } of new FieldWalk(nbt, true).visit(tree, COMPOUND_ROW).faults) {
      const tag = field ?? pathOfRow(nbt, row).replace(/^\./, '')
      return record.report(check.kind, `in block entity ${index}, ${tag} ${text}; ${check.effect}`, start, 'payload')
    }
  }
}

/** The first float that is not finite, or the first position that is out of reach. */
function floatFault(record: TrackedRecord, fields: Fields): FieldFault | null {
  for (let row = ROOT; (row = fields.findBeyond(FARTHEST, row + 1)) !== ABSENT;) {
    const value = fields.number(row)
    const { kind, type } = fields.field(row)
    if (kind !== 'float' || type.startsWith('nbt')) continue
    const top = fields.children(ROOT).findLast((child) => child <= row) ?? ROOT
    if (record.side?.direction === 's2c' && PLACING.test(record.type.name) && POSITION.test(fields.name(top))) {
      return { check: { kind: BAD_POSITION, effect: 'the game crashes' }, row, text: `is ${value}` }
    }
    if (!Number.isFinite(value))
      return { check: { kind: NOT_FINITE, effect: 'the receiver cannot compute with it' }, row, text: `is ${value}` }
  }
  return null
}
