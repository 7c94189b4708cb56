// Compiling the bundle is a third of a small run, so the build keeps V8's compiled code beside it.
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { Script } from 'node:vm'
import type * as Program from './program.ts'

interface Bundle {
  readonly program: typeof Program
  readonly script: Script
  /**
   * V8's cache works only in the Node build that made it. Any other build finds no such file, and compiles the source.
   */
  readonly cachePath: string
}

export function loadBundle(url: URL): Bundle {
  const filename = fileURLToPath(url)
  const cachePath = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`
  const script = new Script(`(function (module, require, __filename) {${readFileSync(filename, 'utf8')}\n})`, {
    filename,
    ...(existsSync(cachePath) && { cachedData: readFileSync(cachePath) }),
  })
  const module = { exports: {} as typeof Program }
  script.runInThisContext()(module, createRequire(url), filename)
  return { program: module.exports, script, cachePath }
}
