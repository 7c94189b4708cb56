import { PIECE_OVERHEAD, type HeldBytes } from '../../support/held-bytes.ts'

/** One holder's part of the common budget. Shares nest: a connection's is part of RakNet's. */
export class HeldShare {
  bytes = 0

  constructor(private readonly whole: HeldBytes | HeldShare) {}

  copy(bytes: Buffer): Buffer {
    this.bytes += bytes.length + PIECE_OVERHEAD
    return this.whole.copy(bytes)
  }

  recycle(copy: Buffer): void {
    this.bytes -= copy.length + PIECE_OVERHEAD
    this.whole.recycle(copy)
  }
}
