import { execFile } from 'node:child_process'
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { ROOT, scratch } from './cli.ts'

/** Runs a program as a user would: outside npm's and the test runner's environment. It must succeed. */
export async function run(program: string, args: string[], cwd: string) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|NODE_ENV)/.test(name)))
  try {
    return await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 })
  } catch (error: any) {
    throw new Error(`${program} ${args.join(' ')} failed:\n${error.stdout}${error.stderr}`, { cause: error })
  }
}

/** A new repository with the files of this checkout as they are now, and nothing that was installed or built. */
export async function cloneCheckout(name: string) {
  const clone = scratch(name)
  const { stdout } = await run('git', ['ls-files', '--cached', '--others', '--exclude-standard'], ROOT)
  for (const file of stdout.trim().split('\n'))
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(clone, file))
  await run('git', ['init', '--quiet'], clone)
  await run('git', ['add', '--all'], clone)
  await run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Copy'], clone)
  return clone
}
