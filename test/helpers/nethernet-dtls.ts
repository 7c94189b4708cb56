// The sending half of DTLS 1.2 and 1.3, written from the RFCs with no code of the product's.
import { createCipheriv, createHmac } from 'node:crypto'
import { hex, join, noise, uint } from './nethernet-wire.ts'

const CIPHERS: Record<number, [cipher: string, keyBytes: number, hash: string]> = {
  0xc02b: ['aes-128-gcm', 16, 'sha256'],
  0xc030: ['aes-256-gcm', 32, 'sha384'],
  0xcca9: ['chacha20-poly1305', 32, 'sha256'],
  0x1301: ['aes-128-gcm', 16, 'sha256'],
  0x1302: ['aes-256-gcm', 32, 'sha384'],
  0x1303: ['chacha20-poly1305', 32, 'sha256'],
}
export const SUITES = Object.keys(CIPHERS).map(Number)

export const handshakeMessage = (type: number, body: Buffer, sequence = 0) =>
  join(uint(1, type), uint(3, body.length), uint(2, sequence), uint(3, 0), uint(3, body.length), body)

export const jsonRecord = (type: number, epoch: number, sequence: number, body: Buffer) =>
  join(uint(1, type), hex('fefd'), uint(2, epoch), uint(6, sequence), uint(2, body.length), body)

const xor = (a: Buffer, b: Buffer) => Buffer.from(a.map((byte, at) => byte ^ b[at]))

/** One end of a handshake. Both ends must have the same `name`. A suite that is not listed is sealed as 0xc02b. */
export class DtlsEnd {
  readonly keyLog: string
  /** DTLS 1.3 only: an 8-bit sequence number and no length. */
  shortHeaders = false
  sequence = 0
  private clearSequence = 0
  private epoch = 3
  private secret: Buffer
  private keys: Buffer[] | null = null
  private readonly randoms: Buffer[]
  private readonly cipher: (typeof CIPHERS)[number]
  private readonly is13: boolean

  constructor(
    name: string,
    private readonly isClient: boolean,
    private readonly suite: number,
  ) {
    this.cipher = CIPHERS[suite] ?? CIPHERS[0xc02b]
    this.is13 = suite >> 8 === 0x13
    this.randoms = [noise(`${name} client`, 32), noise(`${name} server`, 32)]
    const label = this.is13 ? `${isClient ? 'CLIENT' : 'SERVER'}_TRAFFIC_SECRET_0` : 'CLIENT_RANDOM'
    this.secret = noise(`${name} ${label}`, this.is13 && this.cipher[2] === 'sha256' ? 32 : 48)
    this.keyLog = `${label} ${this.randoms[0].toString('hex')} ${this.secret.toString('hex')}\n`
  }

  hello(): Buffer {
    const suite = uint(2, this.suite)
    const body = this.isClient
      ? join(hex('fefd'), this.randoms[0], hex('00 00 0002'), suite, hex('0100'))
      : join(hex('fefd'), this.randoms[1], hex('00'), suite, hex(this.is13 ? '00 0006 002b 0002 fefc' : '00'))
    return this.clear(22, handshakeMessage(this.isClient ? 1 : 2, body))
  }

  clear(type: number, content: Buffer): Buffer {
    return jsonRecord(type, 0, this.clearSequence++, content)
  }

  seal(type: number, content: Buffer): Buffer {
    return this.is13 ? this.seal13(type, content) : this.seal12(type, content)
  }

  /** Gives the KeyUpdate, and moves to the next epoch. */
  updateKeys(): Buffer {
    const record = this.seal(22, handshakeMessage(24, hex('00'), 5))
    this.secret = this.expand('traffic upd', this.secret.length)
    this.keys = null
    this.sequence = 0
    this.epoch++
    return record
  }

  private seal12(type: number, content: Buffer): Buffer {
    const [key, iv] = (this.keys ??= this.keyBlock())
    const number = join(uint(2, 1), uint(6, this.sequence))
    const explicit = iv.length === 4 ? uint(8, this.sequence + 77) : hex('')
    const nonce = iv.length === 4 ? join(iv, explicit) : xor(iv, join(uint(4, 0), number))
    const additional = join(number, uint(1, type), hex('fefd'), uint(2, content.length))
    return jsonRecord(type, 1, this.sequence++, join(explicit, this.encrypt(key, nonce, additional, content)))
  }

  private keyBlock(): Buffer[] {
    const [cipher, keyBytes] = this.cipher
    const ivBytes = cipher === 'chacha20-poly1305' ? 12 : 4
    const seed = join('key expansion', this.randoms[1], this.randoms[0])
    let chain: Buffer = seed
    const block = join(...[1, 2, 3].map(() => this.hmac(join((chain = this.hmac(chain)), seed))))
    const cut = (start: number, size: number) => block.subarray(start + (this.isClient ? 0 : size)).subarray(0, size)
    return [cut(0, keyBytes), cut(2 * keyBytes, ivBytes)]
  }

  private seal13(type: number, content: Buffer): Buffer {
    const [cipher, keyBytes] = this.cipher
    this.keys ??= [this.expand('key', keyBytes), this.expand('iv', 12), this.expand('sn', keyBytes)]
    const [key, iv, maskKey] = this.keys
    const inner = join(content, Buffer.of(type, 0, 0))
    const first = uint(1, (this.shortHeaders ? 0x20 : 0x2c) | (this.epoch & 3))
    const number = uint(this.shortHeaders ? 1 : 2, this.sequence)
    const length = this.shortHeaders ? hex('') : uint(2, inner.length + 16)
    const sealed = this.encrypt(key, xor(iv, uint(12, this.sequence++)), join(first, number, length), inner)
    const sample = sealed.subarray(0, 16)
    const mask = cipher.startsWith('aes')
      ? createCipheriv(cipher.replace('gcm', 'ecb'), maskKey, null).update(sample)
      : createCipheriv('chacha20', maskKey, sample).update(Buffer.alloc(64))
    return join(first, xor(number, mask), length, sealed)
  }

  private expand(label: string, length: number): Buffer {
    const info = join(uint(2, length), uint(1, 6 + label.length), 'dtls13', label, hex('00'))
    return this.hmac(join(info, hex('01'))).subarray(0, length)
  }

  private hmac(data: Buffer): Buffer {
    return createHmac(this.cipher[2], this.secret).update(data).digest()
  }

  private encrypt(key: Buffer, nonce: Buffer, additional: Buffer, content: Buffer): Buffer {
    const cipher = createCipheriv(this.cipher[0] as 'aes-128-gcm', key, nonce, { authTagLength: 16 })
    return join(cipher.setAAD(additional).update(content), cipher.final(), cipher.getAuthTag())
  }
}
