import { escapeControls } from '../../output/escape.ts'
import { writeAll } from './capture-file.ts'
import { Outlet } from './outlet.ts'

const STDERR = 2
/** A client that tries again every second would otherwise fill the screen. */
const REPEAT_AFTER_MS = 60_000
const REMEMBERED = 256

/** Lines on standard error, which never wait for the terminal. */
export class Notices {
  private readonly outlet = new Outlet(
    (bytes) => writeAll(STDERR, bytes),
    () => {},
  )
  private readonly saidAt = new Map<string, number>()

  readonly say = (message: string): void => {
    if (performance.now() - (this.saidAt.get(message) ?? -Infinity) < REPEAT_AFTER_MS) return
    if (this.saidAt.size === REMEMBERED) this.saidAt.clear()
    this.saidAt.set(message, performance.now())
    this.outlet.push(Buffer.from(`bedshark: ${escapeControls(message)}\n`))
  }

  drained(): Promise<void> {
    return this.outlet.drained()
  }
}
