import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { RangeSet } from '../../../src/support/range-set.ts'
import { hex } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation, DIRECTIONS, dissect, type Direction } from '../../helpers/raknet.ts'
import { lowerLimits, trials } from '../../helpers/scale.ts'

const read = (talk: Conversation) => dissect(talk.frames, { keys: talk.keyLog, skim: true })
const framesFor = (talk: Conversation, direction: Direction, size?: number) =>
  talk.framesOf(direction, talk.batch(direction, [talk.nextPacket(direction, size)]))

describe('resends and copies', () => {
  test('a resend has a new number, a copy the same, and neither is read twice', () => {
    const talk = new Conversation().open()
    const [frame] = framesFor(talk, 's2c')
    talk.transmit('s2c', frame).transmit('s2c', frame, ...framesFor(talk, 's2c'))
    talk.frames.push(talk.frames.at(-1)!)
    const { packets, records } = read(talk)
    expect(packets).toEqual(talk.packets)
    expect(records.filter(({ problems }) => problems.length > 0)).toMatchObject([
      { fields: { resends: 1 }, problems: [{ code: 'raknet.resend', severity: 'note' }] },
      { fields: { copy: true }, problems: [{ code: 'raknet.copy', severity: 'note' }] },
    ])
  })

  test('a late piece of a finished split opens no other', () => {
    const talk = new Conversation().open()
    const pieces = framesFor(talk, 's2c', 3000)
    for (const piece of [...pieces, pieces[1]]) talk.transmit('s2c', piece)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: ['raknet.resend'] })
  })
})

describe('order', () => {
  const pings = (...headers: wire.FrameHeader[]) => {
    const talk = new Conversation().handshake()
    for (const [at, header] of headers.entries()) {
      talk.transmit('c2s', wire.frame(wire.connectedPing(at), { messageIndex: at, ...header }))
    }
    const { records, codes } = read(talk)
    expect(codes).toEqual([])
    return records.filter(({ layer }) => layer === 'control').map(({ fields }) => Number(fields.time))
  }

  test('each channel has its own', () => {
    expect(pings({ orderIndex: 1 }, { channel: 5 }, { orderIndex: 0 })).toEqual([1, 2, 0])
  })

  test('sequenced and unordered frames neither wait nor take a turn', () => {
    const headers = [{ orderIndex: 1 }, { reliability: 4 }, { reliability: 1 }, { reliability: 2 }, { orderIndex: 0 }]
    expect(pings(...headers)).toEqual([1, 2, 3, 4, 0])
  })

  test('a batch bears the frame that made it readable, and lists those that it came in', () => {
    const talk = new Conversation().open()
    const start = talk.frames.length
    const [early, late] = [framesFor(talk, 's2c'), framesFor(talk, 's2c', 2000)]
    for (const frame of [late[1], late[0], ...early]) talk.transmit('s2c', frame)
    const batches = read(talk).records.filter(({ name, frame }) => name === 'batch' && frame > start)
    expect(batches.map(({ frame, fields }) => [frame - start, fields.frames.map((n: number) => n - start)])).toEqual([
      [3, [3]],
      [3, [1, 2]],
    ])
  })
})

describe('counters that wrap', () => {
  test.each([1, 2, 3, 4, 5, 6, 7])('a capture that starts %i below 2^24', (below) => {
    const talk = new Conversation({ key: null, firstNumber: 2 ** 24 - below }).play(1)
    const frames = [100, 3000, 100, 100, 3000, 100].flatMap((size) => framesFor(talk, 's2c', size))
    for (const frame of [...frames.toReversed(), frames[0]]) talk.transmit('s2c', frame)
    talk.acknowledge('s2c', 2 ** 24 - below).play(8)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: ['raknet.resend'] })
  })

  test('split ids pass 65535', () => {
    const talk = new Conversation({ firstSplitId: 65_533, pieceSize: 20 }).open().play(4)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
  })

  test('a split id that comes round again does not mix two messages', () => {
    const talk = new Conversation().open()
    const older = framesFor(talk, 's2c', 2000)
    talk.next.s2c.split += 65_535
    const newer = framesFor(talk, 's2c', 2000)
    for (const frame of [older[0], newer[1], older[1], newer[0]]) talk.transmit('s2c', frame)
    expect(read(talk)).toMatchObject({ packets: talk.packets, codes: [] })
  })
})

describe('what the capture lacks', () => {
  test('the last batch is missed by its acknowledgement alone', () => {
    const talk = new Conversation().open().play(1)
    talk.frames.splice(-2, 1)
    const { records, codes } = read(talk)
    expect(codes).toEqual(['batch.gap', 'raknet.missing'])
    expect(records.slice(-2)).toMatchObject([
      { name: 'ack', fields: { missing: 1 } },
      { name: 'gap', direction: 's2c' },
    ])
  })

  test('an acknowledged batch is given up within seconds, and one that may be resent is waited for', () => {
    const delay = (isAcknowledged: boolean) => {
      const talk = new Conversation({ step: 0.1 }).open()
      const start = talk.time
      talk.transmit('s2c', ...framesFor(talk, 's2c')).frames.pop()
      if (isAcknowledged) talk.acknowledge('s2c')
      return read(talk.play(80)).records.find(({ name }) => name === 'gap')!.time! - start
    }
    expect(delay(true)).toBeLessThan(3.2)
    expect(delay(false)).toBeGreaterThan(10)
    expect(delay(false)).toBeLessThan(30)
  })

  test('a batch that the capture cut is a gap, and no error', () => {
    const talk = new Conversation().open()
    const at = talk.frames.length
    talk.send('s2c', talk.nextPacket('s2c', 500)).play(2)
    const frames = talk.frames.map((frame, index) =>
      index === at ? { ...frame, bytes: frame.bytes.subarray(0, 128), wireLength: frame.bytes.length } : frame,
    )
    const { packets, codes } = dissect(frames, { keys: talk.keyLog })
    expect(codes).toEqual(['batch.gap', 'capture.cut'])
    expect(packets.s2c).toEqual(talk.packets.s2c.toSpliced(-3, 1))
  })

  test('too many messages behind a hole reach a limit, and are then all read', () => {
    lowerLimits({ waitingMessages: 1024 })
    const sets = Math.ceil(LIMITS.waitingMessages / 100) + 2
    const talk = new Conversation({ step: 0 }).open()
    talk.next.s2c.order++
    for (let set = 0; set < sets; set++) {
      talk.transmit('s2c', ...Array.from({ length: 100 }, () => talk.framesOf('s2c', hex('04'))[0]))
    }
    const { records, codes, packets } = read(talk.play(1))
    expect(codes).toEqual(['limit.state'])
    expect(records.filter(({ name }) => name === 'detect_lost_connections')).toHaveLength(100 * sets)
    expect(packets).toEqual(talk.packets)
  })
})

test.each([
  ['clear', { key: null }],
  ['CTR', {}],
  ['CFB8', { protocol: 422 }],
])('any loss with resends, duplication, reordering and splitting gives the same packets: %s', (_, options) => {
  const batches = fc.array(fc.tuple(fc.constantFrom(...DIRECTIONS), fc.nat(600)), { minLength: 1, maxLength: 15 })
  const fate = fc.constantFrom('arrives', 'arrives', 'lost', 'resent', 'copied')
  const fates = fc.infiniteStream(fc.record({ fate, delay: fc.nat(30), resendDelay: fc.nat(60) }))
  const property = fc.property(batches, fc.integer({ min: 40, max: 700 }), fates, (batches, pieceSize, fates) => {
    const talk = new Conversation({ ...options, pieceSize }).open()
    const arrivals: { at: number; direction: Direction; bytes: Buffer }[] = []
    for (const [direction, size] of batches) {
      for (const frame of framesFor(talk, direction, size)) {
        const { fate, delay, resendDelay } = fates.next().value
        const numbered = () => wire.frameSet(talk.next[direction].sequence++, [frame])
        const [bytes, now] = [numbered(), arrivals.length]
        if (fate !== 'lost') arrivals.push({ at: now + delay, direction, bytes })
        if (fate === 'arrives') continue
        arrivals.push({ at: now + resendDelay, direction, bytes: fate === 'copied' ? bytes : numbered() })
      }
    }
    for (const { direction, bytes } of arrivals.sort((a, b) => a.at - b.at)) talk.datagram(direction, bytes)
    const { packets, problems } = read(talk)
    expect(packets).toEqual(talk.packets)
    expect(problems.filter(({ severity }) => severity !== 'note')).toEqual([])
  })
  fc.assert(property, { seed: 24, numRuns: trials(60) })
})

test('RangeSet agrees with a plain Set', () => {
  const ranges = fc.array(fc.tuple(fc.integer({ min: -20, max: 100 }), fc.nat(12)), { maxLength: 40 })
  const property = fc.property(ranges, (ranges) => {
    const [runs, plain] = [new RangeSet(), new Set<number>()]
    for (const [first, more] of ranges) {
      const absent = Array.from({ length: more + 1 }, (_, at) => first + at).filter((value) => !plain.has(value))
      expect(runs.has(first)).toBe(plain.has(first))
      expect(runs.covers(first, first + more)).toBe(absent.length === 0)
      expect(runs.add(first, first + more)).toBe(absent.length)
      for (const value of absent) plain.add(value)
    }
  })
  fc.assert(property, { seed: 24, numRuns: trials(300) })
})

describe('a last batch that lacks its end', () => {
  const gapsAfter = (sent: number[], finish: (talk: Conversation) => void) => {
    const talk = new Conversation().open()
    const pieces = framesFor(talk, 's2c', 5000)
    for (const index of sent) talk.transmit('s2c', pieces[index])
    finish(talk)
    return read(talk).codes.filter((code) => code === 'batch.gap').length
  }

  test('is no gap if its receiver had closed', () => {
    expect(gapsAfter([0, 1], (talk) => talk.close('c2s'))).toBe(0)
  })

  test('is a gap if the capture merely ends, or the sender closed', () => {
    expect(gapsAfter([0, 1], () => {})).toBe(1)
    expect(gapsAfter([0, 1], (talk) => talk.close('s2c'))).toBe(1)
  })

  test('is a gap if the receiver acknowledged more than the capture holds', () => {
    const acknowledgeMore = (talk: Conversation) => {
      talk.next.s2c.sequence += 3
      talk.acknowledge('s2c', talk.next.s2c.sequence - 5).close('c2s')
    }
    expect(gapsAfter([0, 1], acknowledgeMore)).toBe(1)
  })
})
