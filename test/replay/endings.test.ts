// What the capture of a replay says about how the replay ended. test/shared/replay has NetherNet, with real kills.
import { expect, test } from 'vitest'
import { check, replay, type ReplayOptions } from '../../src/index.ts'
import { MODERN, server } from '../endpoint/harness.ts'
import { Game } from '../endpoint/mock-game.ts'
import { bedshark, scratch } from '../helpers/cli.ts'
import { packet } from '../helpers/packet.ts'
import { c2s, connectTo, End, opening, recordingOf, s2c, useScratchHome, type Line } from './harness.ts'

useScratchHome()

const session = (...lines: Line[]) => recordingOf([...opening(), ...lines])
const [INITIALIZED, CRASH] = [c2s('set_local_player_as_initialized'), c2s('command_request', { command: '/crash' })]
let captures = 0

async function verdictsOf(capture) {
  const path = scratch(`replayed-${++captures}.pcapng`, capture)
  const { ending } = JSON.parse(bedshark(['stats', path, '--json']).stdout).connections[0]
  const { status, groups } = await check(path)
  const suspectsOf = (code: string) => groups.find((group) => group.code === code)?.suspects?.map(({ name }) => name)
  return { path, ending, status, groups, suspectsOf }
}

/** Plays the server to a bot that exits with this status after `set_time`, and never disconnects. */
function toBot(status: number, hasSpawned: boolean) {
  const client: ReplayOptions['client'] = async ({ port }) => {
    const player = await connectTo(port)
    await player.game.join()
    await player.next('start_game')
    if (hasSpawned) player.send(INITIALIZED[1])
    await player.next('set_time')
    return status
  }
  return replay(session(s2c('start_game'), ...(hasSpawned ? [INITIALIZED] : []), s2c('set_time')), { client })
}

test('a server that exits is blamed, with suspects', async () => {
  const far = await server()
  const options = { to: `127.0.0.1:${far.port}`, transport: 'raknet', linger: 60 } as const
  const playing = replay(session(s2c('start_game'), INITIALIZED, CRASH), options)
  const host = new End(new Game(await far.accept(), MODERN))
  await host.game.admit()
  host.send(packet('start_game'))
  await host.next('command_request')
  await far.exit()
  const { ending, status, suspectsOf } = await verdictsOf((await playing).capture)
  expect([status, ending.kind, ending.by]).toEqual(['fail', 'silent', 'server'])
  expect(suspectsOf('proxy.server_silent')).toContain('command_request')
})

test('a stall fails the check, and is not taken for a close by the client', async () => {
  const { capture } = await replay(session(), { to: `127.0.0.1:${(await server()).port}`, timeout: 0.2 })
  const { ending, groups } = await verdictsOf(capture)
  expect([ending.kind, ending.by]).toEqual(['failed', 'proxy'])
  expect(groups.find(({ code }) => code === 'proxy.dropped')?.message).toMatch('sent no network_settings')
})

test('a bot that dies while joining is blamed, and its suspects are printed once', async () => {
  const { path, groups, suspectsOf } = await verdictsOf((await toBot(3, false)).capture)
  expect(groups[0]).toMatchObject({ message: 'no client got in: the client exited with status 3' })
  expect(suspectsOf('session.no_join')).toContain('set_time')
  expect(bedshark(['check', path]).stdout.match(/Suspects/g)).toHaveLength(1)
})

test('a bot that exits after its join has crashed only if its status is not 0', async () => {
  const [crashed, done] = await Promise.all(
    [3, 0].map(async (status) => verdictsOf((await toBot(status, true)).capture)),
  )
  expect(crashed.ending).toMatchObject({ kind: 'silent', by: 'client' })
  expect(crashed.suspectsOf('proxy.client_gone')).toContain('set_time')
  expect(done.ending).toMatchObject({ kind: 'closed', by: 'client' })
  expect(done.groups.filter(({ code }) => code.startsWith('proxy.'))).toEqual([])
})

test('an anonymized copy with commands names the flag that keeps them', async () => {
  const copy = scratch('anonymous.ndjson')
  bedshark([scratch('commands.ndjson', session(CRASH)), '--anonymize', '-w', copy])
  const notices: string[] = []
  await replay(copy, {
    to: `127.0.0.1:${(await server()).port}`,
    timeout: 0.05,
    onNotice: (line) => notices.push(line),
  })
  expect(notices).toContainEqual(expect.stringMatching('anonymized.*--keep command_request.command'))
})
