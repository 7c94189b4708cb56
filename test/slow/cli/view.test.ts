import { execFileSync } from 'node:child_process'
import { appendFileSync, closeSync, openSync, readFileSync } from 'node:fs'
import { afterEach, expect, test, vi } from 'vitest'
import { chatLines, chatLog, chatPacket } from '../../helpers/chat-log.ts'
import { BIN, sample, scratch } from '../../helpers/cli.ts'
import { EmulatedTerminal } from '../../helpers/emulated-terminal.ts'

vi.setConfig({ testTimeout: 180_000 })

const [DOWN, ESCAPE, WHEEL_DOWN] = ['\x1b[B', '\x1b', '\x1b[<65;10;3M']
const VIEW = `"${process.execPath}" "${BIN}" view`
let terminal: EmulatedTerminal

/** The shell prints the exit code, and whether the terminal's settings are as before. */
function start(command: string, env = {}): EmulatedTerminal {
  const script = `echo before; was=$(stty -g); ${command}; echo "exit $? $([ "$was" = "$(stty -g)" ] && echo same)"`
  return (terminal = new EmulatedTerminal(script, 80, 24, env))
}

async function expectRestored(code: number): Promise<void> {
  await terminal.until(/^exit \d+.*\n/m)
  expect(terminal.text).toMatch(new RegExp(`^before\n[^]*exit ${code} same`))
  expect(terminal.xterm.buffer.active.type).toBe('normal')
  expect(terminal.xterm.modes).toMatchObject({ mouseTrackingMode: 'none', wraparoundMode: true })
  expect(terminal.xterm._core.coreService.isCursorHidden).toBe(false)
}

afterEach(() => terminal.close())

test('find the Disconnect by filter, see the bytes of its message, resize and quit', async () => {
  await start(`${VIEW} "${sample('join.pcap')}"`).until(
    () => / 1\/\d+ /.test(terminal.text) && !terminal.text.includes('loading'),
  )
  terminal.type(WHEEL_DOWN)
  await terminal.until(/^ 4\/\d+ /m)
  terminal.type('fdisconnect.mess\t')
  await terminal.until('filter: disconnect.message')
  terminal.type('\r')
  await terminal.until(/disconnect {2}"Server closed[^]* 1\/1 /)
  terminal.type(`\r${DOWN}j`)
  await terminal.until('selected at 3')
  const title = terminal.lines.findIndex((line) => line.includes('selected at 3'))
  const reversed = (row: number) => terminal.cells(row, (cell) => cell.isInverse())
  expect(
    reversed(terminal.lines.findIndex((line) => line.startsWith('  message: ') || line.startsWith('+ message: '))),
  ).toContain('Server closed')
  const hex = [1, 2, 3].map((row) => /^(?:[0-9a-f]{2} )*[0-9a-f]{2}/.exec(reversed(title + row))?.[0] ?? '').join('')
  const message = Buffer.from('Server closed — à bientôt')
  expect(hex.replaceAll(' ', '')).toBe(message.length.toString(16) + message.toString('hex'))

  terminal.resize(200, 50)
  await terminal.until(() => /Source +Destination/.test(terminal.lines[0]) && terminal.lines[49].includes('q quit'))
  expect(terminal.text).toMatch(/━ disconnect.*┬─ 34 bytes/)
  terminal.resize(80, 24)
  await terminal.until(() => terminal.lines[0].includes('Conn.') && terminal.lines[23].includes('q quit'))
  terminal.type('q')
  await expectRestored(0)
})

test('jump to a problem, without colour, past text that would command the terminal', async () => {
  const log = chatLog('broken', ['\x1b[2J\x1b[31m^r%s 服务器', 'fine', chatPacket('cut short').subarray(0, 7), 'last'])
  await start(`${VIEW} "${log}"`, { NO_COLOR: '1' }).until(' 1/4 ')
  expect(terminal.text).toContain('"\\u001b[2J\\u001b[31m^r%s 服务器"')
  terminal.type(Buffer.from([0xa7]))
  terminal.type('p')
  await terminal.until(' 3/4 ')
  expect(terminal.text).toContain('error game.short: text.message needs 9 bytes, 3 left (byte 3)')
  expect(terminal.text).toContain('09 00 00!09!63!75!74')
  const isColoured = (cell: any) => !cell.isFgDefault() || !cell.isBgDefault()
  expect(terminal.lines.map((_, row) => terminal.cells(row, isColoured)).join('')).toBe('')
})

test('live input is followed until the user moves, and q ends it while the pipe is open', async () => {
  const pipe = scratch('live')
  execFileSync('mkfifo', [pipe])
  const feed = openSync(pipe, 'r+')
  await start(`${VIEW} - < "${pipe}"`).until('waiting for traffic')
  appendFileSync(feed, chatLines(['one', 'two']))
  await terminal.until(' 2/2 │ following')
  appendFileSync(feed, chatLines(['three']))
  await terminal.until('text ×3')
  terminal.type('z')
  await terminal.until(' 3/3 ')
  terminal.type('k')
  await terminal.until(' 2/3 ')
  appendFileSync(feed, chatLines(['four']))
  await terminal.until(' 2/4 ')
  terminal.type('f')
  await terminal.until('Esc cancel')
  terminal.type(ESCAPE)
  await terminal.until('q quit')
  terminal.type('q')
  await expectRestored(0)
  closeSync(feed)
})

test('keys still work after the Node program that fed it has exited', async () => {
  const [log, gate] = [chatLog('fed', ['one', 'two']), scratch('gate')]
  execFileSync('mkfifo', [gate])
  const feed = `for (const path of ['${log}', '${gate}']) fs.writeSync(1, fs.readFileSync(path))`
  await start(`"${process.execPath}" -e "${feed}" | ${VIEW} -`).until(' 2/2 │ following')
  appendFileSync(gate, '')
  await terminal.until('│ ended │')
  terminal.type('q')
  await expectRestored(0)
})

test('Ctrl-Z gives the terminal back until the job goes on', async () => {
  await start(`set -m; ${VIEW} "${sample('join.pcap')}"; echo stopped; read -r; fg`).until('q quit')
  terminal.type('\x1a')
  await terminal.until(/^before\n[^]*^stopped/m)
  terminal.type('\r')
  await terminal.until('q quit')
  terminal.type('q')
  await expectRestored(0)
})

test('-g prints a run while live input is silent', async () => {
  const feed = `(cat "${chatLog('run', ['a', 'b', 'c'])}"; read -r < /dev/tty)`
  await start(`${feed} | "${process.execPath}" "${BIN}" - -g`).until(/"c"/)
  expect(terminal.text).not.toContain('exit')
  terminal.type('\r')
  await expectRestored(0)
})

test.each([
  ['SIGTERM', 143],
  ['SIGHUP', 129],
])('%s leaves the terminal as it was', async (signal, code) => {
  const pid = scratch('pid')
  await start(`bash -c 'echo $$ > "${pid}"; exec ${VIEW} "${sample('join.pcap')}"'`).until('q quit')
  process.kill(Number(readFileSync(pid, 'utf8')), signal)
  await expectRestored(code)
})

test('a file that ends early can be browsed, and is trouble afterwards', async () => {
  const cut = scratch('cut.pcap', readFileSync(sample('join.pcap')).subarray(0, 40_000))
  await start(`${VIEW} "${cut}"`).until('ended early │')
  terminal.type('q')
  await expectRestored(2)
  expect(terminal.text).toContain('bedshark: ')
})

test('a file that is no capture is one line', async () => {
  start(`${VIEW} "${scratch('notes.txt', 'these are only words\n')}"`)
  await expectRestored(2)
})

test('rows are shown while a long file is still loading', async () => {
  // Chat takes turns with set_time, so that no run is folded into one row.
  const packets = Array.from({ length: 200_000 }, (_, at) => (at % 2 === 0 ? 'hello' : Buffer.of(0x0a, 0)))
  const log = chatLog('long to load', packets)
  await start(`${VIEW} "${log}"`).until(/^ 1\/\d\d+ .*loading/m)
  terminal.type('q')
  await expectRestored(0)
})
