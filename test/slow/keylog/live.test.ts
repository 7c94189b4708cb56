import { readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { dissect } from '../../../src/index.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { forwarder, freePort } from '../../keylog/forwarder.ts'
import { project } from '../../keylog/project.ts'

const PRINTED_KEY = /key (\w{64})/
/** What server.cjs and bot.mjs say to each other once the connection is encrypted. */
const CONVERSATION = [
  { direction: 'c2s', name: 'client_to_server_handshake' },
  { direction: 's2c', name: 'set_time', fields: { time: 6000 } },
  { direction: 'c2s', name: 'request_chunk_radius', fields: { chunk_radius: 96 } },
  { direction: 's2c', name: 'disconnect', fields: { message: '96 is too far' } },
]

function recording(folder: ReturnType<typeof project>) {
  const frames: { bytes: Buffer; time: number }[] = []
  return {
    async tap(port: number) {
      const tap = await forwarder(port, frames)
      onTestFinished(tap.close)
      return tap
    },
    /** The packets of the conversation that can be read on one client's connection. */
    async conversation(client: string, keyLogs: string[]) {
      writeFileSync(folder.path('capture.pcap'), pcapFile(frames))
      const packets = []
      for await (const record of dissect(folder.path('capture.pcap'), { keys: keyLogs.map(folder.path) })) {
        const isOurs = record.source === client || record.destination === client
        if (isOurs && CONVERSATION.some(({ name }) => name === record.name)) packets.push(record)
      }
      return packets
    },
  }
}

// 1.16.201 encrypts with CFB8, and later versions with CTR.
test.each(['1.26.45', '1.16.201'])('the log of either end opens a real connection of %s', async (version) => {
  const folder = project()
  const capture = recording(folder)
  const port = await freePort()
  const server = folder.peer(['server.cjs', port, version], 'server.keys')
  await server.prints(/listening/)
  const tap = await capture.tap(port)
  const bot = folder.peer(['bot.mjs', tap.port, version], 'bot.keys')
  expect(await bot.exit).toMatchObject({ status: 0 })

  const [, key] = await server.prints(PRINTED_KEY)
  expect(readFileSync(folder.path('server.keys'), 'utf8')).toBe(`BEDROCK_KEY ${tap.client} ${key}\n`)
  expect(readFileSync(folder.path('bot.keys'), 'utf8')).toBe(`${key}\n`)
  expect(await capture.conversation(tap.client, [])).toEqual([])
  expect(await capture.conversation(tap.client, ['server.keys'])).toMatchObject(CONVERSATION)
  expect(await capture.conversation(tap.client, ['bot.keys'])).toMatchObject(CONVERSATION)
})
