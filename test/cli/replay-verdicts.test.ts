// The exit code of `replay`, against mock ends on loopback.
import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import type { Host } from '../../src/cli/host.ts'
import { main } from '../../src/cli/main.ts'
import { replay } from '../../src/index.ts'
import { MODERN, server } from '../endpoint/harness.ts'
import { Game } from '../endpoint/mock-game.ts'
import { packet } from '../helpers/packet.ts'
import { scratch } from '../helpers/scratch.ts'
import { againstServer, c2s, connectTo, End, opening, recordingOf, s2c, useScratchHome } from '../replay/harness.ts'

useScratchHome()

const RECORDING = recordingOf([...opening(), s2c('start_game'), c2s('set_local_player_as_initialized')])

/** Runs the command in this thread. `exit` is the code that it first left with, if it did not return. */
function command(args: string[], write: (bytes: Buffer) => void = () => {}) {
  const seen = { stderr: '', exit: undefined as number | undefined }
  const host: Host = {
    env: {},
    ownsProcess: false,
    stdin: { isTerminal: true, isFile: () => false, open: () => expect.unreachable() },
    stdout: { isTerminal: false, isPipe: () => true, write },
    stderr: { isTerminal: false, columns: () => undefined, write: (text) => (seen.stderr += text) },
    onInterrupt: () => {},
    exit: (code) => void (seen.exit ??= code) as never,
  }
  return main(args, host).then((status) => ({ status: seen.exit ?? status, stderr: seen.stderr }))
}

/** Plays the client to a mock server, which admits it and then sends `answer`. */
async function against(answer: Buffer, args: string[], write?: (bytes: Buffer) => void) {
  const far = await server()
  const running = command(
    ['replay', ...args, '--to', `127.0.0.1:${far.port}`, '--transport', 'raknet', '--linger', '0'],
    write,
  )
  const host = new End(new Game(await far.accept(), MODERN))
  await host.game.admit()
  host.send(answer)
  return running
}

test('a kick exits with 1 and the capture is finished, although the reader has closed the pipe', async () => {
  const closedPipe = () => {
    throw Object.assign(new Error('broken pipe'), { code: 'EPIPE' })
  }
  const args = [scratch('unread.ndjson', RECORDING), '-w', scratch('unread.pcapng')]
  const { status, stderr } = await against(packet('disconnect', { message: 'Banned' }), args, closedPipe)
  expect(status).toBe(1)
  expect(stderr).toMatch(/wrote .*unread.pcapng/)
})

test.each([
  ['before start_game', false, 'fail'],
  ['after start_game', true, 'pass'],
])('a bot that leaves with status 0 %s', async (_, startsGame, expected) => {
  const packs = [s2c('resource_packs_info'), c2s('resource_pack_client_response', { response_status: 'completed' })]
  const recording = recordingOf([
    ...opening(),
    ...packs,
    s2c('start_game'),
    c2s('request_chunk_radius'),
    s2c('set_time'),
  ])
  const { status, joins } = await replay(recording, {
    async client({ port }) {
      const player = await connectTo(port)
      await player.game.join()
      await player.next('resource_packs_info')
      if (!startsGame) return
      player.send(packs[1][1])
      await player.next('start_game')
    },
  })
  expect([joins[0].outcome, status]).toEqual(['closed', expected])
})

test.each([
  ['Back in 25 s', 'pass'],
  ['Internal server error', 'fail'],
])('the kick "%s" in place of the recorded "Back in 3 s": %s', async (message, expected) => {
  const played = [s2c('start_game'), c2s('set_local_player_as_initialized')]
  const recording = recordingOf([...opening(), ...played, s2c('disconnect', { message: 'Back in 3 s' })])
  const { status } = await againstServer(recording, async (host) => {
    host.send(packet('start_game'))
    await host.next('set_local_player_as_initialized')
    host.send(packet('disconnect', { message }))
  })
  expect(status).toBe(expected)
})

test('a pause of replay itself is not blamed on the server', async () => {
  const pausing = async (host: End) => {
    host.send(packet('start_game'))
    // This thread runs replay too. The pause outlasts both the timeout and the silence of a dead server.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500)
  }
  expect((await againstServer(RECORDING, pausing, { timeout: 2 })).status).toBe('pass')
})

describe('a recording that is cut short', () => {
  const cut = () => scratch('cut.ndjson.gz', gzipSync(RECORDING).subarray(0, -4))

  test('exits with 2 if what could be read passes', async () => {
    const { status, stderr } = await against(packet('start_game'), [cut()])
    expect([status, stderr]).toEqual([2, expect.stringMatching(/only what could be read is played: .*cut short/)])
  })

  test('still exits with 1 for a kick', async () => {
    expect((await against(packet('disconnect', { message: 'Banned' }), [cut()])).status).toBe(1)
  })

  test('is no pass in the library', async () => {
    await expect(againstServer(cut(), async (host) => host.send(packet('start_game')))).rejects.toThrow('cut short')
  })
})

test.each([
  ['replay', 'FILE', '--to', '127.0.0.1:1'],
  ['replay', 'FILE', '--to', '127.0.0.1:1', '--keys', 'KEYS'],
  ['record', '127.0.0.1:1', '--forward', '--wait', '0.001', '--keys', 'KEYS'],
])('--force does not replace the key file: %s %s %s %s %s', async (...words) => {
  const paths = { FILE: scratch('keyed.ndjson', RECORDING), KEYS: scratch('keyed.keys', '# keys\n') }
  const { status, stderr } = await command([...words.map((word) => paths[word] ?? word), '-w', paths.KEYS, '--force'])
  expect([status, stderr]).toEqual([2, expect.stringContaining('is a key file')])
  expect(readFileSync(paths.KEYS, 'utf8')).toBe('# keys\n')
})
