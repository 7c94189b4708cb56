import type { GameTypes } from '../../model/registry.ts'
import type { GameOptions } from './game-dissector.ts'
import { UNKNOWN_PACKET } from './layout/layout.ts'
import { bundledReleases, userRelease, type PacketDefinition, type Release } from './layout/releases.ts'

/** Every record type that a dissector with these options can emit, or only those of one release. */
export function gameTypes({ schema }: GameOptions, only?: Release): GameTypes {
  let known: ReadonlyMap<string, ReadonlySet<PacketDefinition>> | undefined
  const packets = (): NonNullable<typeof known> =>
    (known ??= packetsByName(only ? [only] : schema === undefined ? bundledReleases() : [userRelease(schema)]))
  return {
    names: () => [...packets().keys(), UNKNOWN_PACKET.name],
    typesNamed: (name) =>
      name === UNKNOWN_PACKET.name
        ? [UNKNOWN_PACKET]
        : [...new Set([...(packets().get(name) ?? [])].map((packet) => packet.layout().type))],
  }
}

function packetsByName(releases: readonly Release[]): Map<string, Set<PacketDefinition>> {
  const byName = new Map<string, Set<PacketDefinition>>()
  for (const release of releases.toReversed()) {
    for (const packet of release.packets) {
      if (packet) byName.set(packet.name, (byName.get(packet.name) ?? new Set<PacketDefinition>()).add(packet))
    }
  }
  return byName
}
