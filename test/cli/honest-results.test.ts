import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bedshark, sample, scratch } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'
import { Conversation } from '../helpers/raknet.ts'

const JOIN = sample('join.pcap')
const KEYS = ['--keys', sample('join.keys')]
const frames = framesOf(readFileSync(JOIN))
const DISCONNECT_FRAME = 192
const column = (filter: string, name = 'name') => bedshark([JOIN, '-Y', filter, '-e', name])

test('a lost datagram that held the kick is not an empty result', () => {
  const lossy = scratch('kick.pcap', pcapFile(frames.toSpliced(DISCONNECT_FRAME - 1, 1)))
  const run = (...flags: string[]) => bedshark([lossy, ...KEYS, ...flags])
  expect(run('-Y', 'disconnect')).toMatchObject({ stdout: '', stderr: expect.stringContaining('hidden by 1 gap') })
  expect(run('--layer', 'game').stderr).toContain('hidden by 1 gap')
  for (const flags of [[], ['--layer', 'raknet'], ['-Y', 'nack || ack && length > 9']])
    expect(run(...flags).stderr).toBe('')
})

test('undecrypted batches and packets with no schema are counted', () => {
  const unknownId = Buffer.from('ff07', 'hex')
  const talk = new Conversation({ protocol: 2300 }).handshake().connect().negotiate().logIn()
  talk.send('c2s', unknownId).secure().play(2)
  const { stderr } = bedshark([scratch('newer.pcap', pcapFile(talk.frames)), '-Y', 'text.message'])
  expect(stderr).toContain('hidden by 6 undecrypted batches, 1 packet with no schema')
})

test('an overruled --game-version gets a line', () => {
  const said = (version: string) => bedshark([JOIN, '-Y', 'login', '--game-version', version]).stderr
  expect([said('1.21.50'), said('2193')]).toEqual([expect.stringContaining('overruled'), ''])
})

test('time is not mistaken for the Time column', () => {
  expect(column('time > 10 && time < 11')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('frame.time_relative'),
  })
})

test('frame.time takes a date', () => {
  const { time } = frames[DISCONNECT_FRAME - 1]
  const date = (seconds: number) => new Date(seconds * 1000).toISOString()
  expect(
    column(`game && frame.time > "${date(time - 0.001)}" && frame.time < "${date(time + 0.002)}"`).stdout,
  ).toContain('disconnect')
  expect(column(`frame.time > "${date(time + 3600)}"`).stdout).toBe('')
  expect(column('frame.time > "01/02/2026"').status).toBe(2)
})

test('udp.stream numbers the flows from 0, as they first appear', () => {
  const talks = [1, 2].map((port) => new Conversation({ client: `192.0.2.11:${port}`, key: null }).open())
  const path = scratch('two.pcap', pcapFile(talks.flatMap(({ frames }) => frames)))
  expect(bedshark([path, '-Y', 'login && udp.stream == 1', '-e', 'source']).stdout).toBe('192.0.2.11:2\n')
})

test.each(['AddActorPacket', 'AddActor', 'add_actor', 'name == "AddActor"', 'AddActor.position'])(
  "%s names minecraft-data's add_entity",
  (filter) => {
    const { stdout } = column('add_entity')
    expect(stdout).not.toBe('')
    expect(column(filter).stdout).toBe(stdout)
  },
)

test("diff takes Mojang's names", () => {
  const run = (name: string) => bedshark(['diff', JOIN, sample('join-changed.pcap'), '--ignore', name, '--ndjson'])
  expect(run('StartGamePacket')).toEqual(run('start_game'))
})

test('a suggestion is a name that exists', () => {
  const [, suggested] = /did you mean (.*)\?/.exec(column('ip.len').stderr)!
  expect(column(suggested).status).toBe(0)
})

test('a column tells a backslash from an escape', () => {
  const packet = Buffer.from('\x05\0\0\x04\\n\n.\0', 'latin1').toString('hex')
  const flags = ['--as', 'packet', '--game-version', '1.21.50', '-e', 'disconnect.message']
  expect(bedshark(['decode', packet, ...flags]).stdout).toBe('\\\\n\\n.\n')
})
