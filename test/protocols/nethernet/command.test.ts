import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { deflateRawSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { bedshark, records, sample, scratch } from '../../helpers/cli.ts'
import { framesOf, pcapFile, udpFrame } from '../../helpers/frames.ts'
import { discovery, hex, join, noise } from '../../helpers/nethernet-wire.ts'
import { CLIENT, Join, netherNetCapture, SERVER } from '../../helpers/nethernet.ts'
import { truthOf } from '../../helpers/truth.ts'

const CAPTURE = sample('nethernet.pcap')

const onStream = (packets: any[]) =>
  packets
    .map(({ direction, channel, sha256, hex: bytes }) => [direction, channel, sha256 ?? hash('sha256', hex(bytes))])
    .sort((a, b) => `${a[0]} ${a[1]}`.localeCompare(`${b[0]} ${b[1]}`))

test('the sample gives the game packets that its endpoints received', () => {
  expect(onStream(records(CAPTURE, '--layer', 'game', '-x', '--reveal'))).toEqual(onStream(truthOf(CAPTURE)))
})

test('without its keys, the sample gives advice, the count of what is hidden, and no game packet', () => {
  const { status, stdout, stderr } = bedshark([
    scratch('closed.pcap', readFileSync(CAPTURE)),
    '--layer',
    'batch,game',
    '--ndjson',
  ])
  expect([status, stdout]).toEqual([0, ''])
  expect(stderr).toMatch(/^.*--keys.*hidden by \d+ undecrypted batches.*\n$/)
})

test.each([300, 10_000, 20_000, 262_143])(
  'with fragments of %i bytes, losing the first datagram of a batch costs that batch, and the next only if it may be its tail',
  (fragmentSize) => {
    // Each holds one packet with an id that no version has, and its size in a two- or three-byte varint.
    const batch = (length: string, size: number) =>
      join(hex('00'), deflateRawSync(join(hex(length), hex('ff07'), noise(length, size - 2))))
    const built = new Join({ fragmentSize }).open().send('c2s', hex('06c10100000879'))
    built.send('s2c', hex('0c 8f01 0001 0000 00 00 00000000'))
    const lost = built.frames.length
    built.send('s2c', fragmentSize === 300 ? batch('8004', 512) : batch('80c001', 24_576))
    built.send('s2c', batch('8001', 128)).acknowledge('s2c')
    const capture = scratch('lost.pcap', pcapFile(built.frames.toSpliced(lost, 1)))
    const all = records(capture, '--keys', scratch('log.txt', built.keyLog), '--layer', 'batch,game')
    expect(all.filter(({ layer }) => layer === 'game').map(({ length }) => length)).toEqual(
      fragmentSize === 262_143 ? [6, 12] : [6, 12, 128],
    )
    expect(
      all.flatMap(({ layer, problems }) => (layer === 'batch' ? problems : [])).map(({ severity }) => severity),
    ).toEqual(['warning'])
  },
)

test('RakNet, on the same port, takes none of the datagrams of NetherNet', () => {
  const { pcap, keyLog } = netherNetCapture([{ direction: 'c2s', bytes: hex('06c10100000879') }])
  const ping = hex('01 0000000000000001 00ffff00fefefefefdfdfdfd12345678 0000000000000002')
  // The first byte of a discovery datagram may be anything.
  const requests = Array.from({ length: 3000 }, (_, id) =>
    udpFrame(CLIENT, '192.0.2.10:19132', discovery(0, BigInt(id))),
  )
  const capture = scratch('mixed.pcap', pcapFile([udpFrame(CLIENT, SERVER, ping), ...framesOf(pcap), ...requests]))
  const all = records(capture, '--keys', scratch('log.txt', keyLog), '--layer', 'raknet,control,discovery,game')
  expect(all.map(({ name }) => name)).toEqual([
    'unconnected_ping',
    'request_network_settings',
    ...requests.map(() => 'discovery_request'),
  ])
})
