import { spawn, type SpawnOptions } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

export const BIN = fileURLToPath(new URL('../../bin/bedshark.js', import.meta.url))

/** A program, with all that it has printed so far. */
export function started(command: string[], options: SpawnOptions = {}, readsOutput = true) {
  const child = spawn(command[0], command.slice(1), { stdio: 'pipe', ...options })
  const printed = { stdout: '', stderr: '' }
  for (const name of readsOutput ? (['stdout', 'stderr'] as const) : (['stderr'] as const)) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      printed[name] += text
      child.emit('printed')
    })
  }
  child.setMaxListeners(0)
  const exit = once(child, readsOutput ? 'close' : 'exit').then(([status]) => ({
    status: status as number | null,
    ...printed,
  }))

  async function prints(pattern: RegExp, name: 'stdout' | 'stderr' = 'stderr'): Promise<RegExpExecArray> {
    while (!pattern.test(printed[name])) {
      const hasExited = await Promise.race([once(child, 'printed').then(() => false), exit.then(() => true)])
      if (hasExited && !pattern.test(printed[name])) throw new Error(`no ${pattern} in: ${printed.stderr}`)
    }
    return pattern.exec(printed[name])!
  }

  const stop = (signal: NodeJS.Signals = 'SIGINT') => (child.kill(signal), exit)
  return { child, printed, exit, prints, stop }
}

export type Started = ReturnType<typeof started>

/** The port that `record` says to join. */
export const portOf = async (recorder: Started) => Number((await recorder.prints(/join \S+:(\d+) /))[1])

/** For a run whose configuration folder is in `home`, on any system. */
export const envAt = (home: string) => ({ ...process.env, HOME: home, XDG_CONFIG_HOME: home, APPDATA: home })
