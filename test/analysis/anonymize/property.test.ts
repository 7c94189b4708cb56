import { expect, test } from 'vitest'
import { records, scratch } from '../../helpers/cli.ts'
import { packet } from '../../helpers/packet.ts'
import { DAMAGE, expectNoLeak } from './broken-packets.ts'

test.each(DAMAGE)('no secret survives in a packet of any type with this damage: %s', (damage) => {
  const { packets, malformed } = expectNoLeak(766, damage, 1, 3)
  expect(packets).toBeGreaterThan(400)
  if (damage === 'none') expect(malformed).toBeLessThan(packets / 20)
  else expect(malformed).toBeGreaterThan(packets / 10)
})

test('a known name does not survive in a packet whose layout takes it for numbers', () => {
  // set_entity_motion of 1.21.50: a runtime id, three floats and a tick. The name fills the floats.
  const misread = Buffer.concat([Buffer.of(0x28, 1), Buffer.from('Zorbakwint42'), Buffer.of(0)])
  const lines = [misread, packet('add_player', { username: 'Zorbakwint42' }, 766)].map((bytes) =>
    JSON.stringify({ direction: 's2c', protocol: 766, hex: bytes.toString('hex') }),
  )
  const [motion] = records(scratch('misread.ndjson', lines.join('\n')), '--anonymize', '-x')
  expect([motion.name, motion.length]).toEqual(['set_entity_motion', 15])
  expect(Buffer.from(motion.hex, 'hex').toString('latin1')).not.toMatch(/Zorb|akwi|nt42/)
})
