import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { chunk, hex, join as concat, noise, sack, uint } from '../../helpers/nethernet-wire.ts'
import { Join, STREAMS, type Channel } from '../../helpers/nethernet.ts'
import { trials } from '../../helpers/scale.ts'
import { dissect } from './dissect.ts'

const text = (words: string) => Buffer.from(words)
const run = (join: Join) => dissect(join.frames, join.keyLog)

const layouts = fc.record({
  interleaved: fc.boolean(),
  suite: fc.constantFrom(0xc02b, 0x1301),
  chunkSize: fc.integer({ min: 40, max: 1200 }),
  fragmentSize: fc.integer({ min: 100, max: 1500 }),
  firstTsn: fc.constantFrom(0, 1000, 2 ** 31 - 5, 2 ** 32 - 5),
})

test('loss with retransmission, duplication, reordering and splitting give the same batches', () => {
  const batches = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 2000 }), fc.constantFrom<Channel>('reliable', 'unreliable')),
    {
      minLength: 1,
      maxLength: 12,
    },
  )
  const fates = fc.infiniteStream(
    fc.record({ delay: fc.nat(30), resentAfter: fc.option(fc.nat(60)), isCopied: fc.boolean() }),
  )
  const property = fc.property(layouts, batches, fates, (layout, sizes, fate) => {
    const join = new Join(layout).open()
    const sent = sizes.map(([size, channel], index) => ({ bytes: noise(`batch ${index}`, size), channel }))
    const arrivals = sent
      .flatMap(({ bytes, channel }) => join.chunks('s2c', bytes, channel))
      .flatMap((data, index) => {
        const { delay, resentAfter, isCopied } = fate.next().value
        const first = { data, time: index + delay, isCopied }
        return resentAfter === null ? [first] : [first, { data, time: index + resentAfter, isCopied: false }]
      })
    for (const { data, isCopied } of arrivals.sort((a, b) => a.time - b.time)) {
      join.transmit('s2c', data)
      if (isCopied) join.frames.push(join.frames.at(-1)!)
    }
    const { batches, gaps, codes, named } = run(join.acknowledge('s2c'))
    const on = (list: { bytes: Buffer; channel: unknown }[], channel: Channel) =>
      list.filter((batch) => batch.channel === channel).map(({ bytes }) => bytes.toString('hex'))
    expect(on(batches, 'reliable')).toEqual(on(sent, 'reliable'))
    expect(on(batches, 'unreliable').sort()).toEqual(on(sent, 'unreliable').sort())
    expect([gaps, named('missing_data')]).toEqual([[], []])
    expect(codes.filter((code) => code === 'dtls.copy')).toHaveLength(arrivals.filter((each) => each.isCopied).length)
    const resends = arrivals.length - new Set(arrivals.map(({ data }) => data)).size
    expect(codes.filter((code) => code === 'sctp.resend')).toHaveLength(resends)
  })
  fc.assert(property, { seed: 7551, numRuns: trials(40) })
})

test('whatever the capture lacks, no batch is wrong and none is lost in silence', () => {
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 900 }), fc.integer({ min: 9000, max: 35_000 })), {
    maxLength: 10,
  })
  const drops = fc.array(fc.tuple(fc.nat(120), fc.constantFrom(1, 1, 2, 9, 20)), { maxLength: 4 })
  const property = fc.property(fc.boolean(), sizes, drops, (interleaved, lengths, bursts) => {
    const join = new Join({ interleaved, fragmentSize: 10_000 }).open()
    const sent = lengths.map((length, index) => noise(`batch ${index}`, length))
    sent
      .flatMap((batch) => join.chunks('s2c', batch))
      .forEach(
        (data, index) => bursts.some(([from, n]) => index >= from && index < from + n) || join.transmit('s2c', data),
      )
    const { batches, gaps } = run(join.send('s2c', text('!')).acknowledge('s2c'))
    const places = batches.map(({ bytes }) => [...sent, text('!')].findIndex((batch) => batch.equals(bytes)))
    expect(places).not.toContain(-1)
    expect(places).toEqual([...new Set(places)].sort((a, b) => a - b))
    expect(gaps.length > 0).toBe(places.length <= sent.length)
  })
  fc.assert(property, { seed: 7551, numRuns: trials(100) })
})

describe.each([false, true])('with interleaving %s', (interleaved) => {
  test('a datagram missing from the capture is a warning and a gap, and later batches come', () => {
    const join = new Join({ interleaved }).open().send('c2s', Buffer.alloc(2000))
    join.chunks('c2s', text('lost'))
    const { texts, gaps, named, batches } = run(join.send('c2s', text('after')).acknowledge('c2s').check())
    expect(texts.slice(1)).toEqual(['after'])
    expect(named('missing_data')).toMatchObject([
      { direction: 'c2s', fields: { first_tsn: 1004, count: 1 }, problems: [{ code: 'sctp.missing' }] },
    ])
    expect(gaps).toMatchObject([{ direction: 'c2s', channel: 'reliable', byLimit: false }])
    expect(batches[1]).toMatchObject({ frames: [13] })
  })

  test('any one missing chunk of a fragmented batch costs that batch and no other', () => {
    for (let lost = 0; lost < 23; lost++) {
      const join = new Join({ interleaved, fragmentSize: 10_000 }).open()
      const chunks = join.chunks('s2c', noise('long', 25_000))
      expect(chunks).toHaveLength(23)
      for (const data of chunks.toSpliced(lost, 1)) join.transmit('s2c', data)
      const { texts, gaps } = run(join.send('s2c', text('after')).acknowledge('s2c'))
      expect([texts, gaps.length]).toEqual([['after'], 1])
    }
  })

  test('a datagram with the end of a long batch and a short one costs those two, and not the next', () => {
    const join = new Join({ interleaved }).open().send('s2c', Buffer.alloc(4000))
    for (const data of join.chunks('s2c', noise('long', 9500)).slice(0, -1)) join.transmit('s2c', data)
    join.chunks('s2c', text('lost'))
    expect(run(join.send('s2c', text('after')).acknowledge('s2c')).texts.slice(1)).toEqual(['after'])
  })

  test('an unreliable message that its sender gives up holds nothing back, and is no problem', () => {
    const join = new Join({ interleaved, chunkSize: 40 }).open()
    const [half] = join.chunks('c2s', noise('given up', 60), 'unreliable')
    const forward = chunk(
      interleaved ? 194 : 192,
      0,
      uint(4, join.nextTsn.c2s - 1),
      hex(interleaved ? '0003 0001 00000000' : ''),
    )
    join.transmit('c2s', half).send('c2s', text('at once')).transmit('c2s', forward).acknowledge('c2s')
    const { batches, gaps, codes } = run(join)
    expect([batches.map(({ frame }) => frame), gaps, codes]).toEqual([[12], [], []])
  })

  test('a capture that ends inside a batch ends with a gap', () => {
    const join = new Join({ interleaved }).open()
    const { batches, gaps } = run(join.transmit('s2c', join.chunks('s2c', noise('long', 3000))[0]))
    expect([batches, gaps.length]).toEqual([[], 1])
  })
})

test.each([300, 3000, 16_384])('the tail of a batch cut at %i bytes is never shown as a batch', (fragmentSize) => {
  const join = new Join({ fragmentSize }).open()
  const chunks = join.chunks('s2c', Buffer.concat([noise('head', fragmentSize), hex('ff 05 0200000003')]))
  const { texts, gaps } = run(join.transmit('s2c', chunks.at(-1)!).send('s2c', text('next')).acknowledge('s2c'))
  expect([texts, gaps.length]).toEqual([['next'], 1])
})

test('a chunk that the capture lacks and its sender resends after the SACK is no loss', () => {
  const join = new Join().open().send('c2s', text('one'))
  const [resent] = join.chunks('c2s', text('two'))
  const { texts, codes } = run(join.send('c2s', text('three')).acknowledge('c2s').transmit('c2s', resent))
  expect([texts, codes]).toEqual([['one', 'two', 'three'], []])
})

test('a lost unreliable batch is reported although its SACK is lost too', () => {
  const join = new Join().open()
  join.chunks('c2s', text('lost'), 'unreliable')
  expect(run(join.send('c2s', text('next'))).codes).toEqual(['sctp.missing'])
})

test('I-DATA pieces of two messages may alternate', () => {
  const join = new Join({ interleaved: true, chunkSize: 40 }).open()
  const sent = [noise('a', 100), noise('b', 100)]
  const [a, b] = [join.chunks('c2s', sent[0]), join.chunks('c2s', sent[1], 'unreliable')]
  const mixed = a.flatMap((piece, index) => [piece, b[index]])
  mixed.forEach((piece, index) => piece.writeUInt32BE(1002 + index, 4))
  expect(run(join.transmit('c2s', ...mixed)).batches.map(({ bytes }) => bytes)).toEqual(sent)
})

test('a SACK that the capture shows ahead of its data is no gap', () => {
  const join = new Join().open()
  const [data] = join.chunks('c2s', text('late'))
  const { texts, codes } = run(join.acknowledge('c2s').transmit('c2s', data))
  expect([texts, codes]).toEqual([['late'], []])
})

test('a SACK shows its ranges as TSNs', () => {
  const { named } = run(new Join().open().transmit('c2s', sack(1001, [2, 3], [7, 7])))
  expect(named('sack')[0].summary).toBe('to 1001, 1003-1004, 1008-1008')
})

describe('when the capture lacks the opening of the channels', () => {
  const withoutOpens = (first: Buffer) => {
    const join = new Join().open().send('c2s', first).send('s2c', text('moved'), 'unreliable').acknowledge('c2s')
    return dissect(join.frames.toSpliced(8, 1), join.keyLog)
  }

  test("the game's first packet shows them to be NetherNet's", () => {
    const join = new Join().open().send('c2s', hex('06c10100000879')).acknowledge('c2s')
    join.send('s2c', text('moved'), 'unreliable')
    const { batches, gaps } = dissect(join.frames.toSpliced(8, 1), join.keyLog)
    expect([batches.map(({ channel }) => channel), gaps]).toEqual([['reliable', 'unreliable'], []])
  })

  test('other messages are not taken for batches, and say so', () => {
    const { batches, codes } = withoutOpens(text('anything'))
    expect([batches, codes]).toEqual([[], ['sctp.unknown_channel', 'sctp.missing', 'sctp.unknown_channel']])
  })
})

test('a fragment byte that is not due costs its batch, and empty messages are passed over', () => {
  const join = new Join().open()
  const send = (channel: Channel, bytes: string, ppid = 53) =>
    join.transmit('c2s', ...join.message('c2s', STREAMS[channel], text(bytes), ppid, channel === 'unreliable'))
  send('reliable', '\x02a')
  send('reliable', '\x00c')
  send('unreliable', '\x01d')
  send('reliable', '\x01e')
  send('reliable', '\x00', 57)
  send('reliable', '\x00f')
  send('reliable', '\x00')
  const { texts, codes, gaps } = run(join)
  expect([texts, codes, gaps.length]).toEqual([['ef'], ['sctp.bad_fragment', 'sctp.bad_fragment'], 2])
})

test('bytes that break SCTP are errors, and the chunks around them are read', () => {
  const join = new Join().open()
  const abort = chunk(6, 0, concat(hex('000c 0007'), 'bye'))
  const { texts, codes, named } = run(
    join.transmit('c2s', chunk(3, 0, hex('00')), ...join.chunks('c2s', text('on')), abort, hex('00000002')),
  )
  expect([texts, codes]).toEqual([['on'], ['sctp.malformed', 'sctp.malformed']])
  expect(named('abort')[0].summary).toBe('user_initiated_abort, "bye"')
})
