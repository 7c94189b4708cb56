import { write } from 'node:fs'
import { open, rm, stat, type FileHandle } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import { Trouble } from '../../support/trouble.ts'

export const OWNER_ONLY = 0o600
const STDOUT = 1
const writeSome = promisify(write)

/** Where `-w` writes: a new file that only its owner can read, a pipe or device, or standard output. */
export class CaptureFile {
  private length = 0

  private constructor(
    readonly name: string,
    private readonly handle: FileHandle | null,
    /** This run has made the file. */
    readonly isNew: boolean = false,
  ) {}

  static async create(path: string, mayReplace: boolean): Promise<CaptureFile> {
    if (path === '-') return new CaptureFile('standard output', null)
    try {
      const existing = await stat(path).catch(() => null)
      if (existing !== null && !existing.isFile()) return new CaptureFile(path, await open(path, 'w'))
      // Always create a new file, so that the old one's permissions and open handles give nobody access.
      if (mayReplace) await rm(path, { force: true })
      return new CaptureFile(path, await open(path, 'wx', OWNER_ONLY), true)
    } catch (error) {
      const exists = (error as NodeJS.ErrnoException).code === 'EEXIST'
      throw fileTrouble(
        path,
        exists ? new Trouble('it exists; give --force to replace it, or another name to -w') : error,
      )
    }
  }

  /** If the write fails, as on a full disk, the file is truncated to its last whole block. */
  async append(blocks: Buffer): Promise<void> {
    try {
      await writeAll(this.handle?.fd ?? STDOUT, blocks)
      this.length += blocks.length
    } catch (error) {
      // A pipe or device cannot be cut.
      await this.handle?.truncate(this.length).catch(() => {})
      throw error
    }
  }

  async close(): Promise<void> {
    await this.handle?.close()
  }
}

/**
 * Writes on Node's thread pool. `process.stdout` and `process.stderr` would block this thread while a terminal is slow.
 */
export async function writeAll(descriptor: number, bytes: Buffer): Promise<void> {
  for (let at = 0; at < bytes.length;) {
    try {
      at += (await writeSome(descriptor, bytes, at)).bytesWritten
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error
      await sleep(1)
    }
  }
}
