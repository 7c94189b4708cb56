import { LIMITS } from '../../support/limits.ts'
import { NO_BYTES, padded } from '../../support/bytes.ts'
import type { Trouble } from '../../support/trouble.ts'
import type { CaptureListener, Format } from './format.ts'
import { FrameCounter } from './frame-counter.ts'
import { PcapngClock } from './pcapng-clock.ts'

interface Interface {
  readonly linkType: number
  /** Zero means no limit. */
  readonly snapLength: number
  readonly clock: PcapngClock
}

// A block is its type (4), its length (4), a body padded to four bytes, and its length again (4).
const EMPTY_BLOCK = 12
const SECTION = 0x0a0d0d0a
const INTERFACE = 1
const OBSOLETE_PACKET = 2
const SIMPLE_PACKET = 3
const ENHANCED_PACKET = 6
const SECRETS = 10
/** Wireshark numbers these like frames: journal entries, system calls and custom blocks. */
const NUMBERED_BLOCKS: ReadonlySet<number> = new Set([9, 0x204, 0x216, 0x221, 0xbad, 0x40000bad])
const FIXED_BODY_BYTES: Readonly<Record<number, number | undefined>> = {
  [SECTION]: 16,
  [INTERFACE]: 8,
  [OBSOLETE_PACKET]: 20,
  [SIMPLE_PACKET]: 4,
  [ENHANCED_PACKET]: 20,
  [SECRETS]: 8,
}

const BYTE_ORDER_MAGIC = 0x1a2b3c4d
const TLS_KEY_LOG = 0x544c534b
const OPTION = { end: 0, timeResolution: 9, timeOffset: 14 } as const

/** The reader for a file that starts with these four bytes, if it is pcapng. */
export function openPcapng(magic: Buffer, listener: CaptureListener): Format | null {
  return magic.readUInt32LE(0) === SECTION ? new Pcapng(listener) : null
}

class Pcapng implements Format {
  needed = EMPTY_BLOCK
  private readonly counter = new FrameCounter()
  private isLittleEndian = true
  private interfaces: Interface[] = []
  private bytes: Buffer = NO_BYTES
  /** The type of the block being read, once it is known, and its place in the file. */
  private type: number | null = null
  private blockOffset = 0

  constructor(private readonly listener: CaptureListener) {}

  read(bytes: Buffer, offset: number): number {
    this.bytes = bytes
    let at = 0
    while (bytes.length - at >= this.needed) {
      if (this.type === null) {
        this.needed = this.readBlockHeader(at)
        continue
      }
      this.readBlock(this.type, at + 8, at + this.needed - 4)
      at += this.needed
      this.blockOffset = offset + at
      this.type = null
      this.needed = EMPTY_BLOCK
    }
    return at
  }

  end(left: number): void {
    if (left === 0) return
    const whole = this.type === null ? `at least ${this.needed}` : `its ${this.needed}`
    throw this.trouble(`is cut short: the file ends after ${left} of ${whole} bytes`)
  }

  /** Gives the block's length. */
  private readBlockHeader(at: number): number {
    this.type = this.u32(at)
    if (this.type === SECTION) {
      this.isLittleEndian = this.bytes.readUInt32LE(at + 8) === BYTE_ORDER_MAGIC
      if (this.u32(at + 8) !== BYTE_ORDER_MAGIC) throw this.damage('it starts a section but has no byte-order magic')
    }
    // Some writers leave the padding out of the length. Wireshark reads their files.
    const length = padded(this.u32(at + 4))
    if (length < EMPTY_BLOCK + (FIXED_BODY_BYTES[this.type] ?? 0)) {
      throw this.damage(`its length of ${this.u32(at + 4)} is too small for a block of its type`)
    }
    if (length > LIMITS.blockBytes) {
      throw this.damage(`it claims ${this.u32(at + 4)} bytes, and the limit is ${LIMITS.blockBytes}`)
    }
    return length
  }

  private readBlock(type: number, body: number, end: number): void {
    if (padded(this.u32(end)) !== this.needed) {
      throw this.damage(`it starts with the length ${this.u32(body - 4)} and ends with ${this.u32(end)}`)
    }
    if (type === ENHANCED_PACKET) this.readPacket(this.u32(body), body, end)
    else if (type === OBSOLETE_PACKET) this.readPacket(this.u16(body), body, end)
    else if (type === SIMPLE_PACKET) this.readSimplePacket(body, end)
    else if (type === SECTION) this.readSection(body)
    else if (type === INTERFACE) this.readInterface(body, end)
    else if (type === SECRETS) this.readSecrets(body, end)
    else if (NUMBERED_BLOCKS.has(type)) this.counter.skip()
  }

  /** Byte-order magic (4), major and minor version (2 each), section length (8). */
  private readSection(body: number): void {
    const major = this.u16(body + 4)
    if (major !== 1) throw this.trouble(`starts a section of pcapng version ${major}, and only version 1 is known`)
    this.interfaces = []
  }

  /** Link type (2), reserved (2), snap length (4), then options: code (2), length (2), padded value. */
  private readInterface(body: number, end: number): void {
    if (this.interfaces.length === LIMITS.interfaces) {
      throw this.trouble(`describes an interface past the limit of ${LIMITS.interfaces}`)
    }
    let resolution = 6
    let offsetSeconds = 0
    for (let at = body + 8; at < end && this.u16(at) !== OPTION.end; at += 4 + padded(this.u16(at + 2))) {
      const code = this.u16(at)
      const value = this.slice(at + 4, this.u16(at + 2), end, 'an option')
      if (code === OPTION.timeResolution && value.length === 1) resolution = value[0]
      if (code === OPTION.timeOffset && value.length === 8) {
        offsetSeconds = Number(this.isLittleEndian ? value.readBigInt64LE() : value.readBigInt64BE())
      }
    }
    const clock = new PcapngClock(resolution, offsetSeconds)
    this.interfaces.push({ linkType: this.u16(body), snapLength: this.u32(body + 4), clock })
  }

  /** Interface (4, or 2 and a drop count), time (4 high, 4 low), captured length (4), wire length (4), the frame. */
  private readPacket(interfaceId: number, body: number, end: number): void {
    const { linkType, clock } = this.interface(interfaceId)
    const bytes = this.frameBytes(body + 20, this.u32(body + 12), end)
    clock.set(this.u32(body + 4), this.u32(body + 8))
    const stamp = this.counter.stamp(Math.max(this.u32(body + 16), bytes.length), clock.seconds, clock.nanoseconds)
    this.listener.frame({ stamp, linkType, bytes })
  }

  /** Wire length (4), then as much of the frame as the first interface's snap length allows. There is no time. */
  private readSimplePacket(body: number, end: number): void {
    const { linkType, snapLength } = this.interface(0)
    const length = this.u32(body)
    const bytes = this.frameBytes(body + 4, Math.min(length, snapLength || length), end)
    this.listener.frame({ stamp: this.counter.stamp(length, null, 0), linkType, bytes })
  }

  /** Kind of secrets (4), their length (4), the secrets. */
  private readSecrets(body: number, end: number): void {
    if (this.u32(body) !== TLS_KEY_LOG) return
    this.listener.secrets(this.slice(body + 8, this.u32(body + 4), end, 'a key log').toString())
  }

  private interface(id: number): Interface {
    if (id >= this.interfaces.length) throw this.damage(`it names interface ${id}, which its section does not describe`)
    return this.interfaces[id]
  }

  private frameBytes(start: number, length: number, end: number): Buffer {
    this.counter.checkLength(length, this.blockOffset)
    return this.slice(start, length, end, 'a packet')
  }

  private slice(start: number, length: number, end: number, what: string): Buffer {
    if (length > end - start) throw this.damage(`it claims ${what} of ${length} bytes, and has room for ${end - start}`)
    return this.bytes.subarray(start, start + length)
  }

  private u16(at: number): number {
    return this.isLittleEndian ? this.bytes.readUInt16LE(at) : this.bytes.readUInt16BE(at)
  }

  private u32(at: number): number {
    return this.isLittleEndian ? this.bytes.readUInt32LE(at) : this.bytes.readUInt32BE(at)
  }

  private damage(cause: string): Trouble {
    return this.trouble(`is damaged: ${cause}`)
  }

  private trouble(predicate: string): Trouble {
    const { type, counter, blockOffset } = this
    const isFrame = type === ENHANCED_PACKET || type === SIMPLE_PACKET || type === OBSOLETE_PACKET
    return isFrame ? counter.inFrame(blockOffset, predicate) : counter.inBlock(blockOffset, predicate)
  }
}
