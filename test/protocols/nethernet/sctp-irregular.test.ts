// What RFC 9260, 8260, 3758 and 9147 allow, and an ordinary join does not show.
import { expect, test } from 'vitest'
import { chunk, dcepOpen, hex, init, sack, uint } from '../../helpers/nethernet-wire.ts'
import { Join, STREAMS } from '../../helpers/nethernet.ts'
import { dissect } from './dissect.ts'

const text = (words: string) => Buffer.from(words)
const run = (join: Join) => dissect(join.frames, join.keyLog)
const forwardTsn = (tsn: number, ...rest: Buffer[]) => chunk(192, 0, uint(4, tsn), ...rest)
const DCEP = 50

test('with no INIT-ACK in the capture, chunks that come after a later one are still read', () => {
  const join = new Join().check().handshake().transmit('c2s', init(1, 1000))
  join.transmit('c2s', ...join.message('c2s', STREAMS.reliable, dcepOpen('ReliableDataChannel', 0), DCEP))
  const early = [...join.message('s2c', STREAMS.reliable, Buffer.of(2), DCEP), ...join.chunks('s2c', text('a'))]
  join.send('s2c', text('b')).transmit('s2c', ...early)
  expect(run(join.acknowledge('s2c'))).toMatchObject({ texts: ['a', 'b'], gaps: [], codes: [] })
})

test.each([
  ['a FORWARD-TSN over it', (join: Join) => join.transmit('s2c', forwardTsn(join.nextTsn.s2c))],
  ['an older SACK that comes late', (join: Join) => join.transmit('c2s', sack(join.nextTsn.s2c - 2))],
])('an acknowledged chunk that the capture lacks is not hidden by %s', (_, then) => {
  const join = new Join().open().send('s2c', text('a'))
  join.chunks('s2c', text('lost'))
  expect(run(then(join.acknowledge('s2c'))).codes).toContain('sctp.missing')
})

test('an ordered message that its sender gives up is no gap in the capture', () => {
  const join = new Join().open()
  join.message('c2s', STREAMS.unreliable, text('\0a'))
  join.transmit('c2s', forwardTsn(join.nextTsn.c2s - 1, uint(2, STREAMS.unreliable), uint(2, 1)))
  join.transmit('c2s', ...join.message('c2s', STREAMS.unreliable, text('\0b')))
  expect(run(join.acknowledge('c2s'))).toMatchObject({ texts: ['b'], gaps: [] })
})

test.each([500, 900_000])('an association that restarts at TSN %i is read on', (firstTsn) => {
  const join = new Join().open().send('c2s', text('a')).acknowledge('c2s')
  const offer = (type: number) => chunk(type, 0, hex('0000004d 00500000 ffff ffff'), uint(4, firstTsn))
  join.nextTsn.c2s = join.nextTsn.s2c = firstTsn
  ;(join as any).messagesSent.clear()
  join.transmit('c2s', offer(1)).transmit('s2c', offer(2))
  join.transmit('c2s', chunk(10, 0, text('cookie'))).transmit('s2c', chunk(11, 0))
  join.openChannels().send('c2s', text('b')).acknowledge('c2s')
  expect(run(join)).toMatchObject({ texts: ['a', 'b'], gaps: [], codes: [] })
})

test.each([0xc02b, 0x1301])('a DTLS record of suite %i may be empty', (suite) => {
  const join = new Join({ suite }).open()
  join.datagram('c2s', join.dtls.c2s.seal(23, Buffer.alloc(0))).send('c2s', text('a'))
  expect(run(join)).toMatchObject({ texts: ['a'], codes: [] })
})

test.each([
  [8, 300],
  [16, 200_000],
])('DTLS 1.3 with %i-bit record numbers is read on after %i records that the capture lacks', (bits, lacking) => {
  const join = new Join({ suite: 0x1301 }).open()
  join.dtls.s2c.shortHeaders = bits === 8
  join.send('s2c', text('a')).dtls.s2c.sequence += lacking
  expect(run(join.send('s2c', text('b')).send('s2c', text('c')))).toMatchObject({ texts: ['a', 'b', 'c'], codes: [] })
})
