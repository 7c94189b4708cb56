// These files are built from the layouts in docs/packet-logs.md.
import { constants, deflateRawSync } from 'node:zlib'
import { compress } from 'snappyjs'
import { describe, expect, test } from 'vitest'
import { dissect } from '../../../src/index.ts'
import { decompressS2 } from '../../../src/input/log/s2.ts'
import { bedshark, records, sample, scratch } from '../../helpers/cli.ts'
import { SPYGLASS_HEADER, spyglassRecord } from '../../helpers/log-files.ts'
import { bytes } from '../../protocols/game/harness.ts'

const little = (size: number, value: number) => Buffer.from(value.toString(16).padStart(2 * size, '0'), 'hex').reverse()
const PACKETS = records(sample('join.pcap'), '--layer', 'game', '-x', '--reveal').slice(0, 40)
const START = 1_700_000_000_000

async function read(file: Buffer, step = 1000) {
  async function* chunks() {
    for (let at = 0; at < file.length; at += step) yield file.subarray(at, at + step)
  }
  const all = []
  for await (const record of dissect(chunks(), { hex: true, reveal: true, gameVersion: '2193' })) all.push(record)
  return all
}

describe("bedrocktool's .pcap2", () => {
  const record = (payload: Buffer, direction: string, at: number) =>
    bytes(
      'aaaaaaaa',
      little(4, payload.length),
      direction === 'c2s' ? '01' : '00',
      little(8, START + at),
      payload,
      'bbbbbbbb',
    )
  const all = (pack: (packet: Buffer) => Buffer) =>
    bytes(...PACKETS.map(({ hex, direction }, at) => record(pack(bytes(hex)), direction, at)))
  const file = (version: number, body: Buffer) =>
    bytes(Buffer.from('BTCP'), little(4, version), little(8, 2000), Buffer.alloc(2000, 'PK'), body)
  const VERSION_5 = file(5, all(compress))

  test.each([
    ['4', file(4, deflateRawSync(all((packet) => packet)))],
    [
      '4, unfinished',
      file(
        4,
        deflateRawSync(
          all((packet) => packet),
          { finishFlush: constants.Z_SYNC_FLUSH },
        ),
      ),
    ],
    ['5', VERSION_5],
  ])('of version %s gives the packets that were put in', async (_, pcap2) => {
    expect((await read(pcap2)).map(({ hex, direction, time, fields }) => ({ hex, direction, time, fields }))).toEqual(
      PACKETS.map(({ hex, direction, fields }, at) => ({ hex, direction, time: (START + at) / 1000, fields })),
    )
  })

  test('says what is wrong with a file', async () => {
    await expect(read(file(2, bytes()))).rejects.toThrow('of version 2, and only 4 and 5 are read')
    await expect(read(VERSION_5.subarray(0, -1))).rejects.toThrow(/frame 40 at byte \d+ is cut short/)
    await expect(read(file(5, Buffer.alloc(30)), 1)).rejects.toThrow('it has no start mark')
    expect((await read(file(5, record(bytes('05 00 61'), 's2c', 0))))[0].problems[0].code).toBe('log.damaged')
  })

  test.each([
    ['11 00', 8],
    ['15 00 02', 10],
    ['19 00 0100', 261],
    ['1d 00 000001', 131_076],
  ])('the S2 repeat %s copies %i bytes at the last offset', (repeat, length) => {
    // The literal "abc", and a copy of 4 bytes from 3 back.
    const size = 7 + length
    const block = bytes(Buffer.of(size | 0x80, (size >> 7) | 0x80, size >> 14), '08 616263 01 03', repeat)
    expect(decompressS2(block, size)).toEqual(Buffer.alloc(size, 'abc'))
    expect(decompressS2(block, size - 1)).toBeNull()
    expect(decompressS2(block.subarray(0, -1), size)).toBeNull()
  })
})

describe("spyglass's traffic.bin", () => {
  const record = spyglassRecord
  const file = (...all: Buffer[]) => bytes(SPYGLASS_HEADER, ...all)
  const RUN = PACKETS.map(({ id, direction, hex }, at) =>
    record(at + 1, id, direction === 'c2s', bytes(direction === 'c2s' ? '' : hex.slice(id < 128 ? 2 : 4))),
  )

  test('gives what the client received, and the names of what it sent', async () => {
    const all = await read(file(...RUN))
    expect(all.map(({ name, direction, fields, hex }) => ({ name, direction, hex: fields && hex }))).toEqual(
      PACKETS.map(({ name, direction, hex }) => ({ name, direction, hex: direction === 'c2s' ? null : hex })),
    )
    const codes = all.flatMap(({ problems }) => problems.map(({ code }) => code))
    expect(new Set(codes.filter((code) => !code.startsWith('session.')))).toEqual(new Set(['game.no_body']))
  })

  test('takes each appended run for a connection', async () => {
    const status = (sequence: number) => record(sequence, 2, false, bytes('00000003'))
    const all = await read(file(status(1), status(2), status(1)), 1)
    expect(all.map(({ connection, time }) => [connection, time])).toEqual([
      [1, 0.1],
      [1, 0.2],
      [2, 0.3],
    ])
  })

  test('gives no time where the clock is past any date', async () => {
    const late = record(1, 2, false, bytes('00000003')).fill(0xfe, 8, 16)
    expect((await read(file(late))).map(({ time }) => time)).toEqual([null])
  })

  test('fails check where the client failed to decode', () => {
    const path = scratch('traffic.bin', file(...RUN, record(41, 10, false, bytes('2a'), true)))
    const { status, stdout } = bedshark(['check', path, '--game-version', '2193'])
    expect(stdout).toContain('game.rejected')
    expect(status).toBe(1)
  })
})

test('a log line is read whatever its other keys hold', async () => {
  const deep = '['.repeat(20_000) + ']'.repeat(20_000)
  const line = `{"direction":"s2c","hex":"0a02","connection":${deep},"protocol":{"toString":1}}\n`
  expect((await read(Buffer.from(line))).map(({ name }) => name)).toEqual(['set_time'])
})

describe("spyglass's JSON export", () => {
  const packets = [
    { number: 1, time: 0.5, source: 'server', id: 2, length: 4, decoded: true, bytes: 'atob(AAAAAw==)' },
    { number: 2, time: 0.75, source: 'server', id: 10, length: 1, decoded: false, bytes: 'atob(Ag==)' },
    { number: 3, time: 1, source: 'client', id: 113, length: 1, decoded: true },
    { number: 4, time: 1, source: 'client', id: 113, length: 2, decoded: true, bytes: 'atob(cQE=)' },
  ]
  const file = (captured: number) =>
    `{\n  "session": ${JSON.stringify({ spyglass: '0.2.0', captured })},\n  "packets": [\n    ` +
    `${packets.map((packet) => JSON.stringify(packet)).join(',\n    ')}\n  ]\n}\n`

  test.each([file(4), JSON.stringify(JSON.parse(file(4)))])('gives its packets: %#', async (text) => {
    expect(await read(Buffer.from(text))).toMatchObject([
      { time: 0.5, direction: 's2c', hex: '0200000003', problems: [] },
      { time: 0.75, fields: { time: 1 }, problems: [{ code: 'game.rejected' }] },
      { direction: 'c2s', id: 113, fields: null, problems: [{ code: 'game.no_body' }] },
      { direction: 'c2s', hex: '7101', problems: [] },
    ])
  })

  test('says so if it holds only some packets', () => {
    expect(bedshark(['check', '-', '--game-version', '2193'], { input: file(6) }).stdout).toContain('lacks 2 of')
  })
})
