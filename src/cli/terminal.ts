// Standard output and standard error. Results go to the first, and all else to the second.
import { fstatSync, writeSync } from 'node:fs'
import { isatty } from 'node:tty'
import { fileTrouble } from '../input/files/file-trouble.ts'
import { ByteWriter } from '../output/byte-writer.ts'
import { escapeControls } from '../output/escape.ts'
import { createPalette, type Palette } from '../output/palette.ts'

export const EXIT = { done: 0, found: 1, trouble: 2 } as const

const STDOUT = 1
const STDERR = 2
const ERASE_LINE = '\r\x1b[K'
const SHORTEST_PAUSE_MS = 0.05
const LONGEST_PAUSE_MS = 20

export class Terminal {
  readonly out = new ByteWriter((bytes) => this.write(bytes))
  private readonly isScreen = isatty(STDOUT)
  private readonly pause = new Int32Array(new SharedArrayBuffer(4))
  private mayShowProgress = isatty(STDERR) && process.env['TERM'] !== 'dumb'
  private showsProgress = false

  /** `choice` is what --color or --no-color said. */
  hasColor(choice: boolean | undefined): boolean {
    return choice ?? (this.isScreen && !process.env['NO_COLOR'] && process.env['TERM'] !== 'dumb')
  }

  palette(choice: boolean | undefined): Palette {
    return createPalette(this.hasColor(choice))
  }

  /** One line for the user, after all results so far. Any further lines are indented under it. */
  say(message: string, lines: readonly string[] = []): void {
    this.out.flush()
    this.clearProgress()
    process.stderr.write(`bedshark: ${[message, ...lines].map(escapeControls).join('\n    ')}\n`)
  }

  progress(text: string): void {
    if (!this.mayShowProgress) return
    process.stderr.write(`${ERASE_LINE}${escapeControls(text).slice(0, (process.stderr.columns || 80) - 1)}`)
    this.showsProgress = true
  }

  clearProgress(): void {
    if (this.showsProgress) process.stderr.write(ERASE_LINE)
    this.showsProgress = false
  }

  /** Blocks until the reader has taken the bytes, so that a slow pipe holds up the run instead of filling memory. */
  private write(bytes: Buffer): void {
    // Results in a pipe may reach the screen at any moment, through jq or a pager.
    if (this.mayShowProgress && (this.isScreen || fstatSync(STDOUT).isFIFO())) {
      this.clearProgress()
      this.mayShowProgress = this.isScreen
    }
    // Only the stream gets text into a Windows console in the right encoding.
    if (this.isScreen) return void process.stdout.write(bytes.toString())
    for (let at = 0, pause = SHORTEST_PAUSE_MS; at < bytes.length;) {
      try {
        at += writeSync(STDOUT, bytes, at)
        pause = SHORTEST_PAUSE_MS
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') this.abandon(error)
        Atomics.wait(this.pause, 0, 0, pause)
        pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)
      }
    }
  }

  private abandon(error: unknown): never {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'EPIPE' || code === 'ECONNRESET' || code === 'EOF') process.exit()
    this.say((fileTrouble('standard output', error) as Error).message)
    process.exit(EXIT.trouble)
  }
}
