import { existsSync, realpathSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import { Trouble } from '../../support/trouble.ts'
import { CaptureFile } from '../recording/capture-file.ts'
import { BackgroundWriter } from '../recording/background-writer.ts'
import type { Bytes, Source } from '../options.ts'
import type { ReplayJob } from '../replay.ts'

/** Throws Trouble for a name that does not fit pcapng, or that is the recording's own. */
export function checkNewName(path: string | undefined, source: Source): void {
  if (path === undefined) return
  if (/\.(gz|(nd)?json)$/i.test(path))
    throw new Trouble(`replay writes pcapng, so name the file .pcapng; not "${path}"`)
  const isSame = (other: unknown): boolean =>
    typeof other === 'string' && existsSync(other) && realpathSync(other) === realpathSync(path)
  if (existsSync(path) && [source].flat().some(isSame))
    throw new Trouble(`${path} is the recording itself; give -w another name`)
}

/** Where the capture of a replay goes: to a file, to memory, or nowhere. */
export class NewCapture {
  private readonly kept: Buffer[] = []
  private readonly outlet: BackgroundWriter | null
  private failure: Error | null = null
  private isEmpty = true

  private constructor(
    private readonly file: CaptureFile | null,
    readonly isWanted: boolean,
  ) {
    const onFailure = (error: Error): void => void (this.failure = error)
    this.outlet = file && new BackgroundWriter((blocks) => file.append(blocks), onFailure)
  }

  static async open({ file: path, force = false, keepsCapture }: ReplayJob): Promise<NewCapture> {
    const file = path === undefined ? null : await CaptureFile.create(path, force)
    return new NewCapture(file, file !== null || keepsCapture)
  }

  push(blocks: Buffer): void {
    this.isEmpty = false
    if (this.outlet !== null) this.outlet.push(blocks)
    else if (this.isWanted) this.kept.push(blocks)
  }

  /** Gives the file's path or the bytes, or null if nothing was captured. An empty file is not left behind. */
  async finish(): Promise<string | Bytes | null> {
    const { file } = this
    if (file === null) return this.kept.length > 0 ? Buffer.concat(this.kept.splice(0)) : null
    await this.outlet?.drained()
    await file.close()
    if (this.failure !== null) throw fileTrouble(file.name, this.failure)
    if (this.isEmpty && file.isNew) await rm(file.name, { force: true })
    return this.isEmpty ? null : file.name
  }
}
