import { NO_BYTES } from '../../support/bytes.ts'
import { Trouble } from '../../support/trouble.ts'
import { openBedrocktool } from '../log/bedrocktool.ts'
import { withExportedFrames } from '../log/exported-frames.ts'
import { openSpyglass } from '../log/spyglass.ts'
import { TextLog } from '../log/text-log.ts'
import type { CaptureListener, Format } from './format.ts'
import { describeOtherFile, TELLING_BYTES } from './other-files.ts'
import { openPcap } from './pcap.ts'
import { openPcapng } from './pcapng.ts'

const MAGIC_BYTES = 4

/**
 * Turns the chunks of a pcap file, a pcapng file or a packet log into frames, each as soon as its last byte is pushed.
 * A broken file throws Trouble, after all that came before the damage was delivered.
 */
export class CaptureReader {
  private format: Format | null = null
  /** Holds a header, record or block that is split between chunks. No other bytes are copied. */
  private carry: Buffer = Buffer.alloc(TELLING_BYTES)
  private carried = 0
  /** The file offset of the first byte that the format has not consumed. */
  private offset = 0

  constructor(private readonly listener: CaptureListener) {}

  /** The chunk is borrowed. */
  push(chunk: Buffer): void {
    let rest = chunk
    if (this.format === null) {
      rest = this.topUp(rest, MAGIC_BYTES)
      if (this.carried < MAGIC_BYTES) return
      this.format = this.openByMagic()
    }
    if (this.format === null) {
      rest = this.topUp(rest, TELLING_BYTES)
      // A live log may be silent for long after its first line.
      if (this.carried < TELLING_BYTES && !this.carry.subarray(0, this.carried).includes('}')) return
      this.format = this.openText()
    }
    this.read(this.format, rest)
  }

  end(): void {
    if (this.format === null) this.read((this.format = this.openText()), NO_BYTES)
    this.format.end(this.carried, this.offset)
  }

  private openByMagic(): Format | null {
    const { carry, listener } = this
    const openCapture = (own: CaptureListener): Format | null => openPcap(carry, own) ?? openPcapng(carry, own)
    return (
      withExportedFrames(openCapture, listener) ?? openBedrocktool(carry, listener) ?? openSpyglass(carry, listener)
    )
  }

  /** Reads the input as a text log. Only at the end of the text can we tell that it holds no packet line. */
  private openText(): Format {
    const start = this.carry.subarray(0, this.carried)
    const { description, mayBeLog } = describeOtherFile(start)
    if (!mayBeLog) throw new Trouble(description)
    return new TextLog(start, this.listener, description)
  }

  private read(format: Format, chunk: Buffer): void {
    let rest = chunk
    while (this.carried > 0) {
      rest = this.topUp(rest, format.needed)
      if (this.carried < format.needed) return
      // The format consumes all the carried bytes, or none if it finds that it needs more.
      const used = format.read(this.carry.subarray(0, this.carried), this.offset)
      this.carried -= used
      this.offset += used
    }
    const used = format.read(rest, this.offset)
    this.offset += used
    this.topUp(rest.subarray(used), Infinity)
  }

  /** Adds bytes to the carry buffer until it holds `wanted`, and returns the rest. */
  private topUp(bytes: Buffer, wanted: number): Buffer {
    const taken = Math.max(0, Math.min(wanted - this.carried, bytes.length))
    const carried = this.carried + taken
    if (carried > this.carry.length) this.carry = Buffer.concat([this.carry], 2 * carried)
    bytes.copy(this.carry, this.carried, 0, taken)
    this.carried = carried
    return bytes.subarray(taken)
  }
}
