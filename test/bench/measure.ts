import { spawnSync } from 'node:child_process'

export interface Cost {
  wall: number
  cpu: number
  megabytes: number
  /** All else that the command wrote to standard error. */
  stderr: string
}

/** Runs a command under GNU time, with its output thrown away. bedshark may exit with 1, which is a verdict. */
export function measure(command: string[]): Cost {
  const start = performance.now()
  const run = spawnSync('time', ['-f', '%U %S %M', ...command], {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  })
  const wall = (performance.now() - start) / 1000
  if (run.error !== undefined) throw new Error('measuring needs GNU time, which Debian has as the package "time"')
  const lines = run.stderr.trim().split('\n')
  const [user, system, kilobytes] = lines.pop()!.split(' ').map(Number)
  const hasVerdict = run.status === 1 && command[1].endsWith('bedshark.js')
  if (run.status !== 0 && !hasVerdict) throw new Error(`${command.join(' ')} failed:\n${lines.join('\n')}`)
  return { wall, cpu: user + system, megabytes: (kilobytes * 1024) / 1e6, stderr: lines.join('\n') }
}
