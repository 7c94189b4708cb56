import { describe, expect, test } from 'vitest'
import { bundledReleases } from '../../../src/protocols/game/layout/releases.ts'
import { DAMAGE, expectNoLeak } from '../../analysis/anonymize/broken-packets.ts'

const PROTOCOLS = [...new Set(bundledReleases().map(({ protocol }) => protocol))]

describe.each(PROTOCOLS.filter((_, at) => at % 6 === 0 || at === PROTOCOLS.length - 1))(
  'in protocol %i',
  (protocol) => {
    test.each(DAMAGE)('no secret survives in a packet of any type with this damage: %s', (damage) => {
      const { packets, malformed } = expectNoLeak(protocol, damage, protocol, 12)
      if (damage === 'none') expect(malformed).toBeLessThan(packets / 20)
      else expect(malformed).toBeGreaterThan(packets / 10)
    })
  },
)
