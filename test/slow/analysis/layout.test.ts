import { expect, test } from 'vitest'
import { comparePackets } from '../../../src/analysis/layout/layout-changes.ts'
import { readReleases } from '../../../src/build/minecraft-data.ts'
import { bundledReleases } from '../../../src/protocols/game/layout/releases.ts'
import { applyCorrections } from '../../../src/protocols/game/schema/corrections/apply.ts'
import { connect } from '../../protocols/game/harness.ts'
import { RandomPackets } from '../../protocols/game/random-packets.ts'

const PACKETS_PER_TYPE = 5
const sources = readReleases()
const pairs = bundledReleases()
  .slice(1)
  .map((to, index) => ({ from: bundledReleases()[index], to }))

/** The names beside ids come from each version's own tables, and are not part of a layout. */
const withoutNames = (fields: unknown) =>
  JSON.stringify(fields, (key, value) =>
    /_(name|states)$/.test(key) && key.replace(/_[a-z]+$/, '').match(/(id|block)$/) ? undefined : value,
  )

test.each(pairs)(
  'a packet that is unchanged from $from.version to $to.version reads the same in both',
  ({ from, to }) => {
    const unchanged = comparePackets(from, to).filter(({ change }) => change === 'unchanged')
    expect(unchanged.length).toBeGreaterThan(50)
    const readers = [from, to].map(({ version }) => connect({ gameVersion: version, reveal: true, trackers: [] }))
    // The bytes are written from minecraft-data's own description of each version, and not from the shapes.
    for (const { types, ...release } of sources.filter(({ version }) => [from.version, to.version].includes(version))) {
      const corrected: any = applyCorrections(release, types)
      const random = new RandomPackets(corrected, release.protocol)
      for (const { name, to: packet } of unchanged) {
        for (let round = 0; round < PACKETS_PER_TYPE; round++) {
          const bytes = random.packet(packet!.id, corrected.mcpe_packet[1][1].type[1].fields[name])
          const [a, b] = readers.map(({ send }) => send(bytes, 's2c'))
          expect([b.name, b.bytesRead, withoutNames(b.fields)]).toEqual([name, a.bytesRead, withoutNames(a.fields)])
        }
      }
    }
  },
)
