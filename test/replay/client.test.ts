import { inflateRawSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { record, replay } from '../../src/index.ts'
import { MODERN, server, silentServer } from '../endpoint/harness.ts'
import * as mock from '../endpoint/mock-game.ts'
import { packet } from '../helpers/packet.ts'
import { scratch } from '../helpers/scratch.ts'
import {
  againstServer,
  c2s,
  connectTo,
  End,
  opening,
  packResponse,
  recordingOf,
  recordsIn,
  s2c,
  useScratchHome,
  type Line,
} from './harness.ts'

useScratchHome()

const chat = (message: string) => c2s('text', { type: 'chat', message })
const session = (...lines: Line[]) => recordingOf([...opening(), ...lines])

test('sends the recorded bytes, malformed ones too, and captures them', async () => {
  const malformed = Buffer.from('09ff', 'hex')
  const received: Buffer[] = []
  const result = await againstServer(session(chat('one'), ['c2s', malformed]), async (host) => {
    received.push(await host.nextBytes(), await host.nextBytes())
  })
  expect(received).toEqual([chat('one')[1], malformed])
  expect(result).toMatchObject({ status: 'pass', joins: [{ player: 'Älex', outcome: 'finished', played: 5 }] })
  expect((await recordsIn(result.capture, 'text')).map(({ problems }) => problems.length)).toEqual([0, 1])
})

test('a batch that cannot be split is sent as it was', async () => {
  const broken = Buffer.concat([Buffer.of(0xff), Buffer.from('020a04' + '7f0900', 'hex')])
  const first = await server()
  const recording = await record(`127.0.0.1:${first.port}`)
  const player = await connectTo(recording.port)
  const host = new mock.Game(await first.accept(), MODERN)
  await Promise.all([player.game.join(), host.admit()])
  player.game.sendPayload(broken)
  await host.receivePayload()
  await againstServer(await recording.stop(), async ({ game }) => {
    const payload = (await game.receivePayload())!
    expect(inflateRawSync(payload.subarray(1))).toEqual(broken.subarray(1))
  })
})

test('replaces the ids of entities, forms, windows and stacks by those of the live server', async () => {
  const cow = (id: number, x: number) =>
    packet('add_entity', { unique_id: -id, runtime_id: id, entity_type: 'minecraft:cow', position: { x } })
  const slot = (slot: number, id: number) =>
    packet('inventory_slot', { window_id: 'inventory', slot, item: { network_id: 5, has_stack_id: 1, stack_id: id } })
  const stackRequest = (stack_id: number) =>
    packet('item_stack_request', {
      requests: [{ request_id: -1, actions: [{ type_id: 'drop', source: { slot: 1, stack_id } }] }],
    })
  const world = (ids: number[]) => [
    packet('start_game', { entity_id: -ids[0], runtime_entity_id: ids[0] }),
    packet('modal_form_request', { form_id: ids[1], data: '{}' }),
    packet('container_open', { window_id: ids[2] }),
  ]
  const uses = (ids: number[]) => [
    packet('set_local_player_as_initialized', { runtime_entity_id: ids[0] }),
    packet('modal_form_response', { form_id: ids[1] }),
    packet('container_close', { window_id: ids[2] }),
    packet('interact', { action_id: 'open_inventory', target_entity_id: ids[3] }),
    packet('entity_pick_request', { runtime_entity_id: BigInt.asUintN(64, BigInt(-ids[3])) }),
    stackRequest(ids[4]),
  ]
  const [recorded, live] = [
    [1, 2, 3, 4, 5],
    [300, 70_000, 9, 20_000, 1234],
  ]
  const recording = session(
    ...[...world(recorded), cow(7, 50), cow(4, 10), slot(0, 6), slot(1, 5)].map((bytes): Line => ['s2c', bytes]),
    ...uses(recorded).map((bytes): Line => ['c2s', bytes]),
  )
  await againstServer(recording, async (host) => {
    // In another order, and the cows have moved.
    host.send(...world(live), cow(20_000, 12), cow(4, 48), slot(1, 1234), slot(0, 5))
    for (const expected of uses(live)) expect(await host.nextBytes()).toEqual(expected)
  })
})

test('answers latency probes and blobs live, as the recorded client did', async () => {
  const chunk = (...hashes: number[]) => packet('level_chunk', { cache_enabled: true, blobs: { hashes } })
  const recording = session(
    s2c('network_stack_latency', { timestamp: 5, needs_response: 1 }),
    c2s('network_stack_latency', { timestamp: 5000 }),
    ['s2c', chunk(1, 2)],
    c2s('client_cache_blob_status', { misses: 1, haves: 1, missing: [1], have: [2] }),
    s2c('start_game'),
    chat('end'),
  )
  await againstServer(recording, async (host) => {
    host.send(packet('network_stack_latency', { timestamp: 77, needs_response: 1 }))
    expect(await host.next('network_stack_latency')).toEqual({ timestamp: '77000', needs_response: 0 })
    host.send(chunk(2, 9), chunk(9))
    expect(await host.next('client_cache_blob_status')).toMatchObject({ missing: ['9'], have: ['2'] })
    host.send(packet('start_game'))
    expect(await host.nextBytes()).toEqual(chat('end')[1])
  })
})

describe('a recorded download', () => {
  const offer = (size: number) => packet('resource_packs_info', { texture_packs: [{ size }] })
  const [info, piece] = [packet('resource_pack_data_info'), packet('resource_pack_chunk_data')]
  const recording = session(
    ['s2c', offer(10)],
    ['c2s', packResponse('send_packs', ['a'])],
    ['s2c', info],
    c2s('resource_pack_chunk_request'),
    ['s2c', piece],
    ['c2s', packResponse('have_all_packs')],
  )

  test('is repeated for the same packs', () =>
    againstServer(recording, async (host) => {
      host.send(offer(10))
      expect(await host.nextBytes()).toEqual(packResponse('send_packs', ['a']))
      host.send(info)
      await host.next('resource_pack_chunk_request')
      host.send(piece)
      expect(await host.nextBytes()).toEqual(packResponse('have_all_packs'))
    }))

  test('is left out for others', () =>
    againstServer(recording, async (host) => {
      host.send(offer(11), info, piece)
      expect(await host.nextBytes()).toEqual(packResponse('have_all_packs'))
    }))
})

describe('the verdict', () => {
  const recording = session(chat('one'), s2c('start_game'), chat('two'))

  test('names the step at which the player was kicked', async () => {
    const { status, joins } = await againstServer(recording, async (host) => {
      await host.next('text')
      host.send(mock.disconnect('No chat'))
    })
    expect({ status, ...joins[0] }).toMatchObject({ status: 'fail', outcome: 'kicked', played: 4, packets: 5 })
    expect(joins[0].reason).toBe(
      'the server kicked the player with "No chat", after text (frame 7), while replay waited for start_game',
    )
  })

  test('names the step that never came', async () => {
    const far = await server()
    const stalling = recordingOf(opening().slice(0, 3))
    const { status, joins } = await replay(stalling, { to: `127.0.0.1:${far.port}`, timeout: 0.2 })
    expect({ status, ...joins[0] }).toMatchObject({ status: 'fail', outcome: 'stalled' })
    expect(joins[0].reason).toBe(
      'stalled: the server sent no network_settings in 0.2 seconds, after request_network_settings (frame 1)',
    )
  })

  test('is a pass for the kick with which the recording ends, and a failure for a kick that it lacks', async () => {
    const kick = async (host: End) => (await host.next('text'), host.send(mock.disconnect('Bye')))
    expect((await againstServer(session(chat('/kickme'), ['s2c', mock.disconnect('Bye')]), kick)).status).toBe('pass')
    expect((await againstServer(session(chat('/kickme')), kick, { linger: 60 })).status).toBe('fail')
  })
})

test('plays every player, or those that the filter chooses', async () => {
  const recording = Buffer.concat([1, 2].map((number) => recordingOf([...opening(), chat(`from ${number}`)], number)))
  const far = await server()
  const serve = async () => {
    const host = new End(new mock.Game(await far.accept(), MODERN))
    await host.game.admit()
    return (await host.next('text')).message
  }
  const options = { to: `127.0.0.1:${far.port}`, linger: 0 }
  const [, ...all] = await Promise.all([replay(recording, options), serve(), serve()])
  expect(all.sort()).toEqual(['from 1', 'from 2'])
  const [{ joins }, one] = await Promise.all([
    replay(recording, { ...options, filter: 'text.message == "from 2"' }),
    serve(),
  ])
  expect([joins.length, one]).toEqual([1, 'from 2'])
})

test.each([
  [{}, 'give either --to'],
  [{ to: 'localhost', listen: 0 }, 'give either --to'],
  [{ to: 'localhost', speed: 0 }, '--speed takes a number above 0'],
  [{ to: 'localhost', set: ['start_game'] }, '--set takes PACKET.FIELD=VALUE'],
  [{ to: 'localhost', set: ['text.mesage=1'] }, 'did you mean'],
  [{ to: 'localhost', set: ['text.needs_translation=7'] }, 'text in frame 7: needs_translation must be true or false'],
  [{ to: 'localhost', filter: 'connection == 9' }, 'no connection that matches the filter'],
])('refuses %o', async (options, message) => {
  const to = 'to' in options ? { to: `127.0.0.1:${await silentServer()}` } : {}
  await expect(replay(session(chat('one')), { ...options, ...to })).rejects.toThrow(message)
})

test('replaces no file unasked, and never the recording', async () => {
  const [recording, other] = ['recording.pcapng', 'other.pcapng'].map((name) => scratch(name, session()))
  const to = `127.0.0.1:${(await server()).port}`
  await expect(replay(recording, { to, file: other })).rejects.toThrow('it exists')
  await expect(replay(recording, { to, file: recording, force: true })).rejects.toThrow('the recording itself')
})
