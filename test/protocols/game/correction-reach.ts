import { isDeepStrictEqual } from 'node:util'
import { applyCorrections } from '../../../src/protocols/game/schema/corrections/apply.ts'

type Types = Readonly<Record<string, unknown>>
type PacketTables = [kind: string, [{ type: [string, { mappings: Names }] }, { type: [string, { fields: Types }] }]]
type Names = Record<string, string>

/** The packets of a release that a correction touches, by the names that minecraft-data has for them. */
export function correctedPackets(release: { protocol: number; version: string }, types: Types): Set<string> {
  const corrected = applyCorrections(release, types)
  const [before, after] = [types, corrected].map((schema) => (schema.mcpe_packet as PacketTables)[1])
  const changed = Object.keys(types).filter((name) => !isDeepStrictEqual(types[name], corrected[name]))
  const touched = Object.entries(before[0].type[1].mappings).filter(([id, name]) => {
    const used = typesUsedBy(before[1].type[1].fields[name], types)
    return after[0].type[1].mappings[id] !== name || changed.some((type) => used.has(type))
  })
  return new Set(touched.map(([, name]) => name))
}

function typesUsedBy(type: unknown, types: Types, found = new Set<string>()): Set<string> {
  if (typeof type === 'string' && Object.hasOwn(types, type) && !found.has(type)) {
    typesUsedBy(types[type], types, found.add(type))
  } else if (typeof type === 'object' && type !== null) {
    for (const [key, part] of Object.entries(type)) {
      if (key !== 'name' && key !== 'mappings') typesUsedBy(part, types, found)
    }
  }
  return found
}
