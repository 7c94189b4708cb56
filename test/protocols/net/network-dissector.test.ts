import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { ipPacket, pcapFile, tcpFrame, udpDatagram, udpFrame } from '../../helpers/frames.ts'
import { dissectNetwork } from './dissect.ts'
import {
  bytes,
  CLIENT,
  CLIENT6,
  fragment,
  LINKS,
  ODD_LINKS,
  PAYLOAD,
  SERVER,
  SERVER6,
  SNAP,
  SUBFRAME,
  V4,
  V6,
  WIFI,
} from './links.ts'
import { trials } from '../../helpers/scale.ts'

const RAW = 101
const one = (frame: Buffer, linkType = RAW) => dissectNetwork(pcapFile([frame], linkType))

function withU16(packet: Buffer, at: number, value: number) {
  const copy = Buffer.from(packet)
  copy.writeUInt16BE(value, at)
  return copy
}

describe.each([...LINKS, ...ODD_LINKS])('%s', (_, linkType, frame) => {
  test('gives the datagram', () => {
    const [source, destination] = frame.includes(V4) ? [CLIENT, SERVER] : [CLIENT6, SERVER6]
    const { records, datagrams, logged } = one(frame, linkType)
    expect(records).toMatchObject([{ source, destination, length: PAYLOAD.length, hex: PAYLOAD.toString('hex') }])
    expect(datagrams).toMatchObject([{ bytes: PAYLOAD, missing: 0, proxiedFor: null }])
    expect(logged).toEqual({})
  })

  test('is called cut, and nothing else, at any snap length', () => {
    const payloadAt = frame.indexOf(PAYLOAD)
    for (let length = 0; length < payloadAt + PAYLOAD.length; length++) {
      const file = pcapFile([{ bytes: frame.subarray(0, length), wireLength: frame.length }], linkType)
      const { datagrams, logged } = dissectNetwork(file)
      expect(Object.keys(logged), `at ${length}`).toEqual(['capture.cut'])
      const kept = length - payloadAt
      expect(datagrams).toMatchObject(
        kept < 0 ? [] : [{ bytes: PAYLOAD.subarray(0, kept), missing: PAYLOAD.length - kept }],
      )
    }
  })
})

describe('frames that cannot be read', () => {
  test('an unknown link type is named', () => {
    expect(one(V4, 189).logged).toEqual({ 'net.link_type': 'the frame has link type 189' })
  })

  test('encrypted Wi-Fi is reported', () => {
    const { records, logged } = one(bytes('8841', WIFI, '0000', Buffer.alloc(60, 0x5a)), 105)
    expect(records).toEqual([])
    expect(logged).toEqual({ 'net.wifi_protected': 'the Wi-Fi frame is encrypted' })
  })

  test.each([
    ['ARP', 1, bytes(Buffer.alloc(12, 2), '0806', Buffer.alloc(28))],
    ['an ICMP error that quotes a datagram', RAW, ipPacket(SERVER, CLIENT, 1, bytes('0303 0000 00000000', V4))],
    ['a fragment of ICMP', RAW, fragment(4, 1, Buffer.alloc(32), 0, 16, 1)],
    ['a beacon', 105, bytes('8000', WIFI, Buffer.alloc(40))],
    ['Wi-Fi that the radio garbled', 127, bytes('0000 0900 02000000 40', '0801', WIFI, SNAP, V4)],
  ])('%s is passed over', (_, linkType, frame) => {
    expect(one(frame, linkType)).toEqual({ records: [], datagrams: [], segments: [], logged: {} })
  })
})

test('an A-MSDU gives each of its datagrams', () => {
  const { datagrams } = one(bytes('8801', WIFI, '8000', SUBFRAME, '00', SUBFRAME, 'deadbeef'), 105)
  expect(datagrams).toMatchObject([{ bytes: PAYLOAD }, { bytes: PAYLOAD }])
})

test("the record has the header's fields", () => {
  expect(one(withU16(V4, 26, 0xbeef)).records).toMatchObject([
    {
      layer: 'udp',
      name: 'datagram',
      fields: { source_port: 5000, destination_port: 19132, checksum: 0xbeef, ttl: 64 },
    },
  ])
})

describe('lengths', () => {
  const udp6 = V6.subarray(40)
  const large = Buffer.alloc(70_000, 1)

  test.each([
    ['IPv4 options', bytes('46000029', V4.subarray(4, 20), '01010100', V4.subarray(20)), PAYLOAD],
    ['IPv4 with the length 0 of offloading', bytes(withU16(V4, 2, 0), '0000'), PAYLOAD],
    ['spare bytes in the IP packet', withU16(V4, 24, 10), PAYLOAD.subarray(0, 2)],
    ['an empty datagram', udpFrame(CLIENT, SERVER, Buffer.alloc(0)).subarray(14), Buffer.alloc(0)],
    [
      'hop-by-hop, routing and destination headers',
      ipPacket(CLIENT6, SERVER6, 0, bytes('2b00010400000000 3c00000000000000 1101010c', Buffer.alloc(12), udp6)),
      PAYLOAD,
    ],
    ['an authentication header', ipPacket(CLIENT6, SERVER6, 51, bytes('1104', Buffer.alloc(22), udp6)), PAYLOAD],
    ['a fragment header on a whole datagram', fragment(6, 1, udp6, 0, udp6.length), PAYLOAD],
    ['a jumbogram', bytes(withU16(withU16(V6.subarray(0, 48), 4, 0), 44, 0), large), large],
  ])('%s', (_, packet, payload) => {
    const { datagrams, logged } = one(packet)
    expect(datagrams.map((datagram) => [datagram.bytes.toString('hex'), datagram.missing])).toEqual([
      [payload.toString('hex'), 0],
    ])
    expect(logged).toEqual({})
  })

  test.each([
    [withU16(V4, 24, 500), 'the UDP length is 500, but the IP packet carries 17 bytes'],
    [withU16(V6, 44, 7), 'the UDP length is 7, but the IP packet carries 17 bytes'],
    [withU16(V4, 2, 520), 'the IP header claims a payload of 500 bytes, but the frame carries 17'],
  ])('contradiction %# is an error on the record, and the bytes go on', (packet, message) => {
    const { records, datagrams } = one(packet)
    expect(records[0].problems).toEqual([{ code: 'net.length', severity: 'error', message }])
    expect(datagrams).toMatchObject([{ bytes: PAYLOAD, missing: 0 }])
  })

  test.each([withU16(V4, 2, 24), withU16(V4, 2, 4), withU16(V4, 0, 0x4400), V4.subarray(0, 25), V6.subarray(0, 30)])(
    'packet %#, too short for its headers, is reported without a record',
    (packet) => {
      const { records, logged } = one(packet)
      expect([records, Object.keys(logged)]).toEqual([[], ['net.length']])
    },
  )

  test('a frame that is shorter than IP and UDP both say was cut, though the file does not tell', () => {
    const { records, datagrams } = one(V4.subarray(0, -4))
    expect(records[0].problems).toMatchObject([{ code: 'capture.cut' }])
    expect(datagrams).toMatchObject([{ missing: 4 }])
  })
})

describe('PROXY protocol', () => {
  const SIGNATURE = '0d0a0d0a000d0a515549540a'
  const through = (header: Buffer) => one(udpFrame(CLIENT, SERVER, bytes(header, PAYLOAD)), 1)

  test.each([
    ['21 12 000c c6336407 cb007101 d431 4abc', '198.51.100.7:54321', '203.0.113.1:19132'],
    ['21 11 0010 c6336407 cb007101 d431 4abc 04000100', '198.51.100.7:54321', '203.0.113.1:19132'],
    [`21 22 0024 20010db8${'0'.repeat(23)}7 ${'0'.repeat(31)}1 d431 4abd`, '[2001:db8::7]:54321', '[::1]:19133'],
  ])('header %# is taken off, and names the client', (hex, source, destination) => {
    const header = bytes(SIGNATURE, hex)
    const { records, datagrams } = through(header)
    expect(datagrams).toMatchObject([{ bytes: PAYLOAD, source: { text: CLIENT }, proxiedFor: { text: source } }])
    expect(records).toMatchObject([
      { length: header.length + PAYLOAD.length, fields: { proxy: { source, destination } } },
    ])
  })

  test("the proxy's own header names nobody", () => {
    expect(through(bytes(SIGNATURE, '20 00 0000')).datagrams).toMatchObject([{ bytes: PAYLOAD, proxiedFor: null }])
  })

  test.each(['21 12 00ff', '21 12 0004', '31 12 0000'])('%s is no header, and stays', (hex) => {
    const header = bytes(SIGNATURE, hex)
    expect(through(header).datagrams).toMatchObject([{ bytes: bytes(header, PAYLOAD), proxiedFor: null }])
  })
})

test('TCP segments are handed on without a record', () => {
  const numbers = { sequence: 0xffff_fff0, acknowledged: 7, flags: 0x18 }
  const frame = tcpFrame(CLIENT, SERVER, numbers, PAYLOAD)
  const cut = { bytes: frame.subarray(0, -2), wireLength: frame.length }
  const { records, segments } = dissectNetwork(pcapFile([bytes(frame, '0000'), cut]))
  expect(records).toEqual([])
  expect(segments).toMatchObject([
    { ...numbers, source: { text: CLIENT }, destination: { text: SERVER }, bytes: PAYLOAD, missing: 0 },
    { bytes: PAYLOAD.subarray(0, -2), missing: 2 },
  ])
})

describe('flows', () => {
  test('both directions share a name, and a known flow reuses its endpoints', () => {
    const routes = [
      [CLIENT, SERVER],
      [SERVER, CLIENT],
      [CLIENT, SERVER],
      ['10.0.0.1:5001', SERVER],
    ]
    const [first, reply, again, other] = dissectNetwork(
      pcapFile(routes.map(([from, to]) => udpFrame(from, to, PAYLOAD))),
    ).datagrams
    expect(reply.flow).toBe(first.flow)
    expect(other.flow).not.toBe(first.flow)
    expect(again.source).toBe(first.source)
  })

  test('more flows than the cache holds keep their own addresses', () => {
    const sources = Array.from({ length: LIMITS.candidateFlows + 99 }, (_, n) => `10.1.${n >> 8}.${n & 255}:${n * 3}`)
    const frames = sources.map((source) => udpFrame(source, SERVER, PAYLOAD))
    expect(dissectNetwork(pcapFile(frames)).datagrams.map(({ source }) => source.text)).toEqual(sources)
  })
})

test('damaged frames never throw, and every datagram has its record and a possible length', () => {
  const udp = udpDatagram(CLIENT, SERVER, Buffer.alloc(24))
  const pieces = ([4, 6] as const).map(
    (version) => [RAW, [0, 16].map((at) => fragment(version, 1, udp, at, at + 16))] as const,
  )
  const cases = [
    ...[...LINKS, ...ODD_LINKS].map(([, linkType, frame]) => [linkType, [frame]] as const),
    ...pieces,
    ...pieces,
  ]
  const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 6, 17, 44, 0x4f, 0x80, 0xff)), { maxLength: 4 })
  const property = fc.property(fc.constantFrom(...cases), damage, fc.nat(40), ([linkType, originals], damage, cut) => {
    const frames = [...originals, ...originals].map((original) => Buffer.from(original))
    damage.forEach(([at, value], index) => (frames[index % 2][at % frames[index % 2].length] = value))
    const file = pcapFile([frames[0].subarray(0, -cut || undefined), ...frames.slice(1)], linkType)
    const { records, datagrams, segments } = dissectNetwork(file)
    expect(records.length).toBeGreaterThanOrEqual(datagrams.length)
    for (const { missing } of [...datagrams, ...segments]) expect(missing).toBeGreaterThanOrEqual(0)
  })
  fc.assert(property, { seed: 3, numRuns: trials(5000) })
})
