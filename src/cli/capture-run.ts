// What every command that reads a capture has in common: its operand, progress, Ctrl-C, and how trouble ends it.
import type { Argv } from 'yargs'
import { count } from '../support/count.ts'
import { Trouble } from '../support/trouble.ts'
import { isAbort, openInput, type Input } from '../input/files/input.ts'
import { single } from './flags.ts'
import type { Terminal } from './terminal.ts'

const FIRST_PROGRESS_MS = 1000
const PROGRESS_EVERY_MS = 200

interface CaptureOperand {
  readonly capture: string | undefined
  readonly r: string | undefined
}

/** One pass over a capture. */
export interface Reading {
  readonly input: Input
  readonly frames: number
  /** From 0 to 1, if the input has a size. */
  readonly progress: number | null
  readonly advice: readonly string[]
  steps(): AsyncGenerator<void>
}

/** Declares the `[capture]` of a command, and tshark's `-r`. */
export function withCaptureOperand<Flags>(yargs: Argv<Flags>): Argv<Flags & CaptureOperand> {
  return (
    yargs
      .positional('capture', { type: 'string', describe: 'A pcap or pcapng file, gzipped or not; - is standard input' })
      // Without this, yargs takes a lone dash for a flag.
      .nargs('capture', 1)
      .option('r', single({ describe: 'The capture, as tshark takes it' }))
  )
}

export function capturePath({ capture, r }: CaptureOperand): string {
  const path = capture ?? r
  if (path === undefined) throw new Trouble('name a capture file, or - for standard input; see bedshark --help')
  if (capture !== undefined && r !== undefined) throw new Trouble(`name one capture, not both ${capture} and ${r}`)
  return path
}

export function refuseTerminal(path: string, { host }: Terminal): void {
  if (path === '-' && host.stdin.isTerminal) throw new Trouble('standard input is a terminal: pipe a capture into it')
}

/** Ctrl-C stops the reading of this input instead of the process, so that the command can finish its output. */
export function openInterruptible(path: string, terminal: Terminal): Input {
  refuseTerminal(path, terminal)
  const interruption = new AbortController()
  const input = openInput(path, interruption.signal, terminal.host.stdin)
  terminal.host.onInterrupt(() => interruption.abort())
  return input
}

/**
 * Reads to the end, flushing the output after each chunk. Returns the trouble that ended it early, if any, for the
 * command to throw once its own output is complete. Ctrl-C is the normal end of live input.
 */
export async function readToEnd(reading: Reading, terminal: Terminal): Promise<Trouble | null> {
  const { input } = reading
  const steps = reading.steps()
  let nextProgress = performance.now() + FIRST_PROGRESS_MS
  try {
    while (!(await steps.next()).done) {
      terminal.out.flush()
      if (performance.now() < nextProgress) continue
      nextProgress = performance.now() + PROGRESS_EVERY_MS
      const part = reading.progress
      terminal.progress(
        `${part === null ? '' : `${Math.floor(part * 100)}%, `}${count(reading.frames, 'frame')} of ${input.name}`,
      )
    }
    return null
  } catch (error) {
    if (error instanceof Trouble) return error
    if (!isAbort(error)) throw error
    return input.isLive ? null : new Trouble(`${input.name}: interrupted after ${count(reading.frames, 'frame')}`)
  } finally {
    terminal.clearProgress()
  }
}
