import { BackgroundWriter } from '../../api/recording/background-writer.ts'
import type { CaptureFile } from '../../api/recording/capture-file.ts'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import { ListProcess, type ListLaunch } from './list-process.ts'

/** Where the recording goes: the file, if there is one, and the list. */
export class Outputs {
  /** Resolves when nobody wants more output: the only reader has closed its pipe, or the user has left `view`. */
  readonly unwanted: Promise<void>
  /** The capture went to a pipe, whose reader closed it early. */
  hasReaderLeft: boolean = false
  private readonly fileWriter: BackgroundWriter | null
  private readonly list: ListProcess
  private hasFileFailed = false

  constructor(
    private readonly file: CaptureFile | null,
    launch: ListLaunch,
    say: (message: string) => void,
  ) {
    let onUnwanted = (): void => {}
    this.unwanted = new Promise((resolve) => (onUnwanted = resolve))
    this.list = new ListProcess(launch, (cause) => {
      if ((file === null || launch.isView) && !this.list.hasFailed) onUnwanted()
      else if (!launch.isQuiet)
        say(`the list stops here, because ${cause}${file ? `; ${file.name} is not affected` : ''}`)
    })
    this.fileWriter =
      file &&
      new BackgroundWriter(
        (blocks) => file.append(blocks),
        (failure) => {
          this.hasReaderLeft = (failure as NodeJS.ErrnoException).code === 'EPIPE'
          if (this.hasReaderLeft) return onUnwanted()
          this.hasFileFailed = true
          say(`${(fileTrouble(file.name, failure) as Error).message}; the capture ends here, and the traffic goes on`)
        },
      )
  }

  get fileName(): string | undefined {
    return this.file?.name
  }

  /** All of the recording reached the file, or the list where there is no file. */
  get isWhole(): boolean {
    return this.file === null ? !this.list.hasFailed : !this.hasFileFailed
  }

  push(blocks: Buffer): void {
    this.fileWriter?.push(blocks)
    this.list.push(blocks)
  }

  /** Always finishes the file. The list is abandoned if `listDeadline` resolves before it is done. */
  async end(listDeadline: Promise<unknown>): Promise<void> {
    await this.fileWriter?.drained()
    await this.file?.close()
    void listDeadline.then(() => this.list.abandon())
    await this.list.end()
  }
}
