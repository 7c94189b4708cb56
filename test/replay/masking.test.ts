// What replay prints is masked as the list is, although it sends the real credentials.
import { expect, test } from 'vitest'
import { replay, type Source } from '../../src/index.ts'
import { MODERN, server } from '../endpoint/harness.ts'
import * as mock from '../endpoint/mock-game.ts'
import { bedshark, sample, scratch } from '../helpers/cli.ts'
import { againstServer, c2s, End, opening, recordingOf, recordsIn, s2c, useScratchHome } from './harness.ts'

useScratchHome()

const chat = (message: string) => c2s('text', { type: 'chat', message })

test.each([
  ['Wrong password: hunter2xyz', false, 'Wrong password: [masked]'],
  ['Visit https://example.com/?token=Zx81kq02Lm', false, 'Visit https://example.com/?token=[masked]'],
  ['Wrong password: hunter2xyz', true, 'Wrong password: hunter2xyz'],
])('the kick "%s", with reveal %s', async (kick, reveal, shown) => {
  const recording = recordingOf([...opening(), c2s('command_request', { command: '/login hunter2xyz' })])
  const kicker = async (host: End) => (await host.next('command_request'), host.send(mock.disconnect(kick)))
  const { joins } = await againstServer(recording, kicker, { linger: 60, reveal })
  expect(joins[0].reason).toContain(`the server kicked the player with "${shown}"`)
})

test('bisect masks a password that only the prompt before it gives away', async () => {
  const prompt = s2c('text', { type: 'raw', message: 'Please type your password in chat' })
  const recording = recordingOf([...opening(), prompt, chat('marmalade')])
  const far = await server()
  const serve = async (): Promise<void> => {
    const host = new End(new mock.Game(await far.accept(), MODERN))
    serve().catch(() => {})
    await host.game.admit()
    expect((await host.next('text')).message).toBe('marmalade')
    host.send(mock.disconnect('No chat'))
  }
  serve().catch(() => {})
  const { bisect } = await replay(recording, { to: `127.0.0.1:${far.port}`, bisect: true, linger: 0.3 })
  expect(bisect).toMatchObject({ status: 'found', packets: [{ name: 'text', fields: { message: '[masked]' } }] })
  expect(JSON.stringify(bisect)).not.toContain('marmalade')
})

test("a copy's blanked ids are sent in the forms that servers demand", async () => {
  const copy = scratch('blanked-ids.ndjson')
  bedshark([sample('join.pcap'), '-w', copy])
  const claimsIn = async (capture: Source | null) => (await recordsIn(capture, 'login'))[0].fields.client.claims
  expect(await claimsIn(copy)).toMatchObject({ ClientRandomId: expect.stringMatching(/^\*+$/) })
  const far = await server()
  const playing = replay(copy, { to: `127.0.0.1:${far.port}` })
  const host = new mock.Game(await far.accept(), { ...MODERN, protocol: 2193 })
  await host.receiveLogin()
  host.send(mock.disconnect('Bye'))
  const claims = await claimsIn((await playing).capture)
  expect(claims).toMatchObject({
    ClientRandomId: expect.any(Number),
    SelfSignedId: expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/),
    PlayFabId: expect.stringMatching(/^[\da-f]+$/),
  })
  for (const name of ['SkinResourcePatch', 'SkinGeometryData']) {
    expect(claims[name]).toMatch(/^[\w+/]+=*$/)
    expect(JSON.parse(Buffer.from(claims[name], 'base64').toString())).toBeTypeOf('object')
  }
})
