import { execFileSync } from 'node:child_process'
import { createReadStream, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { afterAll, expect, test } from 'vitest'
import { gunzipped } from '../../src/input/capture/gunzip.ts'
import { classicPcap, pcapng } from '../input/capture/files.ts'
import { dissectNetwork } from '../protocols/net/dissect.ts'
import { CLIENT, fragment, LINKS, SERVER, V4 } from '../protocols/net/links.ts'
import { pcapFile, udpDatagram } from '../helpers/frames.ts'

const FORMATS = fileURLToPath(new URL('../../../shared/captures/formats/', import.meta.url))
const FIELDS = 'frame.number frame.time_epoch ip.src ipv6.src udp.srcport ip.dst ipv6.dst udp.dstport udp.length'

const scratch = mkdtempSync(join(tmpdir(), 'bedshark-formats-'))
afterAll(() => rmSync(scratch, { recursive: true }))

function byTshark(file: Buffer) {
  const path = join(scratch, 'capture')
  writeFileSync(path, file)
  const fields = FIELDS.split(' ').flatMap((name) => ['-e', name])
  const options = ['-n', '-r', path, '-Y', 'udp && !icmp && !icmpv6', '-T', 'fields', ...fields]
  const output = execFileSync('tshark', options, { stdio: 'pipe' })
  return output
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [frame, time, from4, from6, fromPort, to4, to6, toPort, length] = line.split('\t')
      return {
        frame: Number(frame),
        time: time === '' ? null : Number(time),
        source: `${from4 || `[${from6}]`}:${fromPort}`,
        destination: `${to4 || `[${to6}]`}:${toPort}`,
        length: Number(length) - 8,
      }
    })
}

function byBedshark(file: Buffer) {
  return dissectNetwork(file).records.map(({ frame, time, source, destination, length }) => {
    return { frame, time, source, destination, length }
  })
}

const names = readdirSync(FORMATS, { recursive: true, encoding: 'utf8' }).filter((name) => name.includes('.pcap'))

test.each(names)('%s has the datagrams that tshark lists', async (name) => {
  const file = await buffer(gunzipped(createReadStream(FORMATS + name)))
  expect(byBedshark(file)).toEqual(byTshark(file))
})

function expectSame(file: Buffer, datagrams: number) {
  const expected = byTshark(file)
  expect(expected).toHaveLength(datagrams)
  expect(byBedshark(file)).toEqual(expected)
}

test('every link type is read as tshark reads it', () => {
  const ng = pcapng('LE')
  const interfaces = LINKS.map(([, linkType]) => ng.interface(linkType))
  const frames = LINKS.map(([, , frame], id) => ng.enhanced(id, BigInt(id), frame))
  expectSame(Buffer.concat([ng.section(), ...interfaces, ...frames]), LINKS.length)
})

test.each(['LE', 'BE'] as const)("times and frame numbers in %s pcapng are tshark's", (order) => {
  const ng = pcapng(order)
  const clocks = [{ resolution: 3 }, { resolution: 0x80 | 20 }, { resolution: 9, offset: 1_000_000 }, { offset: -5 }]
  const file = Buffer.concat([
    ng.section(),
    ...clocks.map((clock) => ng.interface(101, clock)),
    ...clocks.map((_, id) => ng.enhanced(id, 1_700_000_000_123n, V4)),
    ng.custom(),
    ng.custom(0x4000_0bad),
    ng.block(9, Buffer.from('__REALTIME_TIMESTAMP=1700000000000000\nMESSAGE=hello\n')),
    ...[0x204, 0x216, 0x221, 0x8000_0001, 0x99].map((type) => ng.block(type, Buffer.alloc(40))),
    ng.obsolete(0, 1n, V4),
    ng.simple(V4),
  ])
  expectSame(file, clocks.length + 2)
})

test.each([0xa1b2c3d4, 0xa1b23c4d, 0xa1b2cd34])('big-endian pcap with magic %i and FCS bits', (magic) => {
  const { header, record } = classicPcap('BE', magic, 0x2400_0001)
  const frame = Buffer.concat([LINKS[0][2], Buffer.alloc(4)])
  expectSame(Buffer.concat([header, record(1_700_000_000, 123, frame), record(1_700_000_001, 0, frame)]), 2)
})

test.each([4, 6] as const)('IPv%i fragments complete in the same frames as in tshark', (version) => {
  const udp = udpDatagram(CLIENT, SERVER, Buffer.alloc(40, 1))
  const orders = ['abc', 'cba', 'aabbcc', 'abcabc']
  const frames = orders.flatMap((order, id) =>
    [...order].map((letter) => 16 * 'abc'.indexOf(letter)).map((at) => fragment(version, id, udp, at, at + 16)),
  )
  expectSame(pcapFile(frames, 101), 5)
})
