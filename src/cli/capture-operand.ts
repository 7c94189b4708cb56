// How a command is told what to read.
import type { Argv } from 'yargs'
import { openInput, type Input } from '../input/files/input.ts'
import { Trouble } from '../support/trouble.ts'
import { single } from './flags.ts'
import type { Terminal } from './terminal.ts'

interface CaptureOperand {
  readonly capture: string | undefined
  readonly r: string | undefined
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
