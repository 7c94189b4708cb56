// The sample join, as other capture programs and networks would have recorded it.
import { readFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { dissect } from '../../../src/index.ts'
import { pcapng } from '../../input/capture/files.ts'
import { sample } from '../../helpers/cli.ts'
import { framesOf, ipPacket, parseEndpoint, pcapFile, UDP, udpDatagram } from '../../helpers/frames.ts'
import { truthOf } from '../../helpers/truth.ts'
import { bytes, SNAP, WIFI } from './links.ts'

const TRUTH = truthOf(sample('join.pcap'))
const PACKETS = framesOf(readFileSync(sample('join.pcap'))).map((frame) => frame.bytes.subarray(14))
const ng = pcapng('LE')

async function read(file: Buffer) {
  const records = []
  for await (const record of dissect(Readable.from([file]), { keys: [sample('join.keys')] })) records.push(record)
  return records
}

const said = (packets: any[]) =>
  ['c2s', 's2c'].map((way) =>
    packets.filter(({ direction }) => direction === way).map(({ name, length }) => [name, length]),
  )

const asWifi = (packet: Buffer) => bytes('8801', WIFI, '0000', SNAP, packet)

function inFragments(packet: Buffer, id: number) {
  const fragments = []
  for (let at = 20; at < packet.length; at += 256) {
    const fragment = bytes(packet.subarray(0, 20), packet.subarray(at, at + 256))
    fragment.writeUInt16BE(fragment.length, 2)
    fragment.writeUInt16BE(id, 4)
    fragment.writeUInt16BE((at + 256 < packet.length ? 0x2000 : 0) | ((at - 20) / 8), 6)
    fragments.push(fragment)
  }
  return fragments
}

function behindProxy(packet: Buffer) {
  const [from, to] = [0, 1].map(
    (end) => `${packet.subarray(12 + 4 * end, 16 + 4 * end).join('.')}:${packet.readUInt16BE(20 + 2 * end)}`,
  )
  if (to !== TRUTH[0].server) return packet
  const header = bytes('0d0a0d0a000d0a515549540a 21 12 000c c6336407', parseEndpoint(to).address, 'd431 4abc')
  return ipPacket(from, to, UDP, udpDatagram(from, to, bytes(header, packet.subarray(28))))
}

function fromMacOs() {
  const frames = PACKETS.map((packet, index) => {
    const frame = index % 2 ? bytes('02000000', packet) : bytes('6c000000 01000000 0c000000', Buffer.alloc(96), packet)
    return bytes(ng.block(0x8000_0001, bytes('39300000')), ng.enhanced(index % 2, BigInt(index), frame))
  })
  return bytes(ng.section(), ng.interface(149), ng.interface(0), ...frames)
}

const TRAILER = bytes('01072021 00002710', Buffer.alloc(24, 0x84))

test.each(
  Object.entries({
    'pktmon on Wi-Fi, three times over': () => pcapFile(PACKETS.map(asWifi).flatMap((frame) => [frame, frame, frame])),
    'PCAPdroid with its trailer': () =>
      pcapFile(PACKETS.map((packet) => bytes(Buffer.alloc(12), '0800', packet, TRAILER))),
    'PCAPdroid as pcapng with custom blocks': () =>
      bytes(ng.section(), ng.interface(101), ...PACKETS.flatMap((packet) => [ng.custom(), ng.enhanced(0, 1n, packet)])),
    'macOS with PKTAP and process blocks, gzipped': () => gzipSync(fromMacOs()),
    'a router that sees each IP fragment twice': () =>
      pcapFile(
        PACKETS.flatMap(inFragments).flatMap((piece) => [piece, piece]),
        101,
      ),
    'a server behind the PROXY protocol': () => pcapFile(PACKETS.map(behindProxy), 101),
  }),
)('%s gives the packets that the two ends logged', async (_, build) => {
  const records = await read(build())
  expect(said(records.filter(({ layer }) => layer === 'game'))).toEqual(said(TRUTH))
  const problems = records.flatMap(({ problems }) => problems).filter(({ severity }) => severity !== 'note')
  // The sample's play is scripted, and breaks session rules.
  expect(problems.filter(({ code }) => !code.startsWith('session.'))).toEqual([])
})

test("pktmon's default of 128 bytes is called cut, and never malformed", async () => {
  const frames = PACKETS.map(asWifi).map((frame) => ({ bytes: frame.subarray(0, 128), wireLength: frame.length }))
  const problems = (await read(pcapFile(frames.flatMap((frame) => [frame, frame])))).flatMap(({ problems }) => problems)
  expect(problems.map(({ code }) => code)).toContain('capture.cut')
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([])
})
