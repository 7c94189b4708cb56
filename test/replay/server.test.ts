import { expect, test } from 'vitest'
import { check, replay } from '../../src/index.ts'
import { client, MODERN } from '../endpoint/harness.ts'
import * as mock from '../endpoint/mock-game.ts'
import { packet } from '../helpers/packet.ts'
import {
  c2s,
  connectTo,
  opening,
  packResponse,
  read,
  recordingOf,
  recordsIn,
  s2c,
  SPAWN,
  toClient,
  useScratchHome,
  type Line,
} from './harness.ts'

useScratchHome()

const session = (...lines: Line[]) => recordingOf([...opening(), ...lines])
const tip = (message: string) => s2c('text', { type: 'tip', message })
const UUID = '11111111-2222-4333-8444-555555555555'

test("waits for the client's steps, and ends with the recorded kick", async () => {
  const recording = session(
    s2c('start_game'),
    c2s('request_chunk_radius'),
    ['s2c', SPAWN],
    ['s2c', mock.disconnect('Bye')],
  )
  const result = await toClient(recording, async (player) => {
    await player.next('start_game')
    player.send(packet('request_chunk_radius'))
    expect([await player.nextBytes(), await player.nextBytes()]).toEqual([SPAWN, mock.disconnect('Bye')])
  })
  expect(result).toMatchObject({ status: 'pass', clientStatus: 0, joins: [{ outcome: 'finished' }] })
  const names = (await recordsIn(result.capture, 'layer == "game"')).map(({ name }) => name)
  expect(names.slice(-4)).toEqual(['start_game', 'request_chunk_radius', 'play_status', 'disconnect'])
})

test('answers requests for packs, sub-chunks and blobs from the recording, and says what it lacks', async () => {
  const entry = (dx: number, blob_id: number) => ({ dx, result: 'success', payload: `0${dx}`, blob_id })
  const info = packet('resource_pack_data_info', { pack_id: `${UUID}_1.0.0` })
  const piece = (chunk_index: number) =>
    packet('resource_pack_chunk_data', { pack_id: UUID, chunk_index, payload: 'ab' })
  const recording = session(
    s2c('resource_packs_info', { texture_packs: [{ uuid: UUID }, { uuid: UUID.replace('1', '9') }] }),
    ['c2s', packResponse('send_packs', [UUID])],
    ...[info, piece(0), piece(1)].map((bytes): Line => ['s2c', bytes]),
    c2s('subchunk_request'),
    s2c('subchunk', { cache_enabled: true, origin: { x: 10 }, entries: [entry(1, 41), entry(2, 42)] }),
    c2s('client_cache_blob_status'),
    s2c('client_cache_miss_response', { blobs: [{ hash: 41, payload: 'aa' }] }),
  )
  const { notices } = await toClient(recording, async (player) => {
    await player.next('resource_packs_info')
    player.send(packResponse('send_packs', [`${UUID}_1.0.0`]))
    expect(await player.nextBytes()).toEqual(info)
    player.send(packet('resource_pack_chunk_request', { pack_id: `${UUID}_1.0.0`, chunk_index: 1 }))
    expect(await player.nextBytes()).toEqual(piece(1))
    player.send(packet('subchunk_request', { origin: { x: 14 }, requests: [{ dx: -2 }, { dx: 5 }] }))
    expect(await player.next('subchunk')).toMatchObject({
      origin: { x: 14 },
      entries: [
        { dx: -2, result: 'success', payload: '02', blob_id: '42' },
        { dx: 5, result: 'chunk_not_found' },
      ],
    })
    player.send(packet('client_cache_blob_status', { misses: 2, missing: [42, 41] }))
    expect(await player.next('client_cache_miss_response')).toEqual({ blobs: [{ hash: '41', payload: 'aa' }] })
    player.send(packet('client_cache_status', { enabled: false }))
    expect((await player.next('disconnect')).message).toMatch('needs the blob cache')
  })
  expect(notices).toEqual([
    expect.stringMatching('lacks 1 of its 2 blobs.*--no-cache'),
    expect.stringMatching('lacks 1 pack .*: 91111111-'),
    expect.stringMatching('has 2 sub-chunks'),
  ])
})

test('kicks another game version, with the one that is needed', async () => {
  let kick: Buffer | undefined
  const { status, joins } = await replay(session(), {
    async client({ port }) {
      const player = await connectTo(port, 748)
      player.send(mock.requestSettings(748))
      kick = await player.nextBytes()
    },
  })
  expect(read(kick!).fields.message).toMatch('needs Minecraft 1.21.50 (protocol 766)')
  expect([status, joins[0].outcome]).toEqual(['fail', 'refused'])
})

test('makes up the opening for a log that starts after the Login', async () => {
  await toClient(
    recordingOf([s2c('start_game', { world_name: 'Late' })]),
    async (player) => {
      await player.next('resource_packs_info')
      player.send(packResponse('have_all_packs'))
      await player.next('resource_pack_stack')
      player.send(packResponse('completed'))
      expect((await player.next('start_game')).world_name).toBe('Late')
    },
    { gameVersion: '1.21.50' },
  )
})

test('never sends a transfer', async () => {
  const stopping = new AbortController()
  const playing = replay(session(tip('last'), s2c('transfer', { server_address: 'example.invalid' })), {
    listen: 0,
    signal: stopping.signal,
    onListening: async ({ port }) => {
      const socket = await client(port)
      expect((await socket.ping()).toString()).toMatch(`;766;1.21.50;`)
      const connection = await socket.connect()
      await new mock.Game(connection, MODERN).join()
      while ((await connection.control.next())[0] !== 0x15);
      stopping.abort()
    },
  })
  const { capture, joins } = await playing
  expect(joins[0].outcome).toBe('finished')
  expect((await recordsIn(capture, 'text or transfer')).map(({ name }) => name)).toEqual(['text'])
})

test('drops, sets and paces, and marks the capture', async () => {
  const attributes = (...values: number[]) =>
    s2c('update_attributes', { attributes: values.map((current) => ({ current })) })
  const recording = session(
    tip('bad'),
    s2c('start_game', { player_position: { y: 'NaN' } }),
    attributes(40, 50),
    tip('42'),
  )
  const options = {
    drop: 'text.message == "bad"',
    set: ['start_game.player_position.y=64', 'update_attributes.attributes[1].current=0', 'text.message=43'],
    pace: 1,
  }
  const { capture } = await toClient(
    recording,
    async (player) => {
      expect(read(await player.nextBytes()).fields.player_position.y).toBe(64)
      expect([await player.nextBytes(), await player.nextBytes()]).toEqual([attributes(40, 0)[1], tip('43')[1]])
    },
    options,
  )
  expect((await recordsIn(capture, 'proxy_report.event == "edited"')).map(({ fields }) => fields.reason)).toEqual([
    'sent one packet at a time, 1 ms apart',
    'dropped text of frame 7 of the recording',
    'changed start_game of frame 8 of the recording',
    'changed update_attributes of frame 9 of the recording',
    'changed text of frame 10 of the recording',
  ])
  expect((await check(capture!)).groups).toContainEqual(
    expect.objectContaining({ code: 'proxy.edited', severity: 'warning' }),
  )
})
