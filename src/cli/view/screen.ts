import { openSync } from 'node:fs'
import { PassThrough } from 'node:stream'
import { ReadStream } from 'node:tty'
import type { Terminal as TerminalKit } from 'terminal-kit'
import { Trouble } from '../../support/trouble.ts'

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const
/** With wrapping off, a character that the terminal draws wider than it was measured cannot spoil the next line. */
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h']

export interface ScreenListener {
  key(name: string): void
  /** `name` is terminal-kit's, such as MOUSE_WHEEL_UP. The place counts from 0. */
  mouse(name: string, column: number, row: number): void
  /** The whole screen must be redrawn. */
  changed(): void
  /** A signal is about to end the process. */
  ending(): void
}

/** Takes over the terminal. However the process ends, the terminal's state is restored. */
export class Screen {
  private shown: readonly string[] = []
  private isOpen = false

  private constructor(
    private readonly terminal: TerminalKit,
    private readonly keyboard: ReadStream,
    private readonly listener: ScreenListener,
  ) {
    terminal.on('key', (name: string) => this.key(name))
    terminal.on('mouse', (name: string, { x, y }: { x: number; y: number }) => listener.mouse(name, x - 1, y - 1))
    terminal.on('resize', () => this.refresh())
    process.on('exit', () => this.leave())
    for (const signal of ENDING_SIGNALS) process.once(signal, () => this.endBy(signal))
    // A terminal that has gone away refuses all reading and writing.
    for (const stream of [keyboard, process.stdout]) stream.on('error', () => this.endBy('SIGHUP'))
    keyboard.on('end', () => this.endBy('SIGHUP'))
  }

  static async create(listener: ScreenListener): Promise<Screen> {
    const { createTerminal } = await import('./terminal-library.ts')
    const keyboard = openKeyboard()
    const keys = new PassThrough()
    // Only the codes that all xterm-like terminals share are used. With fewer colours, terminal-kit is slow to start.
    const screen = new Screen(
      createTerminal({ stdin: keys, generic: 'xterm', appId: 'xterm-256color', appName: 'xterm' }),
      keyboard,
      listener,
    )
    // terminal-kit never gets past a byte that is not UTF-8, so it is given only whole characters.
    keys.once('resume', () => keyboard.setEncoding('utf8').pipe(keys))
    return screen
  }

  get size(): readonly [columns: number, rows: number] {
    return [this.terminal.width || 80, this.terminal.height || 24]
  }

  enter(): void {
    if (this.isOpen) return
    this.isOpen = true
    this.keyboard.setRawMode(true)
    this.terminal.alternateScreenBuffer(true).hideCursor(true).noFormat(WRAP_OFF)
    this.terminal.grabInput({ mouse: 'button' })
    this.refresh()
  }

  /** Writes the lines that differ from those on the screen. */
  show(lines: readonly string[]): void {
    if (!this.isOpen) return
    const { str } = this.terminal
    const changes = lines.map((line, row) =>
      line === this.shown[row] ? '' : `${str.moveTo(1, row + 1)}${str.eraseLine()}${line}`,
    )
    this.shown = lines
    if (changes.some(Boolean)) process.stdout.write(changes.join(''))
  }

  /** Asks the terminal to put the text on the clipboard (OSC 52), which also works over SSH. */
  copy(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`)
  }

  /** Draws over whatever another program has written, and takes back the keyboard. */
  refresh(): void {
    // A Node program that exits, such as record, resets the terminal's mode. libuv skips a mode that it believes is set.
    if (this.isOpen && process.platform !== 'win32') this.keyboard.setRawMode(false).setRawMode(true)
    this.shown = []
    this.listener.changed()
  }

  close(): void {
    this.leave()
    this.keyboard.destroy()
    for (const signal of ENDING_SIGNALS) process.removeAllListeners(signal)
  }

  private leave(): void {
    if (!this.isOpen) return
    this.isOpen = false
    this.terminal.grabInput(false)
    this.terminal.noFormat(WRAP_ON).mouseSGR(false).styleReset().hideCursor(false).alternateScreenBuffer(false)
    this.keyboard.setRawMode(false)
  }

  private key(name: string): void {
    if (name === 'CTRL_L') return this.refresh()
    if (name !== 'CTRL_Z' || process.platform === 'win32')
      return this.listener.key(name === 'KP_ENTER' ? 'ENTER' : name)
    this.leave()
    // In raw mode the terminal does not send this signal itself. The call returns when the job is continued.
    process.kill(0, 'SIGTSTP')
    this.enter()
  }

  private endBy(signal: NodeJS.Signals): void {
    this.listener.ending()
    this.close()
    process.kill(process.pid, signal)
  }
}

/** Standard input may be the capture, so keys are read from the terminal itself. */
function openKeyboard(): ReadStream {
  try {
    return new ReadStream(openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+'))
  } catch {
    throw new Trouble('view finds no terminal to read keys from; "bedshark CAPTURE -g" prints the list instead')
  }
}
