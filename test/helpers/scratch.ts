import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

let folder: string | undefined

/** A path in a folder that goes when the test file is done. With `content`, the file is written. */
export function scratch(name: string, content?: string | Uint8Array): string {
  const path = join((folder ??= mkdtempSync(join(tmpdir(), 'bedshark-'))), name)
  if (content !== undefined) writeFileSync(path, content)
  return path
}

export function removeScratch(): void {
  if (folder !== undefined) rmSync(folder, { recursive: true })
  folder = undefined
}
