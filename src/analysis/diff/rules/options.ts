import { packetNameFor } from '../../../protocols/game/schema/packet-names.ts'
import { NOISE } from '../../../protocols/game/summary/noise.ts'
import { suggestion } from '../../../support/text.ts'
import { Trouble } from '../../../support/trouble.ts'
import { AMOUNT, BOOLEAN, listOf, STRING, type KnownNames, type RuleTable } from '../../rules-file/rule-table.ts'

/** What flags and a rules file can say. */
export interface DiffRules {
  readonly ignore?: readonly string[] | undefined
  readonly unordered?: readonly string[] | undefined
  readonly repeated?: readonly string[] | undefined
  readonly tolerance?: number | undefined
  readonly strict?: boolean | undefined
  readonly filter?: string | undefined
}

/** @internal */
export const DIFF_RULES: RuleTable<DiffRules> = {
  ignore: listOf('names', resolvePacketOrField),
  unordered: listOf('names', resolvePacket),
  repeated: listOf('names', resolvePacket),
  tolerance: AMOUNT,
  strict: BOOLEAN,
  filter: STRING,
}

export function withNoiseSpelledOut(names: readonly string[]): string[] {
  return names.flatMap((name) => (name === 'noise' ? [...NOISE] : name))
}

function resolvePacket(given: string, { registry }: KnownNames): string {
  const known = [...registry.names('game'), 'noise']
  const name = packetNameFor(given, known)
  if (!known.includes(name)) throw new Trouble(`there is no game packet "${name}"${suggestion(name, known)}`)
  return name
}

function resolvePacketOrField(given: string, known: KnownNames): string {
  const [first, ...steps] = given.split('.')
  const packet = resolvePacket(first, known)
  if (steps.length === 0) return packet
  const path = steps.join('.')
  const name = `${packet}.${path}`
  if (/\[\d*\]/.test(path))
    throw new Trouble(`a path covers all items of a list; write ${name.replace(/\[\d*\]/g, '')}`)
  const paths = known.registry.paths(packet)
  if (paths.has(path) || known.registry.isOpen(packet, path)) return name
  const names = [...paths.keys()].map((other) => `${packet}.${other}`)
  throw new Trouble(`${packet} has no field "${path}"${suggestion(name, names)}`)
}
