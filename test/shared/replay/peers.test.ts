// Replays between real programs, in a network of their own.
import { mkdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { portOf } from '../../endpoint/recorder.ts'
import { BIN, bedshark, records, scratch } from '../../helpers/cli.ts'
import { network, SERVER_PORT, type Network } from '../record/joins.ts'
import { LAN } from '../record/namespace.ts'

const host = LAN.v4
const replay = (net: Network, ...args: string[]) => net.start([process.execPath, BIN, 'replay', ...args])

test.each([
  ['raknet', '1.16.220'],
  ['raknet', '1.20.40'],
  ['raknet', '1.21.130'],
  ['nethernet', '1.21.0'],
  ['nethernet', '1.21.50'],
  ['nethernet', '1.21.130'],
])('over %s in %s, both ends of a join replay with no difference', async (transport, version) => {
  const net = await network()
  const [original, asClient, asServer] = ['original', 'client', 'server'].map((name) =>
    scratch(`${transport}-${version}-${name}.pcapng`),
  )
  const peer = (role: string, port: number) => net.peer('playing-peer', role, { transport, version, host, port })
  await peer('server', SERVER_PORT).prints(/listening/)
  const recorder = net.record(host, '--listen', `${host}:0`, '-w', original, '-q')
  expect((await peer('client', await portOf(recorder)).exit).stdout).toContain('The end')
  await recorder.stop()

  // The server gives each join other ids.
  expect(await replay(net, original, '--to', host, '-w', asClient).exit).toMatchObject({ status: 0 })
  expect(bedshark(['diff', original, asClient])).toMatchObject({ status: 0 })

  const server = replay(net, original, '--listen', `${host}:0`, '-w', asServer)
  expect((await peer('client', await portOf(server)).exit).stdout).toContain('The end')
  await server.prints(/reached the end/, 'stdout')
  expect(await server.stop()).toMatchObject({ status: 0 })
  expect(bedshark(['diff', original, asServer])).toMatchObject({ status: 0 })
})

test('a join to JSPrismarine is replayed to it, also from an anonymized copy', async () => {
  const net = await network()
  const [folder, original, copy, again] = ['jsprismarine', 'jsp.pcapng', 'jsp.ndjson', 'jsp-again.pcapng'].map((name) =>
    scratch(name),
  )
  mkdirSync(folder)
  await net.script('peers/endpoints/jsprismarine.ts', String(SERVER_PORT), folder).prints(/listening/)
  const recorder = net.record('127.0.0.1', '-w', original, '-q')
  const client = { host: '127.0.0.1', port: await portOf(recorder), version: '1.21.42', untilSpawn: true }
  await net.peer('raknet-peer', 'client', client).exit
  await recorder.stop()
  bedshark([original, '-w', copy, '--anonymize'])
  for (const file of [original, copy]) {
    expect(await replay(net, file, '--to', '127.0.0.1', '-w', again, '--force').exit).toMatchObject({ status: 0 })
    expect(records(again, '-Y', 'start_game')).toHaveLength(1)
  }
})

test.each(['raknet', 'nethernet'])(
  'over %s, the capture of a replay blames the end that was killed',
  async (transport) => {
    const net = await network()
    const host = '127.0.0.1'
    const [original, asClient, asServer] = ['steady', 'dead-server', 'dead-client'].map((name) =>
      scratch(`${transport}-${name}.pcapng`),
    )
    const peer = (role: string, port: number) =>
      net.peer('steady-peer', role, { transport, stack: 'libwebrtc', host, port })
    const verdictOn = (capture: string, code: string) => ({
      by: JSON.parse(bedshark(['stats', capture, '--json']).stdout).connections[0].ending.by,
      suspect: JSON.parse(bedshark(['check', capture, '--json']).stdout).find((group) => group.code === code)
        ?.suspects[0],
    })
    const server = peer('server', SERVER_PORT)
    await server.prints(/listening/)
    const recorder = net.record(host, '--listen', `${host}:0`, '-w', original, '-q')
    await peer('client', await portOf(recorder)).prints(/echo 5/, 'stdout')
    await recorder.stop()

    const playedClient = replay(net, original, '--to', host, '-w', asClient, '--timeout', '2', '--linger', '60')
    await expect.poll(() => bedshark([asClient]).stdout, { timeout: 30_000, interval: 500 }).toMatch('script_message')
    await server.stop('SIGKILL')
    expect(await playedClient.exit).toMatchObject({ status: 1 })
    expect(verdictOn(asClient, 'proxy.server_silent')).toMatchObject({ by: 'server', suspect: { direction: 'c2s' } })

    const playedServer = replay(net, original, '--listen', `${host}:0`, '-w', asServer, '--timeout', '2')
    const client = peer('client', await portOf(playedServer))
    await client.prints(/echo 1/, 'stdout')
    await client.stop('SIGKILL')
    await playedServer.prints(/fell silent/, 'stdout')
    await playedServer.stop()
    expect(verdictOn(asServer, 'proxy.client_gone')).toMatchObject({ by: 'client', suspect: { direction: 's2c' } })
  },
)
