// The wire form is E(payload, checksum), with checksum = SHA-256(u64 LE counter, payload, key)[0..8].
import { createDecipheriv, hash, type Decipher } from 'node:crypto'
import { ReusedBuffer } from '../../support/bytes.ts'

export type CipherMode = 'ctr' | 'cfb8'

export const CHECKSUM_BYTES = 8
export const BLOCK = 16
const COUNTER_BYTES = 8
const KEY_BYTES = 32

export interface Cipher {
  readonly key: Buffer
  readonly mode: CipherMode
}

/** A position in one direction's cipher stream, which continues from batch to batch. */
export interface CipherPosition {
  readonly offset: number
  readonly counter: number
  /** The last block of ciphertext before it, or all if there was less, in Latin-1. It is the whole state of CFB8. */
  readonly tail: string
}

/** The arguments that make a Node cipher start at the block that contains `offset`. */
export function cipherParameters(
  { key, mode }: Cipher,
  offset: number = 0,
  tail: string = '',
): [algorithm: string, key: Buffer, iv: Buffer] {
  if (mode === 'cfb8')
    return ['aes-256-cfb8', key, Buffer.from(key.toString('latin1', 0, BLOCK) + tail, 'latin1').subarray(-BLOCK)]
  // The game's CTR is GCM without its tag, and GCM's data starts at block 2.
  const iv = Buffer.from(key.subarray(0, BLOCK))
  iv.writeUInt32BE((2 + Math.floor(offset / BLOCK)) % 2 ** 32, 12)
  return ['aes-256-ctr', key, iv]
}

export function decipherAt(cipher: Cipher, offset: number, tail: string = ''): Decipher {
  const decipher = createDecipheriv(...cipherParameters(cipher, offset, tail))
  if (cipher.mode === 'ctr') decipher.update(Buffer.alloc(offset % BLOCK))
  return decipher
}

/** Hashing one reused buffer lets a search try each counter without copying the batch again. */
const hashInput = new ReusedBuffer()

/** The SHA-256 digest in Latin-1. A batch's checksum is its start. */
export function digestOf(payload: Buffer, key: Buffer, counter: number): string {
  return digestAt(inputFor(payload, payload.length, key), counter)
}

/** The counter from `highest` down to `lowest` under which the decrypted bytes end in their own checksum, or -1. */
export function counterOf(decrypted: Buffer, key: Buffer, highest: number, lowest: number = highest): number {
  const payloadLength = decrypted.length - CHECKSUM_BYTES
  if (payloadLength < 0) return -1
  const input = inputFor(decrypted, payloadLength, key)
  for (let counter = highest; counter >= lowest; counter--) {
    const digest = digestAt(input, counter)
    let same = 0
    while (same < CHECKSUM_BYTES && digest.charCodeAt(same) === decrypted[payloadLength + same]) same++
    if (same === CHECKSUM_BYTES) return counter
  }
  return -1
}

/** Room for the counter, and then the payload and the key. */
function inputFor(bytes: Buffer, payloadLength: number, key: Buffer): Buffer {
  const input = hashInput.take(COUNTER_BYTES + payloadLength + KEY_BYTES)
  input.set(bytes, COUNTER_BYTES)
  input.set(key, COUNTER_BYTES + payloadLength)
  return input
}

function digestAt(input: Buffer, counter: number): string {
  input.writeUInt32LE(counter % 2 ** 32, 0)
  input.writeUInt32LE(Math.floor(counter / 2 ** 32), 4)
  return hash('sha256', input, 'binary')
}
