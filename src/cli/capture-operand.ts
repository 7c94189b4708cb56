// The operand and the flag that name a command's input.
import { resolve } from 'node:path'
import type { Arguments, Argv } from 'yargs'
import { openInputs, type Input } from '../input/files/input.ts'
import { Trouble } from '../support/trouble.ts'
import { repeatable } from './flags.ts'
import type { Terminal } from './terminal.ts'

interface CaptureOperand {
  readonly capture: string | undefined
  readonly r: string[] | undefined
}

/** Declares the `[capture]` of a command, any further files after it, and tshark's `-r`. */
export function withCaptureOperand<Flags>(yargs: Argv<Flags>): Argv<Flags & CaptureOperand> {
  const describe = 'A capture, gzipped or not; - is standard input. Several files are read as one'
  return (
    yargs
      .positional('capture', { type: 'string', describe })
      // Without this, yargs takes a lone dash for a flag.
      .nargs('capture', 1)
      // Further files are taken from `_`, because a variadic positional loses a lone dash.
      .strict(false)
      .strictOptions()
      .option('r', repeatable({ describe: 'The capture, as tshark takes it' }))
  )
}

/** `_` holds the command's name, if it has one, and then the files after the first. */
export function capturePaths(flags: CaptureOperand & Pick<Arguments, '_'>, hasName: boolean = true): string[] {
  const paths = [flags.capture ?? [], flags._.slice(Number(hasName)).map(String), flags.r ?? []].flat()
  if (paths.length === 0) throw new Trouble('name a capture file, or - for standard input; see bedshark --help')
  const seen = new Set<string>()
  const twice = paths.find((path) => seen.size === seen.add(resolve(path)).size)
  if (twice !== undefined) throw new Trouble(`${twice} is named twice`)
  return paths
}

export function refuseTerminal(path: string, { host }: Terminal): void {
  if (path === '-' && host.stdin.isTerminal) throw new Trouble('standard input is a terminal: pipe a capture into it')
}

/** Ctrl-C or SIGTERM stops the reading of this input instead of the process, so that the command can finish its output. */
export function openInterruptible(paths: readonly string[], terminal: Terminal): Input {
  for (const path of paths) refuseTerminal(path, terminal)
  const interruption = new AbortController()
  const input = openInputs(paths, interruption.signal, terminal.host.stdin)
  terminal.host.onInterrupt(() => interruption.abort())
  return input
}
