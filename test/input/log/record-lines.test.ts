import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { diff, ndjson } from '../../analysis/diff/harness.ts'
import { bedshark, parseLines, records, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { packet } from '../../helpers/packet.ts'
import { Conversation } from '../../helpers/raknet.ts'

const JOIN = sample('join.pcap')
const game = (path: string, ...flags: string[]) => records(path, '--layer', 'game', ...flags)
const withoutPlace = ({ number, parent, ...rest }: any) => (void [number, parent], rest)
const logOf = (protocol: number | undefined, ...packets: (Buffer | string)[]) =>
  scratch('log.ndjson', ndjson(packets.map((sent) => ({ direction: 's2c', protocol, hex: sent.toString('hex') }))))
const jsonOf = (path: string, ...flags: string[]) =>
  scratch('own.ndjson', bedshark([path, '--ndjson', ...flags]).stdout)

test.each(['join.pcap', 'session.pcap'])('the revealed JSON of %s gives the same records and bytes', (name) => {
  const [capture, json] = [sample(name), jsonOf(sample(name), '--reveal')]
  const expected = game(capture, '--reveal', '-x').map(withoutPlace)
  expect(expected.length).toBeGreaterThan(50)
  expect(game(json, '--reveal', '-x').map(withoutPlace)).toEqual(expected)
})

test('masked JSON gives the same fields, and has no credential to reveal', () => {
  const shown = (path: string, ...flags: string[]) => game(path, ...flags).map(({ name, fields }) => [name, fields])
  expect(shown(jsonOf(JOIN), '--reveal')).toEqual(shown(JOIN))
})

test('every command reads it', () => {
  const json = jsonOf(JOIN)
  for (const command of ['check', 'stats', 'blocks']) {
    expect([command, bedshark([command, json]).status]).toEqual([command, bedshark([command, JOIN]).status])
  }
  expect(game(json, '-Y', 'player == "Alice" && text')).toHaveLength(
    game(JOIN, '-Y', 'player == "Alice" && text').length,
  )
  expect(game(json, '-c', '7')).toHaveLength(7)
})

test('check fails it for an error below the game layer, at the same frame', () => {
  const latency = packet('network_stack_latency', {}, 766)
  const talk = new Conversation({ key: null }).open().send('c2s', ...Array(813).fill(latency))
  const json = jsonOf(scratch('crowded.pcap', pcapFile(talk.frames)))
  const { status, stdout } = bedshark(['check', json, '--json'])
  expect(status).toBe(1)
  // The last frame is the server's ACK.
  expect(JSON.parse(stdout)).toMatchObject([{ code: 'session.batch_packets', frame: talk.frames.length - 1 }])
})

test('check does not pass a packet of a newer game that went unread', () => {
  const grown = Buffer.concat([packet('set_time', { time: 5 }, 766), Buffer.of(1, 2)])
  const { status, stderr } = bedshark(['check', jsonOf(logOf(9000, grown))])
  expect([status, stderr]).toEqual([2, expect.stringContaining('1 game packet went unread')])
})

describe('an edit', () => {
  const edited = (message: unknown, ...flags: string[]) =>
    ndjson(
      records(JOIN, '--reveal', ...flags).map((line) =>
        line.name === 'text' ? { ...line, fields: { ...line.fields, message } } : line,
      ),
    )

  test('is in the file that -w writes, and nothing else has changed', () => {
    const path = scratch('edited.ndjson')
    expect(bedshark(['-', '-w', path], { input: edited('hi') }).status).toBe(0)
    const { found } = diff(JOIN, path, '--strict')
    expect(found.length).toBe(game(JOIN, '-Y', 'text').length)
    for (const { name, fields } of found) expect([name, fields]).toMatchObject(['text', [{ path: 'message', b: 'hi' }]])
  })

  test('keeps the version of a connection whose Login was filtered out', () => {
    const old = logOf(440, packet('text', { type: 'chat', message: 'hello' }, 440))
    const [line] = records(old, '-Y', 'text')
    line.fields.message = 'hi'
    const [{ hex }] = records(scratch('one.ndjson', ndjson([line])), '-x')
    expect(hex).toBe(packet('text', { type: 'chat', message: 'hi' }, 440).toString('hex'))
  })

  test('that fits no shape is a gap, and an error that names the line and the field', () => {
    const { status, stdout, stderr } = bedshark(['-', '--ndjson'], { input: edited(5, '--layer', 'game') })
    const line = game(JOIN).findIndex(({ name }) => name === 'text') + 1
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining(`line ${line} cannot be encoded: text.message must be a string`),
    ])
    expect(parseLines(stdout)[line - 1]).toMatchObject({ name: 'gap', problems: [{ code: 'log.damaged' }] })
    expect(parseLines(stdout).some(({ name }) => name === 'disconnect')).toBe(true)
  })
})

describe('a malformed packet', () => {
  const move = packet('move_player', { runtime_id: 7, position: { x: 1.5 } }, 766)
  const broken = [move.subarray(0, 8), Buffer.concat([move, Buffer.of(1, 2)]), 'ff07aabb', '']

  test('keeps its fields, problems and digest in masked JSON', () => {
    const log = logOf(766, ...broken)
    const json = jsonOf(log)
    expect(game(log).every(({ sha256 }) => sha256)).toBe(true)
    expect(game(json)).toEqual(game(log))
    expect(diff(json, log)).toMatchObject({ found: [] })
    expect(bedshark(['check', json]).stdout).toBe(bedshark(['check', log]).stdout)
  })

  test('is written without a body then, since its bytes are not known', () => {
    const path = scratch('copy.ndjson')
    bedshark([jsonOf(logOf(766, broken[0])), '-w', path])
    expect(parseLines(readFileSync(path, 'utf8'))).toContainEqual(expect.objectContaining({ id: 19, body: null }))
  })

  test('keeps its bytes in revealed JSON', () => {
    const hexes = game(jsonOf(logOf(766, ...broken), '--reveal'), '-x').map(({ hex }) => hex)
    expect(hexes).toEqual(broken.map((sent) => sent.toString('hex')))
  })
})

test('with no version stated, the JSON shows the same fields as its source', () => {
  const log = logOf(
    undefined,
    packet('set_time', { time: 9 }, 440),
    packet('text', { message: 'x' }, 440),
    packet('move_player', {}, 440),
  )
  const shown = (path: string) => game(path).map(({ name, fields, sha256 }) => [name, fields, sha256])
  expect(shown(jsonOf(log))).toEqual(shown(log))
  expect(diff(jsonOf(log), log).found).toEqual([])
})

test('no wrong value anywhere in a record is more than a problem', () => {
  const wrong = [null, -1, 1.5, 'x', '[masked]', [], [[]], {}, { toString: 1, valueOf: 1 }, true]
  const holders = (value: any): [any, string][] =>
    typeof value !== 'object' || value === null
      ? []
      : Object.keys(value)
          .slice(0, Array.isArray(value) ? 1 : 25)
          .flatMap((key) => [[value, key] as [any, string], ...holders(value[key])])
  const lines = [...new Map(game(sample('session.pcap')).map((line) => [line.name, line])).values()]
    .filter((line) => JSON.stringify(line).length < 3000)
    .concat(game(logOf(766, '1307')))
  let text = ''
  for (const [index, [holder, key], line] of lines.flatMap((line) =>
    holders(line).map((found, index) => [index, found, line] as const),
  )) {
    const right = holder[key]
    for (const value of index < 25 ? wrong : [wrong[index % wrong.length]])
      text += ndjson([((holder[key] = value), line)])
    holder[key] = right
  }
  const { status, stdout, stderr } = bedshark([scratch('wrong.ndjson', text), '--ndjson'])
  expect([status, stderr.trimEnd().split('\n').at(-1)]).toEqual([2, expect.stringMatching(/^bedshark: .* line \d+ /)])
  expect(parseLines(stdout).length).toBeGreaterThan(text.split('\n').length * 0.8)
})
