import { expect, test } from 'vitest'
import { bedshark, records, scratch } from '../../helpers/cli.ts'
import { join, MODERN, record, server, silentServer } from '../../endpoint/harness.ts'
import { filler } from '../../endpoint/mock-game.ts'
import { portOf } from '../../endpoint/recorder.ts'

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
