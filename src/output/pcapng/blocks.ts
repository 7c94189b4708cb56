// The blocks of a pcapng file, little-endian. A file is a section, its interfaces, and then packets and secrets in any order.
import { padded } from '../../support/bytes.ts'

const BLOCK = { section: 0x0a0d0d0a, interface: 1, packet: 6, secrets: 10 } as const
const OPTION = { comment: 1, application: 4 } as const
const BYTE_ORDER_MARK = 0x1a2b3c4d
/** The only kind of secrets that is text. Wireshark passes over lines that it does not know. */
const TLS_KEY_LOG = 0x544c534b
const LONGEST_OPTION = 0xffff

/** A frame that starts with its IPv4 or IPv6 header. */
export const LINK_RAW_IP = 101

export interface PcapngPacket {
  /** Interfaces are numbered from 0, in the order of their blocks. */
  readonly interfaceId?: number
  /** Since 1970. */
  readonly microseconds: number
  readonly bytes: Uint8Array
  /** The frame's length on the wire, if `bytes` holds only its start. */
  readonly originalLength?: number
  /** Each is cut at 65,535 bytes. */
  readonly comments?: readonly string[]
}

type Option = readonly [code: number, text: string]

export function sectionBlock(application: string, comments: readonly string[] = []): Buffer {
  // Version 1.0, and a length of -1, which means unknown.
  const words = [BYTE_ORDER_MARK, 1, 0xffffffff, 0xffffffff]
  return block(BLOCK.section, words, new Uint8Array(), [[OPTION.application, application], ...commented(comments)])
}

/** An interface block that declares times in microseconds, and no snapshot length. */
export function interfaceBlock(linkType: number): Buffer {
  return block(BLOCK.interface, [linkType, 0], new Uint8Array(), [])
}

export function packetBlock({
  interfaceId = 0,
  microseconds,
  bytes,
  originalLength,
  comments = [],
}: PcapngPacket): Buffer {
  const time = Math.round(microseconds)
  const words = [interfaceId, Math.floor(time / 2 ** 32), time % 2 ** 32, bytes.length, originalLength ?? bytes.length]
  return block(BLOCK.packet, words, bytes, commented(comments))
}

/** `keyLog` is whole lines. A reader needs it before the first packet that it opens. */
export function secretsBlock(keyLog: string): Buffer {
  const bytes = Buffer.from(keyLog)
  return block(BLOCK.secrets, [TLS_KEY_LOG, bytes.length], bytes, [])
}

function commented(comments: readonly string[]): Option[] {
  return comments.map((text) => [OPTION.comment, text])
}

/** Type, length, fixed words, data, options, and the length again. Data and options are padded to 4 bytes. */
function block(type: number, words: readonly number[], data: Uint8Array, options: readonly Option[]): Buffer {
  const optionBytes = options.length === 0 ? null : Buffer.concat([...options.map(option), Buffer.alloc(4)])
  const dataAt = 8 + 4 * words.length
  const optionsAt = dataAt + padded(data.length)
  const bytes = Buffer.allocUnsafe(optionsAt + (optionBytes?.length ?? 0) + 4)
  bytes.writeUInt32LE(type, 0)
  bytes.writeUInt32LE(bytes.length, 4)
  words.forEach((word, index) => bytes.writeUInt32LE(word, 8 + 4 * index))
  bytes.set(data, dataAt)
  bytes.fill(0, dataAt + data.length, optionsAt)
  optionBytes?.copy(bytes, optionsAt)
  bytes.writeUInt32LE(bytes.length, bytes.length - 4)
  return bytes
}

function option([code, text]: Option): Buffer {
  const most = Math.min(Buffer.byteLength(text), LONGEST_OPTION)
  const bytes = Buffer.alloc(4 + padded(most))
  // Buffer.write leaves out a character that does not fit whole.
  const length = bytes.write(text, 4, most)
  bytes.writeUInt16LE(code, 0)
  bytes.writeUInt16LE(length, 2)
  return bytes.subarray(0, 4 + padded(length))
}
