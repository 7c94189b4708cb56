import { ByteSpool } from './byte-spool.ts'

/** Texts that are put aside under a number, in memory at first and then in a temporary file. */
export class Spool {
  private readonly starts: number[] = []
  private readonly lengths: number[] = []
  private readonly bytes = new ByteSpool()

  /** The numbers must rise. */
  put(number: number, text: string): void {
    const bytes = Buffer.from(text)
    const start = this.bytes.append(bytes)
    while (this.starts.length <= number) {
      this.starts.push(start)
      this.lengths.push(0)
    }
    this.lengths[number] = bytes.length
  }

  get(number: number): string {
    return this.bytes.read(this.starts[number], this.lengths[number] ?? 0).toString()
  }
}
