// The names that rules take: a packet, a group of packets, or a field such as `update_attributes.attributes[minecraft:health].max`.
import { CHUNK_PACKETS } from '../../../protocols/game/content/chunk-packets.ts'
import { packetNameFor } from '../../../protocols/game/schema/packet-names.ts'
import { NOISE } from '../../../protocols/game/summary/noise.ts'
import { suggestion } from '../../../support/text.ts'
import { Trouble } from '../../../support/trouble.ts'
import type { KnownNames } from '../../rules-file/rule-table.ts'

const GROUPS: ReadonlyMap<string, readonly string[]> = new Map([
  ['noise', [...NOISE]],
  ['chunks', [...CHUNK_PACKETS.keys()]],
])

/** Under `shape`: an entity's id is compared by the type of the entity, or by the name of the player. */
export const ENTITY_IDS = 'entity_ids'

export function expandGroups(names: readonly string[]): string[] {
  return names.flatMap((name) => GROUPS.get(name) ?? name)
}

/** The packet, and then each field and `[key]`. A key may hold dots. */
export function stepsOf(name: string): string[] {
  return name.match(/\[[^\]]*\]|[^.[]+/g) ?? []
}

export function joinSteps(steps: readonly string[]): string {
  return steps.reduce((path, step) => (isKey(step) ? path + step : `${path}.${step}`))
}

export function isKey(step: string): boolean {
  return step.startsWith('[')
}

export function resolvePacket(given: string, { registry }: KnownNames): string {
  const known = [...registry.names('game'), ...GROUPS.keys()]
  const name = packetNameFor(given, known)
  if (!known.includes(name)) throw new Trouble(`there is no game packet "${name}"${suggestion(name, known)}`)
  return name
}

export function resolvePacketOrField(given: string, known: KnownNames): string {
  const [first] = given.split('.', 1)
  const packet = resolvePacket(first, known)
  if (first === given) return packet
  const name = packet + given.slice(first.length)
  if (/\[\d*\]/.test(name)) {
    const whole = name.replace(/\[\d*\]/g, '')
    throw new Trouble(`a path takes an entry's name, not its index; for all entries write ${whole}`)
  }
  const paths = known.registry.paths(packet)
  let path = ''
  for (const step of stepsOf(name).slice(1)) {
    const isList = paths.get(path)?.some(({ kind }) => kind === 'list') || known.registry.isOpen(packet, path)
    if (!isKey(step)) path += path === '' ? step : `.${step}`
    else if (!isList) throw new Trouble(`${packet}.${path} is not a list, so it has no entry ${step}`)
  }
  if (paths.has(path) || known.registry.isOpen(packet, path)) return name
  const names = [...paths.keys()].map((other) => `${packet}.${other}`)
  throw new Trouble(`${packet} has no field "${path}"${suggestion(name, names)}`)
}
