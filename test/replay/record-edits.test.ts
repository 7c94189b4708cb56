import { expect, test } from 'vitest'
import { check, record, type RecordOptions } from '../../src/index.ts'
import { MODERN, server } from '../endpoint/harness.ts'
import { disconnect, Game } from '../endpoint/mock-game.ts'
import { packet } from '../helpers/packet.ts'
import { connectTo, recordsIn, useScratchHome } from './harness.ts'

useScratchHome()

const tip = (message: string) => packet('text', { type: 'tip', message })
const time = (time: number) => packet('set_time', { time })
const marksIn = async (capture) =>
  (await recordsIn(capture, 'proxy_report.event == "edited"')).map(({ fields }) => fields.reason)

async function joinThrough(options: RecordOptions) {
  const far = await server()
  const recording = await record(`127.0.0.1:${far.port}`, options)
  const { game: player } = await connectTo(recording.port)
  const connection = await far.accept()
  const host = new Game(connection, MODERN)
  await Promise.all([player.join(), host.admit()])
  return { recording, player, host, connection }
}

test('record drops and changes packets in both directions, and marks each', async () => {
  const { recording, player, host } = await joinThrough({ drop: 'text.message == "bad"', set: ['set_time.time=7'] })
  host.send(tip('bad'), time(1), tip('good'))
  expect(await player.receive()).toEqual([time(7), tip('good')])
  player.send(tip('bad'))
  player.send(tip('fine'))
  expect(await host.receive()).toEqual([tip('fine')])
  const capture = await recording.stop()
  expect(await marksIn(capture)).toEqual([
    "dropped the server's text",
    "changed the server's set_time",
    "dropped the client's text",
  ])
  expect((await check(capture)).groups).toContainEqual(expect.objectContaining({ code: 'proxy.edited', count: 3 }))
})

test('record --pace passes one packet at a time, also after the server has left', async () => {
  const { recording, player, host, connection } = await joinThrough({ pace: 10 })
  const packets = [time(1), time(2), disconnect('Bye')]
  host.send(...packets)
  connection.sendMessage(Buffer.of(0x15))
  for (const expected of packets) expect(await player.receive()).toEqual([expected])
  expect(await marksIn(await recording.stop())).toEqual(['passed one packet at a time, 10 ms apart'])
})

test('record --no-cache tells the server that the cache is off', async () => {
  const { recording, player, host } = await joinThrough({ cache: false })
  player.send(packet('client_cache_status', { enabled: true }))
  expect(await host.receive()).toEqual([packet('client_cache_status', { enabled: false })])
  expect(await marksIn(await recording.stop())).toEqual([expect.stringMatching('blob cache off')])
})

test('record refuses a bad edit before it listens', async () => {
  const to = `127.0.0.1:${(await server()).port}`
  await expect(record(to, { drop: 'set_tiem' })).rejects.toThrow('set_time')
  await expect(record(to, { pace: 5, forward: true })).rejects.toThrow('--forward changes no packet')
})
