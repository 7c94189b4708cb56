// Real recordings, with frames taken away. What the two ends logged is the right answer.
import { readFileSync } from 'node:fs'
import { hash } from 'node:crypto'
import { expect, test } from 'vitest'
import { CaptureReader } from '../../../../src/input/capture/capture-reader.ts'
import { sample } from '../../../helpers/cli.ts'
import { DIRECTIONS, dissect, type TestRecord } from '../../../helpers/raknet.ts'
import { truthOf } from '../../../helpers/truth.ts'

/** Where the ports stand in an Ethernet frame with IPv4. */
const PORTS = [34, 36]

function load(name: string) {
  const frames: { bytes: Buffer; time: number }[] = []
  const reader = new CaptureReader({
    frame: ({ bytes, stamp }) => void frames.push({ bytes: Buffer.from(bytes), time: stamp.elapsed }),
    secrets() {},
  })
  reader.push(readFileSync(sample(name)))
  const keys = name === 'plain.pcapng' ? '' : readFileSync(sample(name.replace('.pcap', '.keys')), 'utf8')
  return { frames, keys, truth: truthOf(sample(name)) }
}

const digest = ({ hex }: TestRecord) => hash('sha256', Buffer.from(hex!, 'hex'))
const digests = (game: TestRecord[], way: string) => game.filter(({ direction }) => direction === way).map(digest)
const logged = (truth: any[], way: string) =>
  truth.filter(({ direction }) => direction === way).map(({ sha256 }) => sha256)

test.each(['join.pcap', 'old.pcap', 'lossy.pcap', 'plain.pcapng'])('%s gives the packets that were logged', (name) => {
  const { frames, keys, truth } = load(name)
  const { game, problems } = dissect(frames, { keys, skim: true })
  for (const direction of DIRECTIONS) expect(digests(game, direction)).toEqual(logged(truth, direction))
  // The scripted server of lossy.pcap sends no chunk near the spawn, as samples/README.md says.
  const expected = name === 'lossy.pcap' ? ['session.no_spawn_chunk'] : []
  expect(problems.filter(({ severity }) => severity !== 'note').map(({ code }) => code)).toEqual(expected)
})

test.each(['join.pcap', 'old.pcap'])('%s without any one datagram gives every batch that is left', (name) => {
  const { frames, keys } = load(name)
  const batches: { record: TestRecord; packets: string[] }[] = []
  for (const record of dissect(frames, { keys, skim: true }).records) {
    if (record.name === 'batch') batches.push({ record, packets: [] })
    if (record.layer === 'game') batches.at(-1)!.packets.push(record.hex!)
  }
  for (let lost = 1; lost <= frames.length; lost++) {
    const { packets, problems } = dissect(frames.toSpliced(lost - 1, 1), { keys, skim: true })
    for (const direction of DIRECTIONS) {
      const own = batches.filter(({ record }) => record.direction === direction)
      const isHit = (index: number) => own[index]?.record.fields.frames.includes(lost)
      // CFB8 needs 16 bytes of ciphertext to get back in step. A batch's length counts its 0xfe.
      const isBlind = (index: number) => isHit(index - 1) || (isHit(index - 2) && own[index - 1].record.length <= 16)
      const left = (toll: boolean) =>
        own.flatMap(({ packets }, index) => (isHit(index) || (toll && isBlind(index)) ? [] : packets))
      const isCfb8 = own.at(-1)!.record.fields.cipher === 'aes-256-cfb8'
      const paysToll = isCfb8 && packets[direction].length < left(false).length
      expect(packets[direction], `without frame ${lost}`).toEqual(left(paysToll))
    }
    expect(problems.filter(({ severity, code }) => severity === 'error' || code === 'batch.wrong_key')).toEqual([])
  }
})

test.each([
  ['plain.pcapng', 19132, false],
  ['plain.pcapng', 25000, false],
  ['join.pcap', 19132, false],
  ['join.pcap', 25000, true],
  ['old.pcap', 25000, false],
  ['old.pcap', 19132, true],
])('%s on port %i (keys: %s), started at any frame, invents no packet and no direction', (name, port, withKeys) => {
  const { frames, keys, truth } = load(name)
  for (const { bytes } of frames)
    for (const at of PORTS) if (bytes.readUInt16BE(at) === 19132) bytes.writeUInt16BE(port, at)
  const sent = new Set(truth.map(({ direction, sha256 }) => `${direction} ${sha256}`))
  let shown = 0
  for (let start = 0; start < frames.length; start++) {
    const { records, game, problems } = dissect(frames.slice(start, start + (withKeys ? 8 : 24)), {
      keys: withKeys ? keys : '',
      skim: true,
    })
    const way = ({ source }: TestRecord) => (source!.endsWith(`:${port}`) ? 's2c' : 'c2s')
    const faults = [
      ...records.filter((record) => record.direction !== null && record.direction !== way(record)),
      ...game.filter((record) => !sent.has(`${way(record)} ${digest(record)}`)),
      ...problems.filter(({ severity, code }) => severity === 'error' || code === 'batch.wrong_key'),
    ]
    expect(faults, `from frame ${start + 1}`).toEqual([])
    if (game.length > 0) shown++
  }
  expect(shown).toBeGreaterThan(withKeys || keys === '' ? 0.5 * frames.length : 5)
})
