import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { MemoryBudget } from '../../../src/support/memory-budget.ts'
import { LIMITS } from '../../../src/support/limits.ts'
import { pcapFile, TCP, tcpFrame, udpDatagram, type TestFrame } from '../../helpers/frames.ts'
import { dissectNetwork } from './dissect.ts'
import { bytes, CLIENT, CLIENT6, fragment, SERVER, SERVER6, V4 } from './links.ts'
import { trials } from '../../helpers/scale.ts'

const payload = (seed: number) => Buffer.from(Array.from({ length: 85 }, (_, index) => seed + index))
const [FIRST, SECOND] = [payload(0), payload(100)]

/** Also checks that all that was held is released. */
function dissect(frames: TestFrame[]) {
  const held = new MemoryBudget()
  const result = dissectNetwork(pcapFile(frames, 101), held)
  expect(held).toEqual(new MemoryBudget())
  return { ...result, payloads: result.datagrams.map((datagram) => datagram.bytes) }
}

describe.each([4, 6] as const)('IPv%i', (version) => {
  const [source, destination] = version === 4 ? [CLIENT, SERVER] : [CLIENT6, SERVER6]
  const udp = (content: Buffer) => udpDatagram(source, destination, content)
  const thirds = (id: number, content: Buffer) =>
    [0, 32, 64].map((at) => fragment(version, id, udp(content), at, at + 32))
  const [a, b, c] = thirds(1, FIRST)

  test('the datagram belongs to the frame that completes it', () => {
    const fields = { fragment_frames: [1, 2, 3] }
    expect(dissect([c, bytes(a, '0000'), b]).records).toMatchObject([
      { frame: 3, source, destination, length: 85, hex: FIRST.toString('hex'), fields, problems: [] },
    ])
  })

  test('any order, overlap and repetition gives the same bytes', () => {
    const range = fc.tuple(fc.nat(11), fc.integer({ min: 1, max: 6 }))
    const pieces = fc.array(range, { maxLength: 8 }).chain((extra) => {
      const all = [a, b, c, ...extra.map(([at, size]) => fragment(version, 1, udp(FIRST), 8 * at, 8 * (at + size)))]
      return fc.shuffledSubarray(all, { minLength: all.length })
    })
    const property = fc.property(pieces, (frames) => {
      const { payloads, logged } = dissect(frames)
      expect(new Set(payloads.map((bytes) => bytes.toString('hex')))).toEqual(new Set([FIRST.toString('hex')]))
      expect(logged).toEqual({})
    })
    fc.assert(property, { seed: 4, numRuns: trials(500) })
  })

  test('datagrams with different ids may interleave', () => {
    const [x, y, z] = thirds(2, SECOND)
    expect(dissect([a, x, y, b, z, c]).payloads).toEqual([SECOND, FIRST])
  })

  test('copies from a second interface leave nothing unfinished', () => {
    expect(dissect([a, a, b, b, c, c])).toMatchObject({ payloads: [FIRST], logged: {}, records: { length: 1 } })
    expect(dissect([a, b, c, a, b, c])).toMatchObject({ payloads: [FIRST, FIRST], records: { length: 2 } })
  })

  test("a copy that is left over does not become part of the id's next datagram", () => {
    const { payloads, logged } = dissect([a, a, b, b, c, c, ...thirds(1, SECOND)])
    expect([payloads, logged]).toEqual([[FIRST, SECOND], {}])
  })

  test('an id that is used again ends the unfinished datagram', () => {
    const { payloads, records } = dissect([a, c, ...thirds(1, SECOND)])
    expect(payloads).toEqual([SECOND])
    const message = 'the IP datagram begun in frame 1 has 61 of its 93 bytes, and another took its id'
    expect(records).toMatchObject([
      { frame: 3, problems: [{ code: 'net.fragments', message }] },
      { frame: 5, problems: [] },
    ])
  })

  test('a first fragment alone, as a port filter leaves it, is a record that is not handed on', () => {
    const { records, datagrams } = dissect([a])
    const message = 'the IP datagram begun in frame 1 has 32 bytes but not its last fragment, and the capture ended'
    const problems = [{ code: 'net.fragments', severity: 'warning', message }]
    expect(records).toMatchObject([{ source, length: 85, hex: FIRST.toString('hex', 0, 24), problems }])
    expect(datagrams).toEqual([])
  })

  test('later fragments alone have no ports, and are reported without a record', () => {
    const { records, logged } = dissect([b, c])
    expect(records).toEqual([])
    expect(logged['net.fragments']).toMatch(/61 of its 93 bytes.*\(from (10.0.0.1|fd00::1) to /)
  })

  test('fragments wait for a limited time', () => {
    const lastAfter = (seconds: number) =>
      dissect([a, b, c].map((bytes) => ({ bytes, time: bytes === c ? seconds : 0 })))
    expect(lastAfter(LIMITS.fragmentSeconds).payloads).toEqual([FIRST])
    const late = lastAfter(LIMITS.fragmentSeconds + 1)
    expect(late.payloads).toEqual([])
    expect(late.logged['net.fragments']).toContain('the rest did not come in 30 seconds')
  })

  test('fragments that the snap length cut give a datagram that is cut', () => {
    const { datagrams, logged } = dissect(
      [a, b, c].map((frame) => ({ bytes: frame.subarray(0, a.length - 12), wireLength: frame.length })),
    )
    expect(datagrams).toMatchObject([{ bytes: FIRST.subarray(0, 12), missing: 73 }])
    expect(Object.keys(logged)).toEqual(['capture.cut'])
  })

  test('TCP is put together too', () => {
    const tcp = tcpFrame(CLIENT, SERVER, { sequence: 1, acknowledged: 2, flags: 0x10 }, FIRST).subarray(34)
    const frames = [0, 64].map((at) => fragment(version, 1, tcp, at, at + 64, TCP))
    expect(dissect(frames).segments).toMatchObject([{ bytes: FIRST, sequence: 1 }])
  })
})

test('IPv6 extension headers may follow the fragment header, but not another of its kind', () => {
  const udp = udpDatagram(CLIENT6, SERVER6, FIRST)
  const halves = (protocol: number, header: string) =>
    [0, 64].map((at) => fragment(6, 1, bytes(header, udp), at, at + 64, protocol))
  expect(dissect(halves(60, '1100010400000000')).payloads).toEqual([FIRST])
  expect(dissect(halves(44, '1100000100000001')).logged['net.fragments']).toContain('hold another fragment')
})

test.each([
  ['many', LIMITS.unfinishedDatagrams + 1, 16],
  ['large', 300, 60_000],
])('a flood of %s fragments is reported, each once, and the rest is read', (_, count, size) => {
  const udp = udpDatagram(CLIENT, SERVER, Buffer.alloc(size))
  const flood = Array.from({ length: count }, (_, id) => fragment(4, id, udp, 0, size))
  const { records, datagrams } = dissect([...flood, fragment(4, count - 1, udp, size, size + 8), V4])
  expect(records[0].problems).toMatchObject([{ code: 'limit.state' }])
  expect(records).toHaveLength(count + 1)
  expect(datagrams).toHaveLength(2)
})
