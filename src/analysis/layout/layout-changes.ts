import type { Release } from '../../protocols/game/layout/releases.ts'
import { layoutOf, type LayoutField, type PacketLayout } from './packet-layout.ts'

export interface LayoutChange {
  readonly change: 'added' | 'removed' | 'moved' | 'type' | 'condition' | 'values'
  /** The path has no list indexes, as in a filter. */
  readonly path: string
  /** The field in each version, or null. Its child fields are included only if it was added or removed. */
  readonly from: LayoutField | null
  readonly to: LayoutField | null
  /** For a field that is added or moved: the field that now comes before it, or null if it is the first. */
  readonly after?: string | null
}

export interface PacketChange {
  readonly name: string
  readonly change: 'added' | 'removed' | 'changed' | 'unchanged'
  readonly from: Pick<PacketLayout, 'name' | 'id'> | null
  readonly to: Pick<PacketLayout, 'name' | 'id'> | null
  readonly fields: readonly LayoutChange[]
}

/** Every packet of either release, by id. A packet that keeps its id under a new name counts as changed. */
export function comparePackets(from: Release, to: Release): PacketChange[] {
  const ids = Array.from({ length: Math.max(from.packets.length, to.packets.length) }, (_, id) => id)
  const [before, after] = [from, to].map((release) => ids.flatMap((id) => layoutOf(release, id) ?? []))
  const pairs = pairUp(before, after, [({ name }) => name, ({ id }) => id])
  const gone = before.filter((packet) => ![...pairs.values()].includes(packet))
  return [
    ...after.map((packet) => comparePacket(pairs.get(packet), packet)),
    ...gone.map((packet) => comparePacket(packet)),
  ].sort((a, b) => ((a.to ?? a.from)?.id ?? 0) - ((b.to ?? b.from)?.id ?? 0))
}

function comparePacket(from?: PacketLayout, to?: PacketLayout): PacketChange {
  const fields = from && to ? compareFields('', from.fields, to.fields) : []
  const isSame = fields.length === 0 && from?.id === to?.id && from?.name === to?.name
  const [a, b] = [from, to].map((packet) => (packet ? { name: packet.name, id: packet.id } : null))
  const change = !from ? 'added' : !to ? 'removed' : isSame ? 'unchanged' : 'changed'
  return { name: (b ?? a)?.name ?? '', change, from: a, to: b, fields }
}

function compareFields(parent: string, before: readonly LayoutField[], after: readonly LayoutField[]): LayoutChange[] {
  const pathOf = ({ name }: LayoutField): string => [parent, name].filter(Boolean).join('.')
  // One name may stand in several cases of a switch, so the closest match is tried first.
  const pairs = pairUp(before, after, [
    (field) => `${field.name} ${field.when}`,
    (field) => `${field.name} ${field.type} ${field.when?.length}`,
    (field) => field.name,
  ])
  const matched = new Set(pairs.values())
  const inOrder = longestRisingRun(
    after.flatMap((field) => pairs.get(field) ?? []).map((field) => before.indexOf(field)),
  )
  const conditions = new Set<string>()
  const removed = before.filter((field) => !matched.has(field))
  const changes = removed.map((from): LayoutChange => ({ change: 'removed', path: pathOf(from), from, to: null }))
  for (const [index, field] of after.entries()) {
    const [path, old] = [pathOf(field), pairs.get(field)]
    const previous = after[index - 1]?.name ?? null
    if (old === undefined) {
      changes.push({ change: 'added', path, from: null, to: field, after: previous })
      continue
    }
    const [{ fields: oldFields = [], ...from }, { fields: newFields = [], ...to }] = [old, field]
    if (!inOrder.has(before.indexOf(old))) changes.push({ change: 'moved', path, from, to, after: previous })
    if (from.type !== to.type) changes.push({ change: 'type', path, from, to })
    // A switch that gains a case changes the condition of all its other cases in the same way.
    const condition = `${path} ${changedConditions(from, to).join(' → ')}`
    if (String(from.when) !== String(to.when) && !conditions.has(condition)) {
      conditions.add(condition)
      changes.push({ change: 'condition', path, from, to })
    }
    if (changedValues(from, to).length > 0) changes.push({ change: 'values', path, from, to })
    changes.push(...compareFields(path, oldFields, newFields))
  }
  return changes
}

/** The conditions that only the old field has, and those that only the new field has. */
export function changedConditions({ when: a = [] }: LayoutField, { when: b = [] }: LayoutField): [string[], string[]] {
  return [a.filter((condition) => !b.includes(condition)), b.filter((condition) => !a.includes(condition))]
}

/** The numbers whose name differs, with the name in each version. */
export function changedValues(from: LayoutField, to: LayoutField): [number: string, from?: string, to?: string][] {
  const [a = {}, b = {}] = [from.values, to.values]
  return Object.keys({ ...a, ...b }).flatMap((number) =>
    a[number] === b[number] ? [] : [[number, a[number], b[number]]],
  )
}

/**
 * Maps each new item to an old one with the same key. The keys are tried in turn on the items that are still unpaired.
 */
function pairUp<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keys: ((item: Item) => unknown)[],
): Map<Item, Item> {
  const pairs = new Map<Item, Item>()
  const single = [...before]
  for (const keyOf of keys) {
    for (const item of after) {
      const index = pairs.has(item) ? -1 : single.findIndex((old) => keyOf(old) === keyOf(item))
      if (index !== -1) pairs.set(item, single.splice(index, 1)[0])
    }
  }
  return pairs
}

/** The longest increasing subsequence. The fields outside it are the fewest that must have moved. */
function longestRisingRun(numbers: readonly number[]): Set<number> {
  const longest = (runs: number[][]): number[] =>
    runs.reduce((best, run) => (run.length > best.length ? run : best), [])
  const runs: number[][] = []
  for (const number of numbers) runs.push([...longest(runs.filter((run) => run[run.length - 1] < number)), number])
  return new Set(longest(runs))
}
