import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { PROBLEM_KINDS } from '../../../src/protocols/registry.ts'
import { bedshark, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile, type TestFrame } from '../../helpers/frames.ts'
import { hex } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation, SERVER } from '../../helpers/raknet.ts'

const check = (frames: TestFrame[], ...flags: string[]) =>
  bedshark(['check', '-', ...flags], { input: pcapFile(frames) })
const groupsOf = (frames: TestFrame[], ...flags: string[]) => JSON.parse(check(frames, '--json', ...flags).stdout)
const opened = (options = {}) => new Conversation({ key: null, ...options }).open()
/** A modal form whose text claims more bytes than there are. */
const BROKEN = wire.gamePacket(100, hex('01 09'), 'ab')
const SET_TIME = wire.gamePacket(10, hex('02'))
const violation = (severity: number, reason: string) =>
  wire.gamePacket(156, Buffer.of(0, 2 * severity, 2 * 10), wire.varint(Buffer.byteLength(reason)), reason)

describe('packets that went unread', () => {
  test.each([
    ['the nearest schema does not fit', 9999, 'game.other_layout'],
    ['the version is too old', 419, 'game.too_old'],
  ])('exit with 2 where %s', (_, protocol, code) => {
    const { frames } = opened({ protocol }).send('s2c', BROKEN)
    for (const flags of [[], ['-Y', 'set_time'], ['--ignore', 'game']]) {
      expect(check(frames, ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(`(${code})`) })
    }
  })

  test('are none if the nearest schema fits them all', () => {
    expect(check(opened({ protocol: 9999 }).send('s2c', SET_TIME).frames).status).toBe(0)
  })
})

describe('a capture in which nobody gets in', () => {
  const knocking = (times: number, seconds: number) => {
    const talk = new Conversation({ client: '192.0.2.12:50000' })
    for (let sent = 0; sent < times; sent++) talk.datagram('c2s', wire.request1(11)).wait(seconds)
    return talk
  }
  const atLogin = () => new Conversation({ key: null }).handshake().connect().negotiate().logIn()

  test.each([
    ['never answered Open Connection Request 1, sent 3 times', knocking(3, 0.5)],
    ['never answered Open Connection Request 1, sent 2 times', knocking(2, 6)],
    ["the client's version is too old", atLogin().send('s2c', wire.gamePacket(2, hex('00000001')))],
    ['the server sent Disconnect', atLogin().send('s2c', wire.gamePacket(5, hex('00 01')))],
  ])('fails: %s', (message, { frames }) => {
    expect(groupsOf(frames)).toMatchObject([{ code: 'session.no_join', message: expect.stringContaining(message) }])
    expect([check(frames).status, check(frames, '-Y', 'text').status]).toEqual([1, 1])
  })

  test('passes if it merely stops, or holds only pings that are answered', () => {
    expect(check(knocking(2, 1.5).frames).status).toBe(0)
    expect(check(atLogin().frames).status).toBe(0)
    expect(check(knocking(5, 1).frames, '-c', '4').status).toBe(0)
    expect(check(new Conversation().datagram('s2c', wire.pong('MCPE;x;766;1.21.50;0;20;')).frames).status).toBe(0)
  })

  test.each(['nethernet.pcap', 'join.pcap'])('is not what %s is taken for, without its keys', (name) => {
    const { status, stdout } = bedshark(['check', '-', '--json'], { input: readFileSync(sample(name)) })
    expect([status, JSON.parse(stdout).filter(({ severity }) => severity === 'error')]).toEqual([2, []])
  })

  test('does not pass if nothing answers its pings', () => {
    const { frames } = new Conversation().datagram('c2s', wire.ping())
    expect(check(frames)).toMatchObject({ status: 2, stderr: expect.stringContaining('unanswered pings') })
  })

  test('passes a log that leaves packets out, and fails a whole one', () => {
    const { frames } = atLogin().send('s2c', wire.gamePacket(5, hex('00 01')))
    const findsNoJoin = (...flags: string[]) => {
      const { stdout } = bedshark(['-', '--ndjson', '-x', '--reveal', ...flags], { input: pcapFile(frames) })
      return bedshark(['check', '-', '--json'], { input: stdout }).stdout.includes('session.no_join')
    }
    expect([findsNoJoin('-Y', 'login || disconnect'), findsNoJoin()]).toEqual([false, true])
  })

  test('names the client, if another was on already', () => {
    const other = opened({ server: SERVER })
    const start = other.frames.length
    const frames = [...knocking(3, 0.5).frames, ...other.play(4).frames.slice(start)]
    expect(groupsOf(frames, '--game-version', '766', '--ignore', 'session.bad_json')).toMatchObject([
      {
        code: 'session.no_join',
        message: expect.stringMatching(/^the client at 192.0.2.12:50000 did not get in: the server never/),
      },
    ])
  })
})

test('a violation points at the packet that it blames, and only the lowest severity passes', () => {
  const outcomes = [0, 1, 2].map((severity) => {
    const talk = opened().send('s2c', SET_TIME)
    const frame = talk.frames.length - 1
    const { frames } = talk.send('c2s', violation(severity, 'bad time'))
    const [{ code, message }] = groupsOf(frames)
    expect(message).toContain(`the client rejects set_time (id 10), last sent in frame ${frame}: "bad time"`)
    return [code, check(frames).status]
  })
  expect(outcomes).toEqual([
    ['session.violation_warning', 0],
    ['session.violation', 1],
    ['session.violation', 1],
  ])
})

describe('options and reports', () => {
  const { frames } = opened().send('s2c', BROKEN, wire.gamePacket(1000)).send('c2s', violation(2, '```\n<b a="1">&'))

  test('--ignore takes codes and families, as people type them', () => {
    expect(groupsOf(frames, '--ignore', 'GAME.short, session.*')).toMatchObject([{ code: 'game.unknown_id' }])
    expect(check(frames, '--ignore', 'game', '--ignore', 'session')).toMatchObject({
      status: 0,
      stdout: `No problems in ${frames.length} frames; 3 problems ignored\n`,
    })
    expect(check(frames, '--ignore', 'violation')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('did you mean session.violation?'),
    })
  })

  test('flags add to a rules file, and overrule it', () => {
    const rules = ['--rules', scratch('check.json', '\ufeff{\r\n"ignore": ["session"], "fail_on": "warning"}\r\n')]
    expect(check(frames, ...rules, '--ignore', 'game.short').status).toBe(1)
    expect(check(frames, ...rules, '--ignore', 'game.short', '--fail-on', 'error').status).toBe(0)
  })

  test.each([
    ['[]', 'must be a JSON object'],
    ['{"failOn": "note"}', 'did you mean fail_on?'],
    ['{"ignore": "session"}', 'must be a list'],
    ['{"filter": 1}', 'must be a string'],
  ])('the rules %s are refused', (text, reason) => {
    const { status, stderr } = check(frames, '--rules', scratch('bad-check.json', text))
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)])
  })

  test('JUnit fails what is grave enough, and errs if something was not seen', () => {
    const { status, stdout } = check(frames, '-T', 'junit')
    expect([status, stdout]).toEqual([1, expect.stringContaining('tests="4" failures="2" errors="0"')])
    expect(stdout).toContain('&lt;b a=\\&quot;1\\&quot;&gt;&amp;')
    expect(check(new Conversation().open().frames, '-T', 'junit').stdout).toMatch(
      /errors="1"[^]*<error message=".*no_key/,
    )
  })

  test('Markdown keeps what was captured inside code', () => {
    const { stdout } = check(frames, '-T', 'markdown')
    expect(stdout).toMatch(/^### bedshark check: 2 errors, 1 warning in/)
    expect([stdout.match(/```/g)?.length, stdout.includes('<b')]).toEqual([8, false])
  })

  test('Markdown leaves a word in single backticks readable', () => {
    const { stdout } = check(opened().send('c2s', violation(2, 'no `min`')).frames, '-T', 'markdown')
    expect(stdout).toContain('"no `min`"')
  })
})

test('explain knows every code', () => {
  const codes = PROBLEM_KINDS.map(({ code }) => code)
  const explained = JSON.parse(bedshark(['explain', ...codes, '--json']).stdout)
  expect(explained.filter(({ meaning, cause }) => meaning && cause).map(({ code }) => code)).toEqual(codes)
  expect(bedshark(['explain']).stdout.split('\n')).toHaveLength(codes.length + 1)
  expect(bedshark(['explain', 'session.violation']).stdout).toMatch(/Meaning[^]*Cause[^]*Evidence/)
  expect(bedshark(['explain', 'game.shrot'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('game.short?'),
  })
})
