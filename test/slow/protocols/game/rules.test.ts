import { expect, test } from 'vitest'
import { bundledReleases } from '../../../../src/protocols/game/layout/releases.ts'
import { RULES } from '../../../../src/rules/rules.ts'
import { session } from '../../../helpers/game-packets.ts'
import { bytes, varint } from '../../../protocols/game/harness.ts'
import { client, loggingIn, play, start } from '../../../rules/script.ts'

const JUDGED = new Set(RULES.flatMap(({ packets }) => (packets === 'all' ? [] : packets)))

test('every packet that a rule names exists', () => {
  const known = new Set(bundledReleases().flatMap(({ packets }) => packets.map((packet) => packet?.name)))
  expect([...JUDGED].filter((name) => !known.has(name))).toEqual([])
})

// A body of ones has one item in each list. A field that a version names otherwise would show as NaN or undefined.
test.each([...new Set(bundledReleases().map(({ protocol }) => protocol))])(
  'the rules find their fields in protocol %i',
  (protocol) => {
    const { packets } = bundledReleases().findLast((release) => release.protocol === protocol)!
    const sent = packets.flatMap((packet, id) =>
      packet && JUDGED.has(packet.name)
        ? [0, 1, 2].map((filler) => {
            const long = bytes(varint(id), Buffer.alloc(1024, filler))
            return long.subarray(0, session(protocol).keep(long).bytesRead() || 1)
          })
        : [],
    )
    const found = sent.flatMap((one) =>
      play([loggingIn(protocol), start(protocol), one, one, client(one), 60], protocol),
    )
    expect(found.filter((line) => / session\..*\b(NaN|undefined|null)\b/.test(line))).toEqual([])
    expect(found.filter((line) => line.includes('session.same_dimension'))).not.toEqual([])
  },
)
