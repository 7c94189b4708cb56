import { rm } from 'node:fs/promises'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import type { Bytes } from '../options.ts'
import { BackgroundWriter } from './background-writer.ts'
import { CaptureFile } from './capture-file.ts'

/** Takes the blocks of a new capture. They go to the file if there is one, and otherwise to memory or nowhere. */
export class CaptureSink {
  private readonly kept: Buffer[] = []
  private readonly writer: BackgroundWriter | null
  private failure: Error | null = null
  private isEmpty = true

  constructor(
    private readonly file: CaptureFile | null,
    private readonly keepsInMemory: boolean,
  ) {
    const onFailure = (error: Error): void => void (this.failure = error)
    this.writer = file && new BackgroundWriter((blocks) => file.append(blocks), onFailure)
  }

  get isWanted(): boolean {
    return this.file !== null || this.keepsInMemory
  }

  push(blocks: Buffer): void {
    this.isEmpty = false
    if (this.writer !== null) this.writer.push(blocks)
    else if (this.keepsInMemory) this.kept.push(blocks)
  }

  /** Returns the file's path or the bytes, or null if nothing was captured. An empty file is removed. */
  async finish(): Promise<string | Bytes | null> {
    const { file } = this
    if (file === null) return this.kept.length > 0 ? Buffer.concat(this.kept.splice(0)) : null
    await this.writer?.drained()
    await file.close()
    if (this.failure !== null) throw fileTrouble(file.name, this.failure)
    if (this.isEmpty && file.isNew) await rm(file.name, { force: true })
    return this.isEmpty ? null : file.name
  }
}
