import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bedshark, BIN, parseLines, records, sample, scratch } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'

const JOIN = sample('join.pcap')
const FILE_HEADER = pcapFile([])
const pieces = framesOf(readFileSync(JOIN)).map((frame) => pcapFile([frame]).subarray(FILE_HEADER.length))

function start(...args: string[]) {
  const child = spawn(process.execPath, [BIN, ...args])
  const run = {
    child,
    stdout: '',
    closed: once(child, 'close'),
    async until(isThere: () => boolean) {
      while (!isThere()) await once(child.stdout, 'data')
    },
  }
  child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text))
  child.stdin.write(FILE_HEADER)
  return run
}

test('each packet is printed before the next frame is written, with a key that is appended on the way', async () => {
  const keys = scratch('growing.keys', '')
  const expected = records(JOIN).map(({ frame, name }) => ({ frame, name }))
  const handshake = expected.find(({ name }) => name === 'server_to_client_handshake')!.frame
  const run = start('-', '--ndjson', '--keys', keys)
  for (const [index, piece] of pieces.entries()) {
    const due = expected.filter(({ frame }) => frame <= index + 1).length
    run.child.stdin.write(piece)
    await run.until(() => run.stdout.split('\n').length > due)
    if (index + 1 === handshake) appendFileSync(keys, readFileSync(sample('join.keys')))
  }
  run.child.stdin.end()
  expect(await run.closed).toEqual([0, null])
  expect(parseLines(run.stdout)).toMatchObject(expected)
})

test('a key that comes after the traffic has paused opens the batches that waited', async () => {
  const keys = scratch('late.keys', '')
  const run = start('-', '--ndjson', '--keys', keys)
  run.child.stdin.write(Buffer.concat(pieces.slice(0, 100)))
  await run.until(() => run.stdout.includes('"frame":100,'))
  appendFileSync(keys, readFileSync(sample('join.keys')))
  await run.until(() => run.stdout.includes('"start_game"'))
  run.child.stdin.end(Buffer.concat(pieces.slice(100)))
  await run.closed
  const game = (all) => all.filter(({ layer }) => layer === 'game').map(({ frame, name }) => [frame, name])
  expect(game(parseLines(run.stdout))).toEqual(game(records(JOIN)))
})

test('a key file that never gets a key is trouble at the end', () => {
  const { status, stderr } = bedshark(['-', '--keys', scratch('empty.keys', '')], { input: readFileSync(JOIN) })
  expect(stderr).toContain('no key in it')
  expect(status).toBe(2)
})

test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGTERM'] as const)(
  '%s closes the JSON, also inside a frame',
  async (signal) => {
    const run = start('-', '--json')
    run.child.stdin.write(Buffer.concat([pieces[0], pieces[1], pieces[2].subarray(0, 40)]))
    await run.until(() => run.stdout.includes('unconnected_pong'))
    run.child.kill(signal)
    expect(await run.closed).toEqual([0, null])
    expect(JSON.parse(run.stdout).map(({ name }) => name)).toEqual(['unconnected_ping', 'unconnected_pong'])
  },
)

test.skipIf(process.platform === 'win32').each(['SIGTERM', 'SIGHUP'] as const)(
  '%s completes the file of -w',
  async (signal) => {
    const path = scratch(`${signal}.ndjson`)
    const run = start('-', '-w', path, '--keys', sample('join.keys'))
    // A pipe holds far less than this, so once it is written, all that came before it has been read.
    const filler = pcapFile(Array(100).fill(Buffer.alloc(60_000))).subarray(FILE_HEADER.length)
    await new Promise((resolve) => run.child.stdin.write(Buffer.concat([...pieces, filler]), resolve))
    run.child.kill(signal)
    expect(await run.closed).toEqual([0, null])
    expect(records(path, '-g')).toHaveLength(records(sample('join.pcap'), '-g').length)
  },
)

test.skipIf(process.platform === 'win32')('Ctrl-C makes stats print what it has', async () => {
  const run = start('stats', '-', '--json', '--keys', sample('join.keys'))
  // A pipe holds far less than this, so once it is written, all that came before it has been read.
  const filler = pcapFile(Array(100).fill(Buffer.alloc(60_000))).subarray(FILE_HEADER.length)
  await new Promise((resolve) => run.child.stdin.write(Buffer.concat([...pieces, filler]), resolve))
  run.child.kill('SIGINT')
  expect(await run.closed).toEqual([0, null])
  expect(JSON.parse(run.stdout).connections).toMatchObject([{ player: 'Steve', protocol: 2193 }])
})
