// The layouts of RakNet and of the game's batches, written from the specifications with no code of the product's.
import { createCipheriv, createHash, type Cipher, type KeyObject } from 'node:crypto'
import { deflateRawSync, deflateSync } from 'node:zlib'
import { parseEndpoint } from './frames.ts'
import { hex, join, split, uint, uintLe } from './nethernet-wire.ts'

export const MAGIC = hex('00ffff00 fefefefe fdfdfdfd 12345678')
export const CLIENT_GUID = 0xfedcba9876543210n
export const SERVER_GUID = 0x8000000000000001n

const u24 = (value: number) => Buffer.of(value, value >> 8, value >> 16)

export function varint(value: number): Buffer {
  return value < 0x80 ? Buffer.of(value) : join(Buffer.of(value | 0x80), varint(value >>> 7))
}

const sized = (bytes: Buffer | string) => join(varint(Buffer.byteLength(bytes)), bytes)

export function address(endpoint: string, family = '1700'): Buffer {
  const { address, port } = parseEndpoint(endpoint)
  if (address.length === 4) return join(hex('04'), Buffer.from(address.map((byte) => ~byte)), uint(2, port))
  return join(hex('06'), hex(family), uint(2, port), uint(4, 0), address, uint(4, 7))
}

// Offline messages

export const ping = (time = 1, id = 0x01) => join(Buffer.of(id), uint(8, time), MAGIC, uint(8, CLIENT_GUID))

export const pong = (status?: string, time = 1) =>
  join(
    hex('1c'),
    uint(8, time),
    uint(8, SERVER_GUID),
    MAGIC,
    status === undefined ? '' : join(uint(2, Buffer.byteLength(status)), status),
  )

export const request1 = (version = 11, mtu = 576) => join(hex('05'), MAGIC, Buffer.of(version), Buffer.alloc(mtu - 46))

export const reply1 = (cookie?: number, mtu = 1400) =>
  join(
    hex('06'),
    MAGIC,
    uint(8, SERVER_GUID),
    cookie === undefined ? hex('00') : uint(5, 2 ** 32 + cookie),
    uint(2, mtu),
  )

export const request2 = (server: string, cookie?: number, mtu = 1400) =>
  join(
    hex('07'),
    MAGIC,
    cookie === undefined ? '' : join(uint(4, cookie), hex('00')),
    address(server),
    uint(2, mtu),
    uint(8, CLIENT_GUID),
  )

export const reply2 = (client: string, mtu = 1400) =>
  join(hex('08'), MAGIC, uint(8, SERVER_GUID), address(client), uint(2, mtu), hex('00'))

// Control messages

const UNSET_ADDRESSES: string[] = Array(20).fill('0.0.0.0:0')

export const connectionRequest = (time = 1) => join(hex('09'), uint(8, CLIENT_GUID), uint(8, time), hex('00'))

export const requestAccepted = (client: string, addresses = UNSET_ADDRESSES, time = 1) =>
  join(hex('10'), address(client), uint(2, 0), ...addresses.map((text) => address(text)), uint(8, time), uint(8, 2))

export const newIncoming = (server: string, addresses = UNSET_ADDRESSES) =>
  join(hex('13'), address(server), ...addresses.map((text) => address(text)), uint(8, 2), uint(8, 3))

export const connectedPing = (time = 1) => join(hex('00'), uint(8, time))

// Frames and datagrams

export interface FrameHeader {
  reliability?: number
  messageIndex?: number
  sequenceIndex?: number
  orderIndex?: number
  channel?: number
  split?: { count: number; id: number; index: number }
}

/** Reliable ordered unless the header says otherwise. Counters wrap to their widths. */
export function frame(content: Buffer, header: FrameHeader = {}): Buffer {
  const { reliability = 3, messageIndex = 0, sequenceIndex = 0, orderIndex = 0, channel = 0, split } = header
  return join(
    Buffer.of((reliability << 5) | (split ? 0x10 : 0), content.length >> 5, content.length << 3),
    [2, 3, 4, 6, 7].includes(reliability) ? u24(messageIndex) : '',
    [1, 4].includes(reliability) ? u24(sequenceIndex) : '',
    [1, 3, 4, 7].includes(reliability) ? join(u24(orderIndex), Buffer.of(channel)) : '',
    split ? join(uint(4, split.count), uint(2, split.id), uint(4, split.index)) : '',
    content,
  )
}

export const frameSet = (sequence: number, frames: Buffer[], flags = 0x84) =>
  Buffer.concat([Buffer.of(flags), u24(sequence), ...frames])

export type Acknowledged = number | [min: number, max: number]

const ranges = (items: Acknowledged[]) =>
  join(
    uint(2, items.length),
    ...items.map((item) => (Array.isArray(item) ? join(hex('00'), ...item.map(u24)) : join(hex('01'), u24(item)))),
  )

export const ack = (...items: Acknowledged[]) => join(hex('c0'), ranges(items))
export const nack = (...items: Acknowledged[]) => join(hex('a0'), ranges(items))

// Game packets

export const gamePacket = (id: number, ...body: (Buffer | string)[]) => join(varint(id), ...body)

/** A packet that only this end sends, holds any text, and is the same in every version. */
export const textPacket = (direction: 'c2s' | 's2c', text: string) =>
  direction === 'c2s' ? gamePacket(140, sized(text), hex('00')) : gamePacket(100, hex('01'), sized(text))

export const settingsRequest = (protocol: number) => gamePacket(193, uint(4, protocol))

/** The algorithm is 0 for DEFLATE, 1 for Snappy and 0xffff for none. */
export const networkSettings = (algorithm: number) =>
  gamePacket(143, uintLe(2, 1), uintLe(2, algorithm), Buffer.alloc(6))

const spki = (key?: KeyObject) => key?.export({ format: 'der', type: 'spki' }).toString('base64') ?? ''

const token = (claims: object, key?: KeyObject) =>
  [{ alg: 'ES384', x5u: spki(key) }, claims, 'unsigned']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.')

export function login(protocol: number, publicKey?: KeyObject, clientData: object = {}): Buffer {
  const chain = [token({ identityPublicKey: spki(publicKey), extraData: { displayName: 'Steve' } }, publicKey)]
  const texts = [JSON.stringify({ chain }), token(clientData, publicKey)]
  return gamePacket(1, uint(4, protocol), sized(join(...texts.flatMap((text) => [uintLe(4, text.length), text]))))
}

export const serverHandshake = (publicKey?: KeyObject, salt: Buffer = Buffer.alloc(16)) =>
  gamePacket(3, sized(token({ salt: salt.toString('base64') }, publicKey)))

// Batches

export type Compression = 'none' | 'deflate' | 'zlib' | 'snappy'

/** A Snappy block of literals alone. */
const snappy = (bytes: Buffer) =>
  Buffer.concat([varint(bytes.length), ...split(bytes, 60).flatMap((run) => [Buffer.of((run.length - 1) << 2), run])])

const COMPRESSORS = { none: (bytes: Buffer) => bytes, deflate: deflateRawSync, zlib: deflateSync, snappy }
const MARKERS = { none: 'ff', deflate: '00', zlib: '00', snappy: '01' }

/** What follows 0xfe in a clear batch. */
export function batchPayload(packets: Buffer[], compression: Compression, hasMarker: boolean): Buffer {
  return join(hex(hasMarker ? MARKERS[compression] : ''), COMPRESSORS[compression](Buffer.concat(packets.map(sized))))
}

/** One direction's cipher stream. */
export class Sealer {
  private readonly cipher: Cipher
  private counter = 0

  constructor(
    private readonly key: Buffer,
    mode: 'ctr' | 'cfb8',
  ) {
    const iv = mode === 'ctr' ? join(key.subarray(0, 12), uint(4, 2)) : key.subarray(0, 16)
    this.cipher = createCipheriv(`aes-256-${mode}`, key, iv)
  }

  /** What follows 0xfe in an encrypted batch. */
  seal(payload: Buffer): Buffer {
    const digest = createHash('sha256').update(uintLe(8, this.counter++)).update(payload).update(this.key).digest()
    return this.cipher.update(join(payload, digest.subarray(0, 8)))
  }
}
