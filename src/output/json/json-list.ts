import type { ByteWriter } from '../byte-writer.ts'
import { safeJson } from '../escape.ts'

/** Writes items as they come, one to a line: in one array, or else as NDJSON. */
export class JsonList {
  isEmpty = true

  constructor(
    private readonly out: ByteWriter,
    private readonly isArray: boolean,
  ) {}

  add(item: unknown): void {
    this.openItem()
    this.out.text(safeJson(item))
    this.closeItem()
  }

  /** For a caller that writes the item itself. */
  openItem(): void {
    if (this.isArray) this.out.text(this.isEmpty ? '[\n' : ',\n')
    this.isEmpty = false
  }

  closeItem(): void {
    if (!this.isArray) this.out.text('\n')
  }

  end(): void {
    if (this.isArray) this.out.text(this.isEmpty ? '[]\n' : '\n]\n')
  }
}

export function writeJsonList(out: ByteWriter, isArray: boolean, items: readonly unknown[]): void {
  const list = new JsonList(out, isArray)
  for (const item of items) list.add(item)
  list.end()
}
