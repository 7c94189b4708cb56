// Real processes are killed, stopped and delayed in mid-play, on both transports at once.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { portOf } from '../../endpoint/recorder.ts'
import { bedshark, records, scratch } from '../../helpers/cli.ts'
import { network, SERVER_PORT } from './joins.ts'
import { LAN } from './namespace.ts'

let captures = 0

async function playing(transport: string) {
  const net = await network()
  const end = { transport, stack: 'libwebrtc', host: '127.0.0.1' }
  const capture = scratch(`ending-${++captures}.pcapng`)
  const server = net.peer('steady-peer', 'server', { ...end, port: SERVER_PORT })
  await server.prints(/listening/)
  const recorder = net.lossyRecord(0)('127.0.0.1', '-w', capture, '-q')
  const client = net.peer('steady-peer', 'client', { ...end, port: await portOf(recorder) })
  const echoes = (more: number) =>
    client.prints(new RegExp(`echo ${client.printed.stdout.split('\n').length + more}\n`), 'stdout')
  await echoes(5)

  async function verdicts() {
    const { stderr } = await recorder.stop()
    const [connection] = JSON.parse(bedshark(['stats', capture, '--json']).stdout).connections
    const codes = JSON.parse(bedshark(['check', capture, '--json']).stdout).map(({ code }) => code)
    return { stderr, connection, codes: codes.filter((code: string) => code.startsWith('proxy.')) }
  }
  return { server, recorder, client, echoes, verdicts, capture }
}

const onBoth = (run: (ends: Awaited<ReturnType<typeof playing>>, transport: string) => Promise<void>) => async () =>
  void (await Promise.all(['raknet', 'nethernet'].map(async (transport) => run(await playing(transport), transport))))

/** The time of the last echo, in seconds since the first frame. */
const lastEcho = (capture: string) =>
  Number(
    bedshark([capture, '-Y', 'id == 177 and direction == s2c', '-e', 'frame.time_relative'])
      .stdout.trim()
      .split('\n')
      .at(-1),
  )

test(
  'a killed server is named, at the time of its last answer',
  onBoth(async ({ server, recorder, client, verdicts, capture }) => {
    await server.stop('SIGKILL')
    await recorder.prints(/the server (is gone|has not answered for 4 seconds).*sent to it was script_message/)
    const { connection, codes } = await verdicts()
    await client.prints(/disconnected/, 'stdout')
    expect(connection.ending).toMatchObject({
      kind: 'silent',
      by: 'server',
      time: expect.closeTo(lastEcho(capture), 0),
    })
    expect(codes).toContain('proxy.server_silent')
  }),
)

test(
  'a killed client is named, at the time of its last packet',
  onBoth(async ({ server, client, verdicts, capture }) => {
    await client.stop('SIGKILL')
    const { stderr, connection, codes } = await verdicts()
    await server.prints(/disconnected/, 'stdout')
    expect(stderr).toContain('the client stopped answering')
    expect(connection.ending).toMatchObject({
      kind: 'silent',
      by: 'client',
      time: expect.closeTo(lastEcho(capture), 0),
    })
    expect(codes).toEqual([])
  }),
)

test(
  'when record is stopped, neither end is blamed and both are told',
  onBoth(async ({ server, client, verdicts }) => {
    const { stderr, connection, codes } = await verdicts()
    await Promise.all([server, client].map((end) => end.prints(/disconnected/, 'stdout')))
    expect(stderr).toMatch(/^bedshark: join .*\n$/)
    expect([connection.ending.kind, connection.ending.by, codes]).toEqual(['stopped', 'proxy', []])
  }),
)

test(
  'a connection survives a pause of the proxy of 10 s, and then a round trip of 1.5 s on each leg',
  onBoth(async ({ recorder, client, echoes, verdicts }) => {
    recorder.child.kill('SIGSTOP')
    await sleep(10_000)
    recorder.child.kill('SIGCONT')
    await echoes(3)
    recorder.child.kill('SIGUSR2')
    await echoes(2)
    expect(client.printed.stdout).not.toContain('disconnected')
    const { connection, codes } = await verdicts()
    expect([connection.ending.kind, codes]).toEqual(['stopped', []])
    // It is a moving average, to which one sample adds an eighth.
    expect(connection.server_leg.rtt_ms).toBeGreaterThan(1500 / 8)
  }),
)

test('by default a NetherNet client is offered the LAN addresses too', async () => {
  const { verdicts, capture } = await playing('nethernet')
  await verdicts()
  const [{ fields }] = records(capture, '-Y', 'connect_response')
  expect(fields.candidates.map(({ address }) => address).sort()).toEqual(['127.0.0.1', LAN.v4, LAN.v6, '::1'])
})
