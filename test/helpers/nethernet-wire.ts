// NetherNet's layouts, written from the specifications with no code of the product's.
import { createCipheriv, createHash, createHmac } from 'node:crypto'
import { parseEndpoint } from './frames.ts'

export const join = (...parts: (Buffer | string)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)))
export const hex = (text: string) => Buffer.from(text.replace(/\s/g, ''), 'hex')
/** Big-endian, and wrapped to its width. */
export const uint = (bytes: number, value: number | bigint) =>
  hex(
    BigInt.asUintN(8 * bytes, BigInt(value))
      .toString(16)
      .padStart(2 * bytes, '0'),
  )
export const uintLe = (bytes: number, value: number | bigint) => uint(bytes, value).reverse()
const pad = (bytes: Buffer) => join(bytes, Buffer.alloc(-bytes.length & 3))

/** The same bytes for the same name. */
export const noise = (name: string, length: number) =>
  createHash('shake256', { outputLength: length }).update(name).digest()

export function split(bytes: Buffer, size: number): Buffer[] {
  const count = Math.max(1, Math.ceil(bytes.length / size))
  return Array.from({ length: count }, (_, index) => bytes.subarray(index * size, (index + 1) * size))
}

// STUN and TURN

const COOKIE_AND_TRANSACTION = hex('2112a442 0102030405060708090a0b0c')

export function stun(type: number, ...attributes: [type: number, value: Buffer | string][]): Buffer {
  const body = join(...attributes.map(([id, value]) => pad(join(uint(2, id), uint(2, value.length), value))))
  return join(uint(2, type), uint(2, body.length), COOKIE_AND_TRANSACTION, body)
}

export function xorAddress(endpoint: string): Buffer {
  const { address, port } = parseEndpoint(endpoint)
  const masked = Buffer.from(address.map((byte, at) => byte ^ COOKIE_AND_TRANSACTION[at]))
  return join(uint(2, address.length === 4 ? 1 : 2), uint(2, port ^ 0x2112), masked)
}

export const iceCheck = (own: string, remote: string, controlling: boolean) =>
  stun(0x0001, [0x0006, `${remote}:${own}`], [controlling ? 0x802a : 0x8029, uint(8, 7)], [0x0024, uint(4, 1000)])

export const channelData = (channel: number, bytes: Buffer) => pad(join(uint(2, channel), uint(2, bytes.length), bytes))

// SCTP

export const chunk = (type: number, flags: number, ...value: Buffer[]) =>
  pad(join(Buffer.of(type, flags), uint(2, 4 + join(...value).length), ...value))

export const sctpPacket = (...chunks: Buffer[]) => join(hex('1388 1388 0000002a 00000000'), ...chunks)

export const init = (type: 1 | 2, firstTsn: number) =>
  chunk(type, 0, hex('0000002a 00500000 ffff ffff'), uint(4, firstTsn))

export const sack = (cumulative: number, ...blocks: [number, number][]) =>
  chunk(
    3,
    0,
    uint(4, cumulative),
    uint(4, 65536),
    uint(2, blocks.length),
    uint(2, 0),
    ...blocks.flat().map((edge) => uint(2, edge)),
  )

export const dcepOpen = (label: string, type: number) =>
  join(Buffer.of(3, type), hex('0000 00000000'), uint(2, label.length), uint(2, 0), label)

// LAN discovery and signals

const LAN_KEY = hex('eed4c37861936c6ebb91ab9d195c1b489de46362d3bb8e30d8aab08bf217e6f3')

export function discovery(kind: number, sender: bigint, body: Buffer = Buffer.alloc(0)): Buffer {
  const plain = join(uintLe(2, 20 + body.length), uintLe(2, kind), uintLe(8, sender), Buffer.alloc(8), body)
  const cipher = createCipheriv('aes-256-ecb', LAN_KEY, null)
  return join(createHmac('sha256', LAN_KEY).update(plain).digest(), cipher.update(plain), cipher.final())
}

export const discoveryResponse = (sender: bigint, data: Buffer) =>
  discovery(1, sender, join(uintLe(4, 2 * data.length), data.toString('hex')))

/** Like the game, it declares no more than 1140 bytes. */
export const lanSignal = (sender: bigint, recipient: bigint, text: string) =>
  discovery(2, sender, join(uintLe(8, recipient), uintLe(4, Math.min(text.length, 1140)), text))

const base64url = (value: unknown) => Buffer.from(JSON.stringify(value)).toString('base64url')

export const signInToken = (claims: object) =>
  `${base64url({ alg: 'ES384' })}.${base64url(claims)}.${noise('signature', 96).toString('base64url')}`

export function identityLine(token: string): string {
  const assertion = JSON.stringify({ token, fingerprints: `${base64url({ alg: 'ES384' })}..c2lnbmVk` })
  return `a=identity:${btoa(JSON.stringify({ idp: { domain: 'example.test', protocol: 'default' }, assertion }))}`
}

export const sdp = (ufrag: string, password: string, ...lines: string[]) =>
  ['v=0', 'm=application 9 UDP/DTLS/SCTP webrtc-datachannel', `a=ice-ufrag:${ufrag}`, `a=ice-pwd:${password}`, ...lines]
    .map((line) => `${line}\r\n`)
    .join('')
