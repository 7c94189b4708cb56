import { spawn, type ChildProcessByStdio } from 'node:child_process'
import type { Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { BackgroundWriter } from '../../api/recording/background-writer.ts'

/** The pause between writes. Waking the list process for every datagram would take CPU time from the relay. */
const PAUSE_MS = 25

export interface ListLaunch {
  /** The arguments for bedshark that make it list its standard input. */
  readonly args: readonly string[]
  /** The list prints no records, but still reports a transfer. */
  readonly isQuiet: boolean
  /** Its output is JSON or columns, which nothing else may be mixed into. */
  readonly isForPrograms: boolean
  /** It is the browser of `view`, which takes the whole terminal. */
  readonly isView: boolean
}

/** The child process that lists the recording. The recording goes on even if this process fails. */
export class ListProcess {
  /** The list has missed a part of the recording. A reader that closes its pipe does not count as a failure. */
  hasFailed = false
  private readonly child: ChildProcessByStdio<Writable, null, null>
  private readonly writer: BackgroundWriter
  private readonly exited: Promise<void>
  private isEnding = false

  /** `onStopped` is called with the cause if the list stops before the recording does. */
  constructor(
    { args, isQuiet }: ListLaunch,
    private readonly onStopped: (cause: string) => void,
  ) {
    const launcher = fileURLToPath(new URL('./launch.cjs', import.meta.url))
    this.child = spawn(process.execPath, [launcher, ...args], {
      stdio: ['pipe', isQuiet ? 'ignore' : 'inherit', 'inherit'],
    })
    // A write fails only once the process has ended, which is reported below.
    const stdin = this.child.stdin.on('error', () => {})
    const write = (blocks: Buffer): Promise<unknown> => new Promise((resolve) => stdin.write(blocks, resolve))
    const writeAndPause = (blocks: Buffer): Promise<void> => write(blocks).then(() => sleep(PAUSE_MS))
    this.writer = new BackgroundWriter(writeAndPause, ({ message }) => this.fail(message))
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(this.fail(error.message)))
      this.child.on('exit', (code, signal) => {
        if (code !== 0) this.fail(`its process ended with ${signal ?? `exit code ${code}`}`)
        else if (!this.isEnding && !this.hasFailed) onStopped('its output was closed')
        resolve()
      })
    })
  }

  push(blocks: Buffer): void {
    this.writer.push(blocks)
  }

  /** Resolves once the process has listed the rest of the recording. */
  async end(): Promise<void> {
    this.isEnding = true
    await Promise.race([this.writer.drained(), this.exited])
    this.child.stdin.end()
    await this.exited
  }

  abandon(): void {
    if (this.child.kill('SIGKILL')) this.fail('it was still behind when the recording ended')
  }

  private fail(cause: string): void {
    if (this.hasFailed) return
    this.hasFailed = true
    this.onStopped(cause)
  }
}
