import { expect, onTestFinished, test } from 'vitest'
import { bedshark, records, scratch } from '../../helpers/cli.ts'
import { connect, join, MODERN, record, server, silentServer } from '../../endpoint/harness.ts'
import { filler } from '../../endpoint/mock-game.ts'
import { BIN, envAt, portOf } from '../../endpoint/recorder.ts'
import { EmulatedTerminal } from '../../helpers/emulated-terminal.ts'

const isPosix = process.platform !== 'win32'

test.runIf(isPosix)('a list that nobody reads holds nothing up, and after a kill the capture is whole', async () => {
  const far = await server()
  const capture = scratch('killed.pcapng')
  const recorder = record(far.port, ['-w', capture, '-x'], { readsOutput: false })
  const { player, host } = await join(far, await portOf(recorder))
  for (let count = 0; count < 50; count++) host.send(filler('x', Buffer.alloc(20_000)))
  for (let count = 0; count < 50; count++) await player.receive()
  await expect
    .poll(() => bedshark([capture, '-Y', 'id == 177', '-e', 'name']).stdout.split('\n').length, { timeout: 60_000 })
    .toBe(51)
  await recorder.stop('SIGKILL')
  recorder.child.stdout!.destroy()
  expect(records(capture, '-Y', 'id == 177')).toHaveLength(50)
})

test.runIf(isPosix)('when the file can grow no more, it ends at a whole frame and the traffic goes on', async () => {
  const far = await server()
  const capture = scratch('full.pcapng')
  const recorder = record(far.port, ['-w', capture, '-q'], { before: ['sh', '-c', 'ulimit -f 400; exec "$@"', 'sh'] })
  const { player, host } = await join(far, await portOf(recorder), { ...MODERN, framing: 'marked none' })
  host.send(filler('x', Buffer.alloc(500_000)))
  await player.receive()
  await recorder.prints(/full.pcapng: file too large; the capture ends here, and the traffic goes on/)
  player.send(Buffer.of(10, 2))
  expect(await host.receive()).toEqual([Buffer.of(10, 2)])
  expect((await recorder.stop()).status).toBe(2)
  expect(records(capture, '-Y', 'login')).toHaveLength(1)
})

test('--forward says what it cannot do, and a server that does not answer is named', async () => {
  const recorder = record(await silentServer(), ['--forward'])
  await recorder.prints(
    /they will need a key log[^]*nothing answers at 127.0.0.1:\d+, on RakNet \(UDP\) or NetherNet \(TCP\): start the server/,
  )
})

test.runIf(isPosix)('the list takes -g, and when its reader goes the recording does not', async () => {
  const far = await server()
  const capture = scratch('unlisted.pcapng')
  const recorder = record(far.port, ['-w', capture, '-g'])
  const { player, host } = await join(far, await portOf(recorder))
  await recorder.prints(/login_success/, 'stdout')
  recorder.child.stdout!.destroy()
  host.send(filler('first', Buffer.of()))
  await recorder.prints(/the list stops here, because its output was closed; .*unlisted.pcapng is not affected/)
  host.send(filler('second', Buffer.of()))
  await player.receive()
  await player.receive()
  expect((await recorder.stop()).status).toBe(0)
  expect(records(capture, '-Y', 'id == 177')).toHaveLength(2)
})

test.runIf(isPosix)('the plain list folds a run of one packet', async () => {
  const far = await server()
  const recorder = record(far.port, [])
  const { player, host } = await join(far, await portOf(recorder))
  host.send(...Array(50).fill(Buffer.of(10, 2)))
  await player.receive()
  const lines = (await recorder.stop()).stdout.split('\n').filter((line) => line.includes('set_time'))
  expect(lines.length).toBeLessThan(5)
  expect(lines.join()).toMatch(/\b(49|50)\b/)
})

test.runIf(process.platform === 'linux')(
  '--view browses the live recording, and leaving it ends the capture',
  async () => {
    const far = await server()
    const capture = scratch('viewed.pcapng')
    const command = `"${process.execPath}" "${BIN}" record 127.0.0.1:${far.port} --listen 0 -w "${capture}" --view -Y set_time`
    const terminal = new EmulatedTerminal(`${command}; echo "exit $?"`, 120, 24, envAt(scratch('home')))
    onTestFinished(() => terminal.close())
    await terminal.until(/join 127.0.0.1:\d+ /)
    const { host } = await join(far, Number(/join 127.0.0.1:(\d+) /.exec(terminal.text)![1]))
    host.send(Buffer.of(10, 2))
    await terminal.until(/set_time +time[^]*live/)
    terminal.type('q')
    await terminal.until(/frames went to [^]*exit 0/)
    expect(records(capture, '-Y', 'set_time')).toHaveLength(1)
  },
)

test.runIf(isPosix)(
  'a Login that waits is reported as stuck, and is no failure once the server has answered',
  async () => {
    const far = await server()
    const recorder = record(far.port, ['-q', '-w', scratch('slow-login.pcapng')])
    const { player, host } = await connect(far, await portOf(recorder))
    const joining = player.join()
    await recorder.prints(/the join is stuck at Login: the server has not answered .* in 8 seconds/)
    await Promise.all([joining, host.admit()])
    expect((await recorder.stop()).stderr).not.toContain('did not get in')
  },
)
