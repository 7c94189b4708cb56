import { randomUUID } from 'node:crypto'
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Extracted } from '../analysis/extract/extracted.ts'
import { fileTrouble } from '../input/files/file-trouble.ts'

export interface SavedFile {
  readonly file: string
  readonly bytes: number
  /** The folder had a file of this name and these bytes already. */
  readonly existed: boolean
}

/** Counted in UTF-16 units, each of which takes at most three bytes. File systems allow 255 bytes in a name. */
const LONGEST_LABEL = 64

/**
 * The output folder of `extract`. It has no subfolders and no file is ever overwritten, so no name can escape from it.
 */
export class ExtractFolder {
  private readonly saved = new Set<string>()
  /** For each file name, the last `~N` suffix that was used. */
  private readonly lastNumbers = new Map<string, number>()

  constructor(private readonly path: string) {
    try {
      mkdirSync(path, { recursive: true })
    } catch (error) {
      throw fileTrouble(path, error)
    }
  }

  /** Returns null if this run has already saved the same content. */
  save({ kind, label, extension, digest, bytes: make }: Extracted): SavedFile | null {
    const safe = label.slice(0, LONGEST_LABEL).replace(/[^\p{L}\p{N}.-]/gu, '_')
    const stem = safe === '' ? kind : `${kind}-${safe}`
    // Every showing of a form has a new id.
    const identity = `${kind === 'form' ? kind : stem} ${digest}`
    if (this.saved.has(identity)) return null
    this.saved.add(identity)
    const bytes = make()
    for (let number = (this.lastNumbers.get(stem + extension) ?? 0) + 1; ; number++) {
      const file = join(this.path, `${stem}${number === 1 ? '' : `~${number}`}.${extension}`)
      const outcome = create(file, bytes)
      if (outcome === 'taken') continue
      this.lastNumbers.set(stem + extension, number)
      return { file, bytes: bytes.length, existed: outcome === 'same' }
    }
  }
}

function create(file: string, bytes: Buffer): 'created' | 'same' | 'taken' {
  const unfinished = join(dirname(file), `.${randomUUID()}.part`)
  try {
    const present = lstatSync(file, { throwIfNoEntry: false })
    if (present !== undefined) {
      return present.isFile() && present.size === bytes.length && readFileSync(file).equals(bytes) ? 'same' : 'taken'
    }
    writeFileSync(unfinished, bytes, { flag: 'wx', mode: 0o600 })
    renameSync(unfinished, file)
    return 'created'
  } catch (error) {
    rmSync(unfinished, { force: true })
    throw fileTrouble(file, error)
  }
}
