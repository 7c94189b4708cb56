import { EventEmitter } from 'node:events'
import { parse, type GlobalHeader, type PacketHeader } from 'pcap-parser'
import { Trouble } from '../../support/trouble.ts'
import type { CaptureListener, Format } from './format.ts'
import { FrameCounter } from './frame-counter.ts'

interface PcapVariant {
  readonly nanosecondsPerTick: number
  /** How many extra bytes follow the usual record header. */
  readonly extraBytes: number
}

const FILE_HEADER = 24
const RECORD_HEADER = 16
const USUAL_MAGIC = 0xa1b2c3d4
const VARIANTS: ReadonlyMap<number, PcapVariant> = new Map([
  [USUAL_MAGIC, { nanosecondsPerTick: 1000, extraBytes: 0 }],
  [0xa1b23c4d, { nanosecondsPerTick: 1, extraBytes: 0 }],
  // "Modified" pcap, which some routers still write, adds an interface index, a protocol and a packet type.
  [0xa1b2cd34, { nanosecondsPerTick: 1000, extraBytes: 8 }],
])

/** The reader for a file that starts with these four bytes, if it is classic pcap. */
export function openPcap(magic: Buffer, listener: CaptureListener): Format | null {
  const variant = VARIANTS.get(magic.readUInt32LE(0)) ?? VARIANTS.get(magic.readUInt32BE(0))
  return variant === undefined ? null : new Pcap(variant, listener)
}

/**
 * A wrapper around pcap-parser. By itself, that package accepts only one magic number, ignores a truncated file,
 * waits for a record of any length, and copies its whole buffer for every chunk.
 */
class Pcap implements Format {
  needed = FILE_HEADER
  private readonly counter = new FrameCounter()
  /** Stands in for a stream, so that the parser runs within `read`. */
  private readonly source = Object.assign(new EventEmitter(), { pause(): void {}, resume(): void {} })
  private readonly parser = parse(this.source)
  private linkType = 0
  /** Where the record being read starts in the file. */
  private recordOffset = 0
  /** The header whose frame is awaited. */
  private header: PacketHeader | null = null

  constructor(
    private readonly variant: PcapVariant,
    private readonly listener: CaptureListener,
  ) {
    this.parser.on('globalHeader', (header) => this.startFile(header))
    this.parser.on('packetHeader', (header) => this.startRecord(header))
    this.parser.on('packetData', (data) => this.finishRecord(data))
    this.parser.on('error', refuseVersion)
  }

  read(bytes: Buffer, offset: number): number {
    // Unparsed bytes are taken back from the parser, so that it never has a buffer to copy.
    const given = offset === 0 ? withUsualMagic(bytes) : bytes
    this.source.emit('data', given)
    const unused = this.parser.buffer?.length ?? 0
    this.parser.buffer = null
    return given.length - unused
  }

  end(left: number, offset: number): void {
    if (offset === 0) throw new Trouble(`the file ends after ${left} of the ${FILE_HEADER} bytes of its pcap header`)
    if (this.header === null && left === 0) return
    const part = this.header === null ? "its header's" : 'its'
    throw this.counter.inFrame(
      this.recordOffset,
      `is cut short: the file ends after ${left} of ${part} ${this.needed} bytes`,
    )
  }

  private startFile({ majorVersion, linkLayerType }: GlobalHeader): void {
    if (majorVersion !== 2) refuseVersion()
    // The upper bits describe the frame check sequence, which the IP and UDP lengths exclude anyway.
    this.linkType = linkLayerType & 0xffff
    this.recordOffset = FILE_HEADER
    this.needed = RECORD_HEADER
  }

  private startRecord(header: PacketHeader): void {
    this.counter.checkLength(header.capturedLength, this.recordOffset)
    header.capturedLength += this.variant.extraBytes
    this.header = header
    this.needed = header.capturedLength
  }

  private finishRecord(data: Buffer): void {
    const { timestampSeconds, timestampMicroseconds, originalLength } = this.header as PacketHeader
    const { nanosecondsPerTick, extraBytes } = this.variant
    const bytes = extraBytes === 0 ? data : data.subarray(extraBytes)
    // Some writers round the fraction up to a whole second.
    const nanoseconds = timestampMicroseconds * nanosecondsPerTick
    const carry = Math.floor(nanoseconds / 1e9)
    const length = Math.max(originalLength, bytes.length)
    const stamp = this.counter.stamp(length, timestampSeconds + carry, nanoseconds - carry * 1e9)
    this.header = null
    this.needed = RECORD_HEADER
    this.recordOffset += RECORD_HEADER + data.length
    this.listener.frame({ stamp, linkType: this.linkType, bytes })
  }
}

/** A copy of the file header alone, with the only magic that the parser knows, in the file's byte order. */
function withUsualMagic(bytes: Buffer): Buffer {
  const header = Buffer.from(bytes.subarray(0, FILE_HEADER))
  if (VARIANTS.has(header.readUInt32LE(0))) header.writeUInt32LE(USUAL_MAGIC)
  else header.writeUInt32BE(USUAL_MAGIC)
  return header
}

function refuseVersion(): never {
  throw new Trouble('the pcap header is damaged: its version, at byte 4, is not 2')
}
