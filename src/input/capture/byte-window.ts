interface Whole {
  readonly buffer: ArrayBufferLike
  readonly view: DataView
  readonly isLittleEndian: boolean
}

/**
 * As much of a Buffer as pcap-parser uses on records. For each it cuts three Buffers and builds four method names,
 * which was a tenth of reading a capture. A window is cut without a call into Node, and knows its own byte order.
 */
export class ByteWindow {
  private constructor(
    private readonly whole: Whole,
    private readonly start: number,
    readonly length: number,
  ) {}

  static over({ buffer, byteOffset, length }: Buffer, isLittleEndian: boolean): ByteWindow {
    return new ByteWindow({ buffer, view: new DataView(buffer), isLittleEndian }, byteOffset, length)
  }

  slice(start: number, end: number = this.length): ByteWindow {
    return new ByteWindow(this.whole, this.start + start, end - start)
  }

  readUInt32(at: number): number {
    return this.whole.view.getUint32(this.start + at, this.whole.isLittleEndian)
  }

  /** Borrowed. */
  bytesFrom(start: number): Buffer {
    return Buffer.from(this.whole.buffer, this.start + start, this.length - start)
  }
}
