import type { Decipher } from 'node:crypto'
import { NO_BYTES } from '../../support/bytes.ts'

const ZEROS = Buffer.alloc(4096)
const SHORT_BATCH = 512

/**
 * AES-CTR that makes its keystream 4 KiB ahead. Most batches are a few dozen bytes, and a call into OpenSSL for each
 * took a tenth of the worker's time.
 */
export class BufferedCtr {
  private keystream: Buffer = NO_BYTES
  private used = 0

  constructor(private readonly decipher: Decipher) {}

  update(ciphertext: Buffer): Buffer {
    const { length } = ciphertext
    const clear = Buffer.allocUnsafe(length)
    for (let at = 0; at < length;) {
      if (this.used === this.keystream.length) {
        if (length - at > SHORT_BATCH) {
          clear.set(this.decipher.update(ciphertext.subarray(at)), at)
          break
        }
        this.keystream = this.decipher.update(ZEROS)
        this.used = 0
      }
      const { keystream } = this
      const shift = this.used - at
      const end = Math.min(length, keystream.length - shift)
      for (; at < end; at++) clear[at] = ciphertext[at] ^ keystream[at + shift]
      this.used = at + shift
    }
    return clear
  }
}
