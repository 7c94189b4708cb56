import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { afterEach, describe, expect, test } from 'vitest'
import { BIN, bedshark, parseLines, records, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile, udpFrame, type TestFrame } from '../../helpers/frames.ts'
import { hex, join } from '../../helpers/nethernet-wire.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { truthOf } from '../../helpers/truth.ts'
import { packetsIn, packetsOf } from './report.ts'

// The test runner gives up on a worker that blocks for a minute, so each test lets it breathe.
afterEach(() => setTimeout(1))

const SAMPLES = readdirSync(sample('')).filter((name) => /\.pcap(ng)?$/.test(name))
const run = (command: string, frames: TestFrame[], ...flags: string[]) =>
  bedshark([command, '-', ...flags], { input: pcapFile(frames) })
const opened = () => new Conversation({ key: null }).open()
/** A modal form whose text claims more bytes than there are. */
const BROKEN = wire.gamePacket(100, hex('01 09'), 'ab')

describe('stats', () => {
  test.each(SAMPLES)('counts the packets of %s as its ends logged them', (name) => {
    const report = JSON.parse(bedshark(['stats', sample(name), '--json']).stdout)
    expect(packetsOf(report)).toEqual(packetsIn(truthOf(sample(name))))
  })

  test('shares out the bytes of the batches, and no more', () => {
    const { packets } = JSON.parse(bedshark(['stats', sample('join.pcap'), '--json']).stdout)
    const sent = records(sample('join.pcap'), '--layer', 'batch').reduce((sum, { length }) => sum + length, 0)
    const shared = packets.reduce((sum: number, packet: any) => sum + packet.estimated_wire_bytes, 0)
    expect(Math.abs(shared - sent)).toBeLessThanOrEqual(packets.length / 2)
  })

  test('lists the problems of the sessions, also those of what was never sent', () => {
    const talk = opened()
    const { frames } = talk.wait(20).datagram('s2c', wire.pong('MCPE;x;766;1.21.50;0;20;'))
    const { problems, packets } = JSON.parse(run('stats', frames, '--json').stdout)
    expect(problems).toMatchObject([{ code: 'session.stalled_join', count: 1, frame: frames.length }])
    expect(packets).toHaveLength(4)
    expect(run('stats', frames).stdout).toMatch(/Session problems\n +error +session.stalled_join/)
    expect(parseLines(bedshark(['-', '-Y', 'problems', '--ndjson'], { input: pcapFile(frames) }).stdout)).toMatchObject(
      [{ name: 'connection_end', direction: 's2c' }],
    )
    const baseline = scratch('stalled.ndjson', bedshark(['-', '--ndjson'], { input: pcapFile(frames) }).stdout)
    expect(bedshark(['diff', baseline, scratch('unstalled.pcap', pcapFile(frames.slice(0, -1)))]).status).toBe(0)
  })

  test('counts only what a filter matches', () => {
    const report = JSON.parse(bedshark(['stats', sample('lossy.pcap'), '--json', '-Y', 'text']).stdout)
    expect(packetsOf(report)).toEqual(packetsIn(truthOf(sample('lossy.pcap')).filter(({ name }) => name === 'text')))
    expect(report.connections[0].ending.kind).toBe('disconnect')
    expect(bedshark(['stats', sample('lossy.pcap'), '-Y', 'connection == 2']).stderr).toContain('nothing matches')
  })

  test('fits 100 columns, and escapes what was captured', () => {
    const message = `\x1b[2J\u202e${'word '.repeat(60)}\n${'x'.repeat(200)}`
    const talk = opened().datagram('s2c', wire.pong('MCPE;\x1b[31m;766;1.21.50;0;20;'))
    talk.send('s2c', wire.gamePacket(5, hex('00 00'), wire.varint(Buffer.byteLength(message)), message, hex('00')))
    const { stdout } = run('stats', talk.frames)
    expect(stdout).toContain('"\\u001b[2J\\u202eword')
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u)
    for (const text of [stdout, bedshark(['stats', sample('nethernet.pcap')]).stdout]) {
      expect(text.split('\n').filter((line) => line.length > 100)).toEqual([])
    }
    expect(JSON.parse(run('stats', talk.frames, '--json').stdout).connections[0].ending.message).toBe(message)
  })

  test('prints what it read of a file that ends early', () => {
    const { status, stdout } = bedshark(['stats', '-', '--json'], { input: pcapFile(opened().frames).subarray(0, -5) })
    expect([status, JSON.parse(stdout).connections[0].player]).toEqual([2, 'Steve'])
  })

  test('prints what it has on Ctrl-C', async () => {
    const child = spawn(process.execPath, [BIN, 'stats', '-', '--json'])
    let output = ''
    child.stdout.on('data', (chunk) => (output += chunk))
    // Once more has been taken than a pipe holds, the connection at the start has been read.
    const filler = Array(4000).fill(udpFrame('10.0.0.1:53', '10.0.0.2:53', Buffer.alloc(1000)))
    await new Promise((done) => child.stdin.write(pcapFile([...opened().frames, ...filler]), done))
    child.kill('SIGINT')
    expect((await once(child, 'close'))[0]).toBe(0)
    expect(JSON.parse(output).connections[0].player).toBe('Steve')
  })
})

describe('check', () => {
  test('finds nothing in the healthy sample', () => {
    expect(bedshark(['check', sample('session.pcap'), '--fail-on', 'note'])).toMatchObject({ status: 0, stderr: '' })
  })

  test.each(SAMPLES)("finds in %s only what the samples' README says", (name) => {
    const { status, stdout } = bedshark(['check', sample(name), '--json'])
    const grave = JSON.parse(stdout).filter(({ severity }) => severity !== 'note')
    const readme = readFileSync(sample('README.md'), 'utf8')
    expect(grave.filter(({ code }) => !readme.includes(`\`${code}\``))).toEqual([])
    expect(status).toBe(/^(nethernet|join)/.test(name) ? 1 : 0)
  })

  test('groups problems, in every format', () => {
    const talk = opened().send('s2c', BROKEN)
    const frame = talk.frames.length - 1
    const { frames } = talk.send('s2c', BROKEN)
    const text = run('check', frames)
    expect(text.status).toBe(1)
    expect(text.stdout).toContain(`game.short  modal_form_request.data  2 times, first in frame ${frame}\n`)
    const groups = JSON.parse(run('check', frames, '--json').stdout)
    expect(groups).toMatchObject([
      { severity: 'error', code: 'game.short', name: 'modal_form_request', field: 'data', count: 2, frame },
    ])
    expect(parseLines(run('check', frames, '--ndjson').stdout)).toEqual(groups)
    expect(run('check', frames, '--json', '-Y', 'direction == "c2s"')).toMatchObject({ status: 0, stdout: '[]\n' })
  })

  test('--fail-on asks for more', () => {
    const statuses = (path: string) =>
      ['warning', 'note'].map((level) => bedshark(['check', path, '--ignore', 'session', '--fail-on', level]).status)
    expect(statuses(sample('lossy.pcap'))).toEqual([0, 1])
    expect(statuses(scratch('unknown.pcap', pcapFile(opened().send('s2c', wire.gamePacket(1000)).frames)))).toEqual([
      1, 1,
    ])
    expect(bedshark(['check', sample('join.pcap'), '--fail-on', 'all']).status).toBe(2)
  })

  test('finds problems of UDP, and of frames that give no record', () => {
    const [wrongLength, headless] = [1, 2].map(() => udpFrame('10.0.0.1:1', '10.0.0.2:2', hex('0000')))
    wrongLength.writeUInt16BE(99, 38)
    headless.writeUInt16BE(24, 16)
    const groupsWith = (frame: Buffer) => JSON.parse(run('check', [...opened().frames, frame], '--json').stdout)
    expect(groupsWith(wrongLength)).toMatchObject([{ code: 'net.length', layer: 'udp', count: 1 }])
    expect(groupsWith(headless)).toMatchObject([{ code: 'net.length', layer: null, count: null }])
  })

  test('a broken batch is an error found, unless something else is hidden too', () => {
    const talk = new Conversation().open().play(1)
    const damaged = talk.batch('s2c', [talk.nextPacket('s2c')])
    damaged[5] ^= 1
    talk.post('s2c', damaged).play(3)
    const keys = ['--keys', scratch('talk.keys', talk.keyLog)]
    expect(run('check', talk.frames, ...keys)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('batch.checksum'),
    })
    expect(run('check', talk.frames, ...keys, '-Y', 'direction == "c2s"').status).toBe(2)
    expect(run('check', talk.frames.toSpliced(-8, 1), ...keys)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('batch.gap'),
    })
    expect(
      run(
        'check',
        opened()
          .post('s2c', join(hex('fe 00'), 'no deflate'))
          .play(1).frames,
      ).status,
    ).toBe(1)
  })

  test.each([
    ['batch.no_key', readFileSync(sample('join.pcap'))],
    ['dtls.no_key', readFileSync(sample('nethernet.pcap'))],
    ['standard input', pcapFile(opened().send('s2c', BROKEN).frames).subarray(0, -5)],
    ['no Bedrock traffic', pcapFile(new Conversation().handshake(6).connect().frames)],
    ['only packets that show no game', pcapFile(new Conversation().handshake(6).connect().frames)],
    ['no Bedrock traffic in its 0 frames\n', pcapFile([])],
  ])('exits with 2 for %s', (reason, input) => {
    const { status, stdout, stderr } = bedshark(['check', '-'], { input })
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)])
    expect(stdout).toContain('in what could be checked of')
  })

  test('keeps its verdict when the pipe is closed', async () => {
    const child = spawn(process.execPath, [
      BIN,
      'check',
      scratch('broken.pcap', pcapFile(opened().send('s2c', BROKEN).frames)),
    ])
    child.stdout.destroy()
    expect((await once(child, 'close'))[0]).toBe(1)
  })
})

test("the version of a LAN discovery's format is not taken for the game's", () => {
  const { servers } = JSON.parse(bedshark(['stats', sample('nethernet.pcap'), '--json']).stdout)
  expect(servers).toContainEqual(expect.objectContaining({ name: 'bedshark lab', version: null }))
})
