import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { dissect } from '../../../src/index.ts'
import { bedshark, parseLines, records, sample, scratch } from '../../helpers/cli.ts'

const CLIENT = '192.0.2.11:50000'
const line = (direction: string, more: object) =>
  JSON.stringify({ time: 1700000000.25, connection: CLIENT, direction, ...more })
// Request Network Settings for 1.21.50, Play Status and Set Time.
const LINES = [
  line('c2s', { hex: 'c101000002fe' }),
  line('s2c', { id: 2, body: '00000003' }),
  line('s2c', { id: 10, body: '2A', sender: 1 }),
]
const HEX = ['c101000002fe', '0200000003', '8a082a']

async function read(file: string | Buffer, step = Infinity) {
  const bytes = Buffer.from(file)
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += step) yield bytes.subarray(at, at + step)
  }
  const all = []
  for await (const record of dissect(chunks(), { hex: true })) all.push(record)
  return all
}
const codes = (all: any[]) => all.flatMap(({ problems }) => problems.map(({ code }: any) => code))

describe('a packet log', () => {
  test('gives its packets, with their times and directions', async () => {
    const all = await read(LINES.join('\n'), 1)
    expect(all.map(({ hex }) => hex)).toEqual(HEX)
    expect(all[1]).toMatchObject({
      time: 1700000000.25,
      connection: 1,
      direction: 's2c',
      source: null,
      destination: CLIENT,
    })
    expect(all[1].fields).toEqual({ status: 'player_spawn' })
    expect(all[2]).toMatchObject({ name: 'set_time', sender: 1, fields: { time: 21 } })
  })

  const console = ['Starting {"level":"info","body":"up"}', ...LINES, 'Bye {'].map(
    (text) => `\x1b[0m[12:00 INFO] {main} ${text}\x1b[0m`,
  )
  test.each([
    ['gzipped', gzipSync(LINES.join('\n'))],
    ['with a byte order mark, CRLF and blank lines', `\ufeff\r\n${LINES.join('\r\n\r\n')}\r\n`],
    ['with CR as the line end', LINES.join('\r')],
    ['with ids in quotes', LINES.join('\n').replace(/"id":(\d+)/g, '"id":"$1"')],
    ['in UTF-16', Buffer.from(`\ufeff${LINES.join('\r\n')}`, 'utf16le')],
    ['printed by Python', LINES.join('\n').replaceAll('"', "'").replaceAll("':", "': ")],
    [
      "nested in a logger's JSON",
      LINES.map((text) => `{"level":30,"msg":"packet","data":{"packet":${text}}}`).join('\n'),
    ],
    [
      'logged by several threads, with the direction before it',
      LINES.map((text, at) => `Jan 3 [Netty ${'abc'[at]} #${at}/INFO] [Log] ${at ? 'sent' : 'recv'} ${text}`).join(
        '\n',
      ),
    ],
    ["in a server's console", `${'Loading\n'.repeat(100)}${console.join('\n')}`],
  ])('may be %s', async (_, file) => {
    expect(await read(file, 7)).toEqual(await read(LINES.join('\n')))
  })

  test.each([
    [LINES[1].slice(0, 12), 'is not whole JSON'],
    [`${LINES[1].slice(0, -5)}[INFO] Saved`, 'is not whole JSON'],
    [line('s2c', { hex: '020' }), 'has a "hex" that is not pairs of hex digits'],
    [line('s2c', { id: -1, body: '' }), 'has an "id" that is not a whole number up to 16383'],
    ["{ connection: 1, direction: 's2c', id: 2, body: '00' }", 'is not whole JSON'],
    ['connection=1 direction=s2c hex=0a02', 'is not whole JSON'],
    [JSON.stringify({ msg: LINES[1] }), "has a packet's keys inside a string, or lacks one of them"],
    ['{"Direction":"s2c","Hex":"0a02"}', "has a packet's keys inside a string, or lacks one of them"],
    [line('down', { hex: '02' }), 'has no "direction" of c2s or s2c'],
  ])('has a gap for the line %s', async (damaged, why) => {
    const all = await read([LINES[0], damaged, LINES[2]].join('\n'))
    expect(all.map(({ name }) => name)).toEqual(['request_network_settings', 'gap', 'set_time'])
    expect(all[1].problems[0].message).toBe(`line 2 ${why}`)
    expect(codes(all)).toEqual(['log.damaged', 'game.after_gap'])
  })

  test.each(['1700000000.25', '1700000000250', '1700000000250000', '"1700000000250000000"', '1.70000000025e15'])(
    'may give a time as %s',
    async (time) => {
      expect(await read(LINES[1].replace('1700000000.25', time))).toMatchObject([{ time: 1700000000.25 }])
    },
  )

  describe('with a line that a player typed', () => {
    const withChat = async (chat: string) => {
      const logged = LINES.map((text) => `[12:00:00 INFO] [PacketLog] ${text}`)
      return (await read([logged[0], `[12:00:01 INFO] ${chat}`, logged[2]].join('\n'))).map(({ name }) => name)
    }

    test.each([
      `<Eve> ${LINES[1]}`,
      `<Eve 2> [PacketLog] ${LINES[1]}`,
      `<Eve> ${LINES[1].slice(0, -9)}`,
      `Eve issued server command: /say ${LINES[1]}`,
      JSON.stringify({ msg: `<Eve> ${LINES[1]}` }),
    ])('passes over %s', async (chat) => {
      expect(await withChat(chat)).toEqual(['request_network_settings', 'set_time'])
    })

    test.each(['Eve: ', '[Eve] ', '* Eve ', '[VIP] Eve » [PacketLog] ', '<Eve> hi\n'])(
      'has a gap for %j',
      async (before) => {
        expect(await withChat(before + LINES[1])).toEqual(['request_network_settings', 'gap', 'set_time'])
      },
    )
  })

  test('may state the protocol', async () => {
    const disconnect = { hex: '050000016100' }
    expect((await read(line('s2c', disconnect)))[0].fields).toBeNull()
    expect((await read(line('s2c', { ...disconnect, protocol: 766 })))[0].fields).toMatchObject({ message: 'a' })
  })

  test('starts a new connection where a name is used again', async () => {
    const all = await read([...LINES, line('c2s', { connection: 7, hex: '04' }), ...LINES].join('\n'))
    expect(all.map(({ connection }) => connection)).toEqual([1, 1, 1, 2, 3, 3, 3])
  })

  test('is read by every command', () => {
    const log = scratch('console.log', console.slice(1).join('\n').replaceAll('\x1b[0m', ''))
    const [report] = records('stats', log)
    expect(report).toMatchObject({ datagrams: null, bytes: null })
    expect(report.connections[0].c2s).toMatchObject({ datagrams: null, resends: null, lost: null, rtt_ms: null })
    expect(report.packets[0].estimated_wire_bytes).toBeNull()
    expect(bedshark(['diff', log, '-'], { input: LINES.join('\n') }).status).toBe(0)
    expect(
      bedshark(['diff', log, '-'], { input: LINES.join('\n').replace('2A', '2B').replace('03', '00') }).status,
    ).toBe(1)
    expect(bedshark(['check', '-'], { input: `${LINES[0]}\n${LINES[1].slice(0, 30)}` }).status).toBe(2)
  })
})

describe("bedshark's own JSON", () => {
  const essence = ({ time, source, connection, direction, channel, name, fields, hex }: any) => ({
    time,
    source,
    connection,
    direction,
    channel,
    name,
    fields,
    hex,
  })

  test('is a packet log if it has the bytes', () => {
    const input = bedshark([sample('nethernet.pcap'), '--ndjson', '-x']).stdout
    const packets = parseLines(input).filter(({ layer }: any) => layer === 'game')
    expect(parseLines(bedshark(['-', '--ndjson', '-x', '--layer', 'game'], { input }).stdout).map(essence)).toEqual(
      packets.map(essence),
    )
  })

  test('keeps its gaps and its filter', async () => {
    const input = bedshark([sample('plain.pcapng'), '--ndjson', '-x', '-Y', 'text']).stdout
    expect(bedshark(['check', '-'], { input }).stderr).toContain('a filter chose the records (log.partial)')
    const encrypted = bedshark([sample('join.pcap'), '--ndjson', '-x', '--keys', sample('old.keys')]).stdout
    expect(codes(await read(encrypted))).toContain('batch.wrong_key')
  })
})

test.each([
  ['[12:00:00:000] [SERVER BOUND] - LoginPacket()\n', "ProxyPass's packets.log"],
  ['[{"meta":{"name":"login"}}]', 'pakkit'],
  ['{"packet_id":9,"kind":"failed"}\n', 'events.jsonl'],
  ['{"log":2,"sequence":1}\n', 'upgrade bedshark'],
  ['Server started\n'.repeat(99), 'no line of it is a packet'],
])('a file with no packets is refused by name: %#', async (file, words) => {
  await expect(read(file)).rejects.toThrow(words)
})
