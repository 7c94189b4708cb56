import { once } from 'node:events'
import { constants } from 'node:os'
import spawn from 'cross-spawn'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import type { Endpoint } from '../../model/address.ts'

const STDERR = 2
/**
 * The delay before SIGINT is passed on. The command already got the terminal's Ctrl-C, and a second one might cut its
 * cleanup short.
 */
const PASS_SIGNAL_AFTER_MS = 1000
const KILL_AFTER_MS = 10_000

export interface CommandOptions {
  /** Where the command can join. */
  readonly proxy: Endpoint
  /** Where the command's output goes. With `ignore`, it has no access to the terminal at all. */
  readonly output: 'inherit' | 'stderr' | 'ignore'
  /** Resolves with the signal that stops the recording. */
  readonly interrupted: Promise<NodeJS.Signals>
}

/** Runs what follows `--`, and returns its exit status as a shell would. */
export async function runCommand([program, ...args]: readonly string[], options: CommandOptions): Promise<number> {
  const { proxy, output, interrupted } = options
  const env = { ...process.env, BEDSHARK_HOST: proxy.address, BEDSHARK_PORT: String(proxy.port) }
  const child = spawn(program, args, { env, stdio: output === 'stderr' ? ['inherit', STDERR, 'inherit'] : output })
  void interrupted.then((signal) => {
    // On Windows, passing a signal on would kill the command outright, and the console has told it already.
    const isPassed = process.platform !== 'win32' || signal === 'SIGTERM'
    if (isPassed) setTimeout(() => child.kill(signal), signal === 'SIGINT' ? PASS_SIGNAL_AFTER_MS : 0).unref()
    setTimeout(() => child.kill('SIGKILL'), KILL_AFTER_MS).unref()
  })
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals]
    return code ?? 128 + constants.signals[signal]
  } catch (error) {
    throw fileTrouble(`cannot run ${program}`, error)
  }
}
