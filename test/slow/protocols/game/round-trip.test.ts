import { expect, test } from 'vitest'
import { encode } from '../../../../src/api/encode.ts'
import { readReleases } from '../../../../src/build/minecraft-data.ts'
import { applyCorrections } from '../../../../src/protocols/game/schema/corrections/apply.ts'
import { decode } from '../../../protocols/game/harness.ts'
import { RandomPackets } from '../../../protocols/game/random-packets.ts'

const PACKETS_PER_TYPE = 5
/** Random text is no token, and test/api/encode.test.ts covers these. */
const WITH_TOKENS = ['login', 'sub_client_login', 'server_to_client_handshake']

test.each(readReleases())(
  'random packets of every type in $version come back as the same bytes',
  ({ types, ...release }) => {
    const corrected: any = applyCorrections(release, types)
    const [ids, bodies] = corrected.mcpe_packet[1].map(({ type }: any) => type[1])
    const random = new RandomPackets(corrected, release.protocol)
    const changed = new Set<string>()
    const packets = Object.entries<string>(ids.mappings).filter(([, name]) => !WITH_TOKENS.includes(name))
    for (const [id, name] of packets) {
      for (let left = PACKETS_PER_TYPE; left > 0; left--) {
        const sent = random.packet(Number(id), bodies.fields[name])
        const record = decode(release.version, sent, { reveal: true })
        const again = encode(record, { gameVersion: release.version })
        // JSON has one NaN for many patterns of bits, and minecraft-data names every unused sound `_`.
        const isSame = /"NaN"|"sound_id":"_"/.test(JSON.stringify(record.fields))
          ? again.length === sent.length
          : again.equals(sent)
        if (!isSame) changed.add(name)
      }
    }
    expect(packets.length).toBeGreaterThan(100)
    expect([...changed]).toEqual([])
  },
)
