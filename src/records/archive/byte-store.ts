/** Stores bytes, and reads them back by their offset. */
export interface ByteStore {
  /** Borrows the bytes. */
  append(bytes: Buffer): number
  read(offset: number, length: number): Buffer
}
