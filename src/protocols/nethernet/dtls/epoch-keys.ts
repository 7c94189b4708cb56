import { createCipheriv, createDecipheriv, createHmac, type CipherGCMTypes } from 'node:crypto'
import { PLAIN_HEADER_BYTES, sequenceBytes, type WireRecord } from './framing.ts'
import type { Suite } from './suites.ts'

const TAG_BYTES = 16
const NONCE_BYTES = 12
const MASK_SAMPLE_BYTES = 16

export interface Plaintext {
  readonly type: number
  readonly epoch: number
  readonly sequence: number
  readonly content: Buffer
}

/** Decrypts the records that one end sends in one epoch. */
export interface EpochKeys {
  /** What the keys were made from. */
  readonly secret: Buffer
  /** Null if the record fails authentication. */
  open(record: WireRecord): Plaintext | null
}

/** RFC 5246 sections 5 and 6.3, with the nonces of RFC 5288 and RFC 7905. `randoms` is the server's, then the client's. */
export function dtls12Keys(suite: Suite, secret: Buffer, randoms: Buffer, isClient: boolean): EpochKeys {
  const ivBytes = suite.cipher === 'chacha20-poly1305' ? NONCE_BYTES : 4
  const explicitBytes = NONCE_BYTES - ivBytes
  const seed = Buffer.concat([Buffer.from('key expansion'), randoms])
  let block: Buffer = Buffer.alloc(0)
  for (let chain: Buffer = seed; block.length < 2 * (suite.keyBytes + ivBytes);) {
    chain = hmac(suite, secret, chain)
    block = Buffer.concat([block, hmac(suite, secret, Buffer.concat([chain, seed]))])
  }
  const key = block.subarray(isClient ? 0 : suite.keyBytes).subarray(0, suite.keyBytes)
  const iv = block.subarray(2 * suite.keyBytes + (isClient ? 0 : ivBytes)).subarray(0, ivBytes)
  const nonce = Buffer.alloc(NONCE_BYTES)
  const additional = Buffer.alloc(PLAIN_HEADER_BYTES)

  function open({ bytes, plain }: WireRecord): Plaintext | null {
    const sealed = bytes.subarray(PLAIN_HEADER_BYTES + explicitBytes)
    if (plain === null || sealed.length < TAG_BYTES) return null
    // Epoch and sequence number, type and version, the plaintext's length.
    bytes.copy(additional, 0, 3, 11)
    bytes.copy(additional, 8, 0, 3)
    additional.writeUInt16BE(sealed.length - TAG_BYTES, 11)
    iv.copy(nonce)
    if (explicitBytes > 0) bytes.copy(nonce, ivBytes, PLAIN_HEADER_BYTES)
    else for (let at = 0; at < 8; at++) nonce[4 + at] ^= additional[at]
    const content = unseal(suite, key, nonce, additional, sealed)
    return content && { type: plain.type, epoch: plain.epoch, sequence: plain.sequence, content }
  }
  return { secret, open }
}

/** RFC 9147 section 4. */
export function dtls13Keys(suite: Suite, secret: Buffer, epoch: number): EpochKeys {
  const key = expandLabel(suite, secret, 'key', suite.keyBytes)
  const iv = expandLabel(suite, secret, 'iv', NONCE_BYTES)
  const maskOf = sequenceMask(suite, expandLabel(suite, secret, 'sn', suite.keyBytes))
  const nonce = Buffer.alloc(NONCE_BYTES)
  let expected = 0
  let failures = 0

  function unsealAt(sequence: number, header: Buffer, sealed: Buffer): Buffer | null {
    nonce.fill(0).writeUIntBE(sequence, NONCE_BYTES - 6, 6)
    for (let at = 0; at < NONCE_BYTES; at++) nonce[at] ^= iv[at]
    return unseal(suite, key, nonce, header, sealed)
  }

  function open({ bytes, headerBytes, plain }: WireRecord): Plaintext | null {
    const sealed = bytes.subarray(headerBytes)
    if (plain !== null || sealed.length < MASK_SAMPLE_BYTES) return null
    const header = Buffer.from(bytes.subarray(0, headerBytes))
    const width = sequenceBytes(header)
    const mask = maskOf(sealed.subarray(0, MASK_SAMPLE_BYTES))
    for (let at = 0; at < width; at++) header[1 + at] ^= mask[at]
    const modulus = 256 ** width
    let sequence = nearest(expected, header.readUIntBE(1, width), modulus)
    let inner = unsealAt(sequence, header, sealed)
    for (let left = inner === null ? wrapsToTry(++failures) : 0; inner === null && left > 0; left--) {
      inner = unsealAt((sequence += modulus), header, sealed)
    }
    if (inner === null) return null
    failures = 0
    expected = Math.max(expected, sequence + 1)
    // The content, its real type, then any number of zeros.
    const typeAt = inner.findLastIndex((byte) => byte !== 0)
    return { type: inner[typeAt] ?? 0, epoch, sequence, content: inner.subarray(0, Math.max(typeAt, 0)) }
  }
  return { secret, open }
}

/** The secret of the epoch that a KeyUpdate starts. */
export function nextSecret(suite: Suite, secret: Buffer): Buffer {
  return expandLabel(suite, secret, 'traffic upd', secret.length)
}

/** How many wraps of the short sequence number to try after a gap. It backs off exponentially, and tries more each time. */
function wrapsToTry(failuresInARow: number): number {
  return (failuresInARow & (failuresInARow - 1)) === 0 ? 4 * failuresInARow : 0
}

/** The number nearest to `expected` that ends in `low`. */
function nearest(expected: number, low: number, modulus: number): number {
  return low + modulus * Math.max(0, Math.round((expected - low) / modulus))
}

function sequenceMask(suite: Suite, key: Buffer): (sample: Buffer) => Buffer {
  if (suite.cipher === 'chacha20-poly1305') {
    return (sample) => createCipheriv('chacha20', key, sample).update(Buffer.alloc(2))
  }
  const blocks = createCipheriv(`aes-${suite.keyBytes * 8}-ecb`, key, null)
  return (sample) => blocks.update(sample)
}

/** HKDF-Expand-Label with no context, for at most one hash of output. node:crypto has no HKDF that only expands. */
function expandLabel(suite: Suite, secret: Buffer, label: string, length: number): Buffer {
  const name = Buffer.from(`dtls13${label}`)
  return hmac(suite, secret, Buffer.of(0, length, name.length, ...name, 0, 1)).subarray(0, length)
}

function hmac(suite: Suite, secret: Buffer, data: Buffer): Buffer {
  return createHmac(suite.hash, secret).update(data).digest()
}

function unseal(suite: Suite, key: Buffer, nonce: Buffer, additional: Buffer, sealed: Buffer): Buffer | null {
  const decipher = createDecipheriv(suite.cipher as CipherGCMTypes, key, nonce, { authTagLength: TAG_BYTES })
  decipher.setAAD(additional).setAuthTag(sealed.subarray(-TAG_BYTES))
  const content = decipher.update(sealed.subarray(0, -TAG_BYTES))
  try {
    decipher.final()
    return content
  } catch {
    return null
  }
}
