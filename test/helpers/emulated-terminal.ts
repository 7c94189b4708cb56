import { execFileSync, spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { loadPeer } from '../peers/load.ts'

const PATIENCE_MS = 60_000

/** A shell command on a pseudo-terminal from util-linux's `script`, with xterm.js as its screen. */
export class EmulatedTerminal {
  readonly xterm: any
  private readonly gone = new AbortController()
  private readonly child
  private readonly changes = new EventEmitter()
  private device = ''
  private patience: AbortSignal | undefined

  constructor(command: string, columns: number, rows: number, env: NodeJS.ProcessEnv = {}) {
    const { Terminal } = loadPeer('@xterm/headless')
    this.xterm = new Terminal({ cols: columns, rows, allowProposedApi: true })
    // The device's name comes back as the window's title.
    this.xterm.onTitleChange((title: string) => (this.device ||= title))
    const script = `stty cols ${columns} rows ${rows}; printf '\\033]0;%s\\007' "$(tty)"; ${command}`
    this.child = spawn('script', ['-qfec', script, '/dev/null'], {
      env: { ...process.env, TERM: 'xterm-256color', SHELL: '/bin/bash', NO_COLOR: '', ...env },
      stdio: ['pipe', 'pipe', 'ignore'],
    })
    this.child.stdout.on('data', (bytes) => this.xterm.write(bytes, () => this.changes.emit('change')))
    this.child.on('close', () => this.xterm.write('', () => this.gone.abort()))
  }

  get lines(): string[] {
    const { active } = this.xterm.buffer
    return Array.from({ length: this.xterm.rows }, (_, row) =>
      active.getLine(active.baseY + row).translateToString(true),
    )
  }

  get text(): string {
    return this.lines.join('\n')
  }

  /** The characters of a row whose cells pass the test. */
  cells(row: number, test: (cell: any) => unknown): string {
    const line = this.xterm.buffer.active.getLine(row)
    const cells = Array.from({ length: line.length }, (_, column) => line.getCell(column))
    return cells.map((cell) => (test(cell) ? cell.getChars() : '')).join('')
  }

  type(keys: string | Buffer): void {
    this.child.stdin.write(keys)
  }

  resize(columns: number, rows: number): void {
    this.xterm.resize(columns, rows)
    execFileSync('stty', ['-F', this.device, 'cols', String(columns), 'rows', String(rows)])
  }

  /** Waits until the screen shows this. */
  async until(wanted: RegExp | string | (() => boolean)): Promise<void> {
    const isThere = () =>
      typeof wanted === 'function'
        ? wanted()
        : typeof wanted === 'string'
          ? this.text.includes(wanted)
          : wanted.test(this.text)
    // Node 20 collects a timeout's signal that only `any` refers to, and it then never fires.
    this.patience = AbortSignal.timeout(PATIENCE_MS)
    const signal = AbortSignal.any([this.gone.signal, this.patience])
    try {
      while (!isThere()) await once(this.changes, 'change', { signal })
    } catch {
      if (!isThere()) throw new Error(`the screen never showed ${wanted}:\n${this.text}`)
    }
  }

  close(): void {
    this.child.kill()
  }
}
