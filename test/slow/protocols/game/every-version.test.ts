import { describe, expect, test } from 'vitest'
import { applyCorrections } from '../../../../src/protocols/game/schema/corrections/apply.ts'
import { readReleases } from '../../../../src/build/minecraft-data.ts'
import { Registry } from '../../../../src/model/registry.ts'
import { gameTypes } from '../../../../src/protocols/game/game-types.ts'
import { correctedPackets } from '../../../protocols/game/correction-reach.ts'
import { connect } from '../../../protocols/game/harness.ts'
import { difference, libraryDecoder } from '../../../protocols/game/library.ts'
import { RandomPackets } from '../../../protocols/game/random-packets.ts'

const PACKETS_PER_TYPE = 10
/** We open their tokens, and login.test.ts covers that. */
const OPENED = ['login', 'sub_client_login', 'server_to_client_handshake']

/** The packets that the library cannot read, whatever their schema says. We must still read them to their last byte. */
const LIBRARY_FAULTS: { name: string; to?: number; fault: string }[] = [
  { name: 'level_event_generic', fault: 'its nbtLoop reports a wrong size' },
  { name: 'clientbound_map_item_data', to: 428, fault: 'it has no MapInfo' },
]

const releases = readReleases()
const registry = new Registry([], gameTypes({}))

function undeclared(name: string, value: unknown, path = ''): string[] {
  if (path !== '' && !registry.paths(name).has(path))
    return registry.isOpen(name, path) ? [] : [`${path} is not declared`]
  if (Array.isArray(value)) return value.flatMap((item) => undeclared(name, item, path))
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, inner]) => undeclared(name, inner, path === '' ? key : `${path}.${key}`))
}

const DERIVED = new Set(
  registry
    .names('game')
    .flatMap((name) => [...registry.paths(name).values()].flat().flatMap((form) => (form.derived ? form.name : []))),
)

/** The library has no names beside ids. */
function withoutNames(value: any): any {
  if (Array.isArray(value)) return value.map(withoutNames)
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (DERIVED.has(key) ? [] : [[key, withoutNames(inner)]])),
  )
}

describe('random packets are read as bedrock-protocol reads them', () => {
  test('in all protocol numbers', () => {
    expect(new Set(releases.map(({ protocol }) => protocol)).size).toBeGreaterThanOrEqual(53)
  })

  test.each(releases)('$version', ({ types, ...release }) => {
    const corrected: any = applyCorrections(release, types)
    const listed = correctedPackets(release, types)
    const asShipped = libraryDecoder(types)
    const asCorrected = libraryDecoder(corrected)
    const random = new RandomPackets(corrected, release.protocol)
    const { send } = connect({ gameVersion: release.version, reveal: true })
    const [names, bodies] = corrected.mcpe_packet[1].map(({ type }: any) => type[1])
    const faults: string[] = []
    let compared = 0

    for (const [id, name] of Object.entries<string>(names.mappings)) {
      if (OPENED.includes(name)) continue
      const isFaulty = LIBRARY_FAULTS.some((fault) => fault.name === name && release.protocol <= (fault.to ?? Infinity))
      const shippedName = (types as any).mcpe_packet[1][0].type[1].mappings[id]
      for (let round = 0; round < PACKETS_PER_TYPE; round++) {
        const packet = random.packet(Number(id), bodies.fields[name])
        const ours = send(packet, 's2c')
        const problems = ours.problems.filter(({ code }) => !code.startsWith('payload.'))
        const found = [...problems.map(({ message }) => message), ...undeclared(name, ours.fields)]
        if (!isFaulty) {
          // Where a correction is listed, the library's reading of the corrected schema is the reference.
          const theirs = (listed.has(shippedName) ? asCorrected : asShipped)(packet)
          const unlike =
            theirs === null
              ? 'the library cannot read it'
              : difference([theirs.name, theirs.params], [ours.name, withoutNames(ours.fields)])
          if (unlike !== null) found.push(unlike)
          compared++
        }
        faults.push(...found.map((fault) => `${name} ${fault} in ${packet.toString('hex', 0, 40)}`))
      }
    }
    expect(faults).toEqual([])
    expect(compared).toBeGreaterThan(1400)
  })
})
