// What replay prints is masked as the list is, although it sends the real credentials.
import { expect, test } from 'vitest'
import { replay } from '../../src/index.ts'
import { MODERN, server } from '../endpoint/harness.ts'
import * as mock from '../endpoint/mock-game.ts'
import { againstServer, c2s, End, opening, recordingOf, s2c, useScratchHome } from './harness.ts'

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
