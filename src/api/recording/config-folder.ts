import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import envPaths from 'env-paths'

/** The path of a file in the user's configuration folder. */
export function configPath(name: string): string {
  return join(envPaths('bedshark', { suffix: '' }).config, name)
}

export function makePrivateFolderFor(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
}
