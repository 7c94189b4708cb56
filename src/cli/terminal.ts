// A command's outputs: results go to standard output, everything else to standard error, and there is an exit code.
import type { RunHooks } from '../api/run.ts'
import { fileTrouble } from '../input/files/file-trouble.ts'
import { ByteWriter } from '../output/byte-writer.ts'
import { escapeControls } from '../output/escape.ts'
import { createPalette, type Palette } from '../output/palette.ts'
import { fitted, wrap } from '../output/text/width.ts'
import { count } from '../support/text.ts'
import type { Host } from './host.ts'

export const EXIT = { done: 0, found: 1, trouble: 2 } as const

const FIRST_PROGRESS_MS = 1000
/** Time enough for the last output to be written. */
const EXIT_AFTER_MS = 100
const ERASE_LINE = '\r\x1b[K'
/** Text is never fitted to fewer columns than this. On a narrower terminal, wrapping loses less than cutting would. */
const NARROWEST = 60

export class Terminal {
  readonly out = new ByteWriter((bytes) => this.write(bytes))
  /** A closed pipe ends the command with this code at once, so set it before printing a verdict. */
  exitCode: number = EXIT.done
  /** A closed pipe only discards the output. For a command that prints before it knows its verdict. */
  outlivesReader: boolean = false
  /** For `run` and the calls of the library: flushes the output after each chunk of input, and shows progress. */
  readonly runHooks: RunHooks
  private readonly firstProgressAt = performance.now() + FIRST_PROGRESS_MS
  private mayShowProgress: boolean
  private showsProgress = false

  constructor(readonly host: Host) {
    this.runHooks = {
      onChunk: () => this.out.flush(),
      onProgress: ({ name, frames, fraction }) => {
        const percent = fraction === null ? '' : `${Math.floor(fraction * 100)}%, `
        if (performance.now() > this.firstProgressAt) this.progress(`${percent}${count(frames, 'frame')} of ${name}`)
      },
      onEnd: () => this.clearProgress(),
      mayTuneV8: host.ownsProcess,
    }
    this.mayShowProgress = host.stderr.isTerminal && host.env['TERM'] !== 'dumb'
  }

  /** Standard output is a terminal that understands escape codes. */
  get isScreen(): boolean {
    return this.host.stdout.isTerminal && this.host.env['TERM'] !== 'dumb'
  }

  /** `choice` is the value of --color or --no-color. */
  hasColor(choice: boolean | undefined): boolean {
    return choice ?? (this.isScreen && !this.host.env['NO_COLOR'])
  }

  palette(choice: boolean | undefined): Palette {
    return createPalette(this.hasColor(choice), this.columns)
  }

  get columns(): number {
    return fittedWidth(this.host.stdout.columns?.())
  }

  /** Writes a report for people, wrapped to the terminal's width. */
  report(text: string): void {
    this.out.text(fitted(text, this.columns))
  }

  /** One line for the user, after all results so far, and wrapped on a terminal. Any further lines are indented under it. */
  say(message: string, lines: readonly string[] = []): void {
    this.out.flush()
    this.clearProgress()
    const first = wrap(`bedshark: ${escapeControls(message)}`, fittedWidth(this.host.stderr.columns()), 0).join('\n')
    this.host.stderr.write(`${[first, ...lines.map(escapeControls)].join('\n    ')}\n`)
  }

  progress(text: string): void {
    if (!this.mayShowProgress) return
    this.host.stderr.write(`${ERASE_LINE}${escapeControls(text).slice(0, (this.host.stderr.columns() || 80) - 1)}`)
    this.showsProgress = true
  }

  clearProgress(): void {
    if (this.showsProgress) this.host.stderr.write(ERASE_LINE)
    this.showsProgress = false
  }

  /** For a command that has used WebRTC. werift leaves timers of many seconds, which would keep the process alive. */
  exitSoon(): void {
    setTimeout(() => this.host.exit(this.exitCode), EXIT_AFTER_MS).unref()
  }

  private write(bytes: Buffer): void {
    const { stdout } = this.host
    // Results in a pipe may reach the screen at any moment, through jq or a pager.
    if (this.mayShowProgress && (stdout.isTerminal || stdout.isPipe())) {
      this.clearProgress()
      this.mayShowProgress = stdout.isTerminal
    }
    try {
      stdout.write(bytes)
    } catch (error) {
      if (!(this.outlivesReader && isClosedPipe(error))) this.abandon(error)
    }
  }

  private abandon(error: unknown): never {
    if (isClosedPipe(error)) this.host.exit(this.exitCode)
    this.say((fileTrouble('standard output', error) as Error).message)
    return this.host.exit(EXIT.trouble)
  }
}

function isClosedPipe(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException
  return code === 'EPIPE' || code === 'ECONNRESET' || code === 'EOF'
}

function fittedWidth(columns: number | undefined): number {
  return Math.max(columns || Infinity, NARROWEST)
}
