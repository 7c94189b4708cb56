import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { LIMITS } from '../../../src/support/limits.ts'
import { classicPcap, pcapng, readCapture } from './files.ts'
import { trials } from '../../helpers/scale.ts'

const [A, B, NOTHING] = [Buffer.from('first'), Buffer.from('the second frame'), Buffer.alloc(0)]
const ORDERS = ['LE', 'BE'] as const
const [le, be] = ORDERS.map(pcapng)
const usual = classicPcap('LE', 0xa1b2c3d4, 1)
const modified = classicPcap('BE', 0xa1b2cd34, 1)

function patched(bytes: Buffer, at: number, value: number) {
  const copy = Buffer.from(bytes)
  copy.writeUInt32LE(value, at < 0 ? copy.length + at : at)
  return copy
}

describe.each(ORDERS)('pcap, %s', (order) => {
  test.each([
    ['microseconds', 0xa1b2c3d4, 1000],
    ['nanoseconds', 0xa1b23c4d, 1],
    ['the modified format', 0xa1b2cd34, 1000],
  ])('%s', (_, magic, unit) => {
    const { header, record } = classicPcap(order, magic, 113)
    const file = Buffer.concat([header, record(2 ** 31, 7, A), record(2 ** 31 + 2, 7, B, 99)])
    const time = { nanoseconds: 7 * unit }
    expect(readCapture(file).frames).toEqual([
      { linkType: 113, bytes: A, stamp: { number: 1, length: 5, seconds: 2 ** 31, ...time, elapsed: 0, delta: 0 } },
      {
        linkType: 113,
        bytes: B,
        stamp: { number: 2, length: 99, seconds: 2 ** 31 + 2, ...time, elapsed: 2, delta: 2 },
      },
    ])
  })

  test('FCS bits, a fraction of a whole second and a wire length that is too small', () => {
    const { header, record } = classicPcap(order, 0xa1b2c3d4, 0x2400_0001)
    expect(readCapture(Buffer.concat([header, record(10, 1_000_000, A, 0)])).frames).toMatchObject([
      { linkType: 1, stamp: { seconds: 11, nanoseconds: 0, length: 5 } },
    ])
  })
})

describe.each(ORDERS)('pcapng, %s', (order) => {
  const ng = pcapng(order)

  test.each([
    [6, 0, 1_700_000_000_123_456n, 1_700_000_000, 123_456_000],
    [9, 0, 1_700_000_000_999_999_999n, 1_700_000_000, 999_999_999],
    [0, 0, 5_000_000_000n, 5_000_000_000, 0],
    [12, 1_700_000_000, 3_000_000_001_999n, 1_700_000_003, 1],
    [0x80 | 10, 0, (1_700_000_000n << 10n) + 1n, 1_700_000_000, 976_562],
    [0x80 | 32, 0, (1_700_000_000n << 32n) + (3n << 30n), 1_700_000_000, 750_000_000],
    [3, -100, 1500n, -99, 500_000_000],
    [0, 0, 2n ** 64n - 1n, null, 0],
  ])('resolution %i and offset %i', (resolution, offset, ticks, seconds, nanoseconds) => {
    const file = Buffer.concat([ng.section(), ng.interface(1, { resolution, offset }), ng.enhanced(0, ticks, A)])
    expect(readCapture(file).frames).toMatchObject([{ stamp: { seconds, nanoseconds } }])
  })

  test('every kind of block', () => {
    const file = Buffer.concat([
      ng.section(),
      ng.interface(1, { snapLength: 5 }),
      ng.interface(101),
      ng.secrets(0x544c534b, 'CLIENT_RANDOM a b\n'),
      ng.secrets(0x57474b4c, 'of WireGuard'),
      ng.enhanced(1, 1_000_000n, B, 20),
      ng.custom(),
      ng.block(0x8000_0001, Buffer.from('a macOS process')),
      ng.obsolete(1, 3_500_000n, B),
      ng.simple(A, 80),
      ng.enhanced(0, 4_000_000n, NOTHING),
    ])
    expect(readCapture(file)).toMatchObject({
      trouble: null,
      secrets: ['CLIENT_RANDOM a b\n'],
      frames: [
        { linkType: 101, bytes: B, stamp: { number: 1, length: 20, seconds: 1, elapsed: 0 } },
        { linkType: 101, bytes: B, stamp: { number: 3, length: 16, seconds: 3, elapsed: 2.5 } },
        { linkType: 1, bytes: A, stamp: { number: 4, length: 80, seconds: null, elapsed: 2.5, delta: 0 } },
        { linkType: 1, bytes: NOTHING, stamp: { number: 5, elapsed: 3, delta: 0.5 } },
      ],
    })
  })
})

test('pcapng times equal exact arithmetic at any resolution', () => {
  const resolutions = fc.oneof(fc.integer({ min: 7, max: 19 }), fc.integer({ min: 0x80 + 22, max: 0x80 + 63 }))
  const property = fc.property(resolutions, fc.bigInt(0n, 2n ** 64n - 1n), (resolution, ticks) => {
    const unit = resolution < 0x80 ? 10n ** BigInt(resolution) : 1n << BigInt(resolution - 0x80)
    const file = Buffer.concat([le.section(), le.interface(1, { resolution }), le.enhanced(0, ticks, A)])
    const { seconds, nanoseconds } = readCapture(file).frames[0].stamp
    expect(BigInt(seconds!) * 10n ** 9n + BigInt(nanoseconds)).toBe((ticks * 10n ** 9n) / unit)
  })
  fc.assert(property, { seed: 1, numRuns: trials(2000) })
})

/** Each file as its units, with a star on those that are frames. */
const FILES: Record<string, [Buffer, '*'?][]> = {
  pcap: [
    [usual.header],
    [usual.record(1, 2, A), '*'],
    [usual.record(1, 3, NOTHING), '*'],
    [usual.record(1, 4, B), '*'],
  ],
  'modified pcap': [[modified.header], [modified.record(1, 2, A), '*'], [modified.record(1, 4, B), '*']],
  pcapng: [
    [le.section()],
    [le.interface(1)],
    [le.enhanced(0, 1n, Buffer.alloc(600, 1)), '*'],
    [le.block(0x99)],
    [be.section()],
    [be.interface(101)],
    [be.secrets(0x544c534b, 'keys')],
    [be.simple(B), '*'],
  ],
}

describe.each(Object.entries(FILES))('%s as a stream', (_, units) => {
  const file = Buffer.concat(units.map(([bytes]) => bytes))
  const ends = units.map((_, index) => Buffer.concat(units.slice(0, index + 1).map(([bytes]) => bytes)).length)
  const frameEnds = ends.filter((_, index) => units[index][1] === '*')

  test('a frame is delivered with its last byte', () => {
    const deliveredAt: number[] = []
    let pushed = 0
    const reader = new CaptureReader({ frame: () => deliveredAt.push(pushed), secrets() {} })
    while (pushed < file.length) reader.push(file.subarray(pushed, ++pushed))
    expect(deliveredAt).toEqual(frameEnds)
  })

  test('a cut at any length keeps the whole frames, and is trouble unless it falls between units', () => {
    for (let length = 0; length <= file.length; length++) {
      const { frames, trouble } = readCapture(file.subarray(0, length))
      expect(frames).toHaveLength(frameEnds.filter((end) => end <= length).length)
      expect(trouble === null).toBe(ends.includes(length))
    }
  })

  test('any chunking gives the same result, also of a damaged file', () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 })
    const damage = fc.array(fc.tuple(fc.nat(file.length - 1), fc.nat(255)), { maxLength: 2 })
    const property = fc.property(sizes, damage, (sizes, damage) => {
      const damaged = Buffer.from(file)
      for (const [at, value] of damage) damaged[at] = value
      expect(readCapture(damaged, sizes)).toEqual(readCapture(damaged))
    })
    fc.assert(property, { seed: 2, numRuns: trials(300) })
  })

  test("the listener's exceptions pass through", () => {
    const stop = new Error('enough')
    const reader = new CaptureReader({
      frame() {
        throw stop
      },
      secrets() {},
    })
    expect(() => reader.push(file)).toThrow(stop)
  })
})

describe('a broken file gives its good frames, the place and the cause', () => {
  const pcap = Buffer.concat([usual.header, usual.record(1, 0, A)])
  const record = usual.record(2, 0, B)
  const ng = Buffer.concat([le.section(), le.interface(1), le.enhanced(0, 1n, A)])
  const packet = le.enhanced(0, 2n, B)

  test.each([
    [pcap, record.subarray(0, 20), 'frame 2 at byte 45 is cut short: the file ends after 4 of its 16 bytes'],
    [pcap, record.subarray(0, 9), "frame 2 at byte 45 is cut short: the file ends after 9 of its header's 16 bytes"],
    [pcap, patched(record, 8, 2 ** 31), 'frame 2 at byte 45 is damaged: it claims 2147483648 bytes, and the limit is'],
    [ng, packet.subarray(0, 30), 'frame 2 at byte 144 is cut short: the file ends after 30 of its 68 bytes'],
    [ng, packet.subarray(0, 3), 'the block at byte 144, after frame 1, is cut short'],
    [ng, patched(packet, 4, 2 ** 31), 'frame 2 at byte 144 is damaged: it claims 2147483648 bytes'],
    [ng, patched(packet, 4, 0), 'its length of 0 is too small'],
    [ng, patched(packet, -4, 72), 'it starts with the length 68 and ends with 72'],
    [ng, patched(packet, 8, 1), 'it names interface 1, which its section does not describe'],
    [ng, patched(packet, 20, 37), 'it claims a packet of 37 bytes, and has room for 36'],
    [ng, le.enhanced(0, 2n, Buffer.alloc(LIMITS.frameBytes + 1)), 'it claims 262145 bytes, and the limit is 262144'],
    [ng, Buffer.concat([be.section(), be.simple(A)]), 'it names interface 0'],
    [ng, patched(le.section(), 8, 0), 'has no byte-order magic'],
    [ng, le.section(2), 'starts a section of pcapng version 2'],
    [ng, patched(le.interface(1), 16, 0x0100_0002), 'it claims an option of 256 bytes'],
    [ng, patched(le.secrets(0x544c534b, 'keys'), 12, 5), 'it claims a key log of 5 bytes'],
    [ng, Buffer.concat(Array(LIMITS.interfaces).fill(le.interface(1))), 'an interface past the limit of 65536'],
  ])('case %#', (good, bad, message) => {
    const { frames, trouble } = readCapture(Buffer.concat([good, bad]))
    expect(frames).toHaveLength(1)
    expect(trouble).toContain(message)
  })

  test('in the file header', () => {
    expect(readCapture(pcap.subarray(0, 10)).trouble).toBe('the file ends after 10 of the 24 bytes of its pcap header')
    for (const version of [0x0004_0003, 0x0009_0009]) {
      expect(readCapture(patched(pcap, 4, version)).trouble).toContain('its version, at byte 4, is not 2')
    }
  })
})

test.each([
  ['', /^the file is empty/],
  [`\0\0\x01\0${'\0'.repeat(68)}\x02\0\x02\xc0\x90\x01\0\0${'\0'.repeat(400)}`, /\.etl.*pktmon etl2pcap/],
  ['BTCP\x05\0\0\0', /bedrocktool/],
  ['PK\x03\x04\x14\0', /zip archive: unpack/],
  ['7z\xbc\xaf\x27\x1c', /7z or RAR/],
  ['\x1f\x8b\x08\0', /gzip twice/],
  ['\x28\xb5\x2f\xfd\x04', /zstd -dc/],
  ['\x04\x22\x4d\x18\x64', /lz4 -dc/],
  ['\xfd7zXZ\0\0', /xz -dc/],
  ['BZh91AY&SY', /bzip2 -dc/],
  ['GMBU\0\x02', /Network Monitor.*editcap/],
  ['snoop\0\0\0', /snoop.*editcap/],
  ['12:00:01.000001 IP 10.0.0.1.5000 > 10.0.0.2.19132: UDP, length 33\n', /tcpdump's text output.*tcpdump -w/],
  ['12:00:01.000001 eth0  Out IP6 fd00::1.5000 > fd00::2.19133: UDP, length 33\n', /tcpdump's text output/],
  ['tcpdump: verbose output suppressed\n', /tcpdump's text output/],
  ['\xff\xfe1\x002\0', /UTF-16.*PowerShell/],
  ['[\n  {\n    "_index": 1', /JSON/],
  ['{"frame":1}\n', /JSON/],
  ['hello\n'.repeat(100), /^this is text, not a pcap or pcapng file/],
  ['\x7fELF\x02\x01', /^this is not a pcap or pcapng file.*7f454c46$/],
])('other file %# is named', (content, message) => {
  const file = Buffer.from(content, 'latin1')
  expect(readCapture(file).trouble).toMatch(message)
  expect(readCapture(file, [1]).trouble).toMatch(message)
})
