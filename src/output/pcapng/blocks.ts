// The blocks of a pcapng file, little-endian. A file is a section, its interfaces, and then packets and secrets in any order.
import { padded } from '../../support/bytes.ts'
import { ByteCollector, type ByteWriter } from '../byte-writer.ts'

const BLOCK = { section: 0x0a0d0d0a, interface: 1, packet: 6, secrets: 10 } as const
const OPTION = { end: 0, comment: 1, application: 4 } as const
const BYTE_ORDER_MARK = 0x1a2b3c4d
/** The only kind of secrets that is text. Wireshark passes over lines that it does not know. */
const TLS_KEY_LOG = 0x544c534b
const LONGEST_OPTION = 0xffff
const WORD = 4

/** A frame that starts with its IPv4 or IPv6 header. */
export const LINK_RAW_IP = 101

export interface PcapngPacket {
  /** Interfaces are numbered from 0, in the order of their blocks. */
  readonly interfaceId?: number
  /** Since 1970. */
  readonly microseconds: number
  /** The frame's length on the wire, if the block holds only its start. */
  readonly originalLength?: number
  /** Each is cut at 65,535 bytes. */
  readonly comments?: readonly (string | Buffer)[]
}

/** A block's data, which goes straight to the output. `write` must write exactly `length` bytes. */
export interface BlockData {
  readonly length: number
  write(out: ByteWriter): void
}

const NO_DATA: BlockData = { length: 0, write() {} }
const collector = new ByteCollector()

export function sectionBlock(application: string, comments: readonly string[] = []): Buffer {
  // Version 1.0, and a length of -1, which means unknown.
  const words = [BYTE_ORDER_MARK, 1, 0xffffffff, 0xffffffff]
  const options = [option(OPTION.application, application), ...comments.map(comment)]
  return collector.collect((out) => writeBlock(out, BLOCK.section, words, NO_DATA, options))
}

/** An interface block that declares times in microseconds, and no snapshot length. */
export function interfaceBlock(linkType: number): Buffer {
  return collector.collect((out) => writeBlock(out, BLOCK.interface, [linkType, 0], NO_DATA, []))
}

export function packetBlock(packet: PcapngPacket & { readonly bytes: Buffer }): Buffer {
  return collector.collect((out) => writePacketBlock(out, packet, dataOf(packet.bytes)))
}

export function writePacketBlock(out: ByteWriter, packet: PcapngPacket, data: BlockData): void {
  const { interfaceId = 0, originalLength = data.length, comments = [] } = packet
  const time = Math.round(packet.microseconds)
  const words = [interfaceId, Math.floor(time / 2 ** 32), time % 2 ** 32, data.length, originalLength]
  writeBlock(out, BLOCK.packet, words, data, comments.map(comment))
}

/** `keyLog` is whole lines. A reader needs it before the first packet that it opens. */
export function secretsBlock(keyLog: string): Buffer {
  const bytes = Buffer.from(keyLog)
  return collector.collect((out) => writeBlock(out, BLOCK.secrets, [TLS_KEY_LOG, bytes.length], dataOf(bytes), []))
}

function dataOf(bytes: Buffer): BlockData {
  return { length: bytes.length, write: (out) => out.bytes(bytes) }
}

/** Type, length, fixed words, data, options, and the length again. Data and options are padded to 4 bytes. */
function writeBlock(out: ByteWriter, type: number, words: number[], data: BlockData, options: Option[]): void {
  let length = WORD * (3 + words.length + Number(options.length > 0)) + padded(data.length)
  for (const { value } of options) length += WORD + padded(value.length)
  out.u32le(type)
  out.u32le(length)
  for (const word of words) out.u32le(word)
  data.write(out)
  out.zeros(padded(data.length) - data.length)
  for (const { code, value } of options) {
    out.u32le(code | (value.length << 16))
    out.bytes(value)
    out.zeros(padded(value.length) - value.length)
  }
  if (options.length > 0) out.u32le(OPTION.end)
  out.u32le(length)
}

interface Option {
  readonly code: number
  /** In UTF-8. */
  readonly value: Buffer
}

function comment(text: string | Buffer): Option {
  return option(OPTION.comment, text)
}

function option(code: number, text: string | Buffer): Option {
  const value = typeof text === 'string' ? Buffer.from(text) : text
  if (value.length <= LONGEST_OPTION) return { code, value }
  // Buffer.write leaves out a character that does not fit whole.
  return { code, value: value.subarray(0, Buffer.alloc(LONGEST_OPTION).write(text.toString())) }
}
