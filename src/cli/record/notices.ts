import { isatty } from 'node:tty'
import { BackgroundWriter } from '../../api/recording/background-writer.ts'
import { writeAll } from '../../api/recording/capture-file.ts'
import { escapeControls } from '../../output/escape.ts'

const STDERR = 2
/** A message is not repeated within this time. A client that retries every second would otherwise fill the screen. */
const REPEAT_AFTER_MS = 60_000
const REMEMBERED = 256

/** Only Node's stream gets text into a Windows console in the right encoding, and there it does not block. */
async function write(bytes: Buffer): Promise<void> {
  if (process.platform !== 'win32' || !isatty(STDERR)) return writeAll(STDERR, bytes)
  await new Promise((resolve) => process.stderr.write(bytes.toString(), resolve))
}

/** Writes messages to standard error in the background, so that a slow terminal never delays the proxy. */
export class Notices {
  private readonly writer = new BackgroundWriter(write, () => {})
  private readonly saidAt = new Map<string, number>()
  private readonly held: Buffer[] = []
  private isHolding = (): boolean => false

  readonly say = (message: string): void => {
    if (performance.now() - (this.saidAt.get(message) ?? -Infinity) < REPEAT_AFTER_MS) return
    if (this.saidAt.size === REMEMBERED) this.saidAt.clear()
    this.saidAt.set(message, performance.now())
    const line = Buffer.from(`bedshark: ${escapeControls(message)}\n`)
    if (!this.isHolding()) this.writer.push(line)
    else if (this.held.push(line) > REMEMBERED) this.held.shift()
  }

  /** While another program has the screen, lines wait for `release`. */
  holdFrom(hasScreenBeenTaken: () => boolean): void {
    this.isHolding = hasScreenBeenTaken
  }

  release(): void {
    this.isHolding = () => false
    for (const line of this.held.splice(0)) this.writer.push(line)
  }

  drained(): Promise<void> {
    return this.writer.drained()
  }
}
