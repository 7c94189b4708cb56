/**
 * What pcap-parser is given in place of a Buffer, once it has read the file's header. With a Buffer it makes two more
 * views for every record, and looks up four methods by names that it builds: an eighth of a run without keys.
 */
export class PcapWindow {
  private offset = 0

  constructor(
    private readonly bytes: Buffer,
    private readonly isLittleEndian: boolean,
  ) {}

  get length(): number {
    return this.bytes.length - this.offset
  }

  /** The parser calls it by this name if its `endianness` is empty. */
  readUInt32(at: number): number {
    return this.isLittleEndian ? this.bytes.readUInt32LE(this.offset + at) : this.bytes.readUInt32BE(this.offset + at)
  }

  /** With an end, the parser takes a frame. Without one, it moves on, and never looks back. */
  slice(start: number, end?: number): Buffer | this {
    if (end !== undefined) return this.bytes.subarray(this.offset + start, this.offset + end)
    this.offset += start
    return this
  }
}
