import { createCipheriv, createDecipheriv, type Cipher, type Decipher } from 'node:crypto'
import { CHECKSUM_BYTES, cipherParameters, counterOf, digestOf, type CipherMode } from '../protocols/batch/cipher.ts'
import type { ClearBatch } from './clear-batch.ts'
import type { BatchMessage } from './link.ts'

const MODES: readonly CipherMode[] = ['ctr', 'cfb8']
const RIGHT_CHECKSUM = Buffer.alloc(CHECKSUM_BYTES)

/** Both directions of a RakNet connection's encryption. */
export class BatchCipher {
  private cipher: Cipher | null = null
  /** Null until the first encrypted batch, whose checksum reveals the mode. Earlier batches are not encrypted. */
  private decipher: Decipher | null = null
  private sent = 0
  private received = 0

  constructor(
    private readonly key: Buffer,
    /** The usual mode of the game's version. It is replaced by the mode that the peer turns out to use. */
    private mode: CipherMode,
  ) {}

  decrypt(message: BatchMessage): ClearBatch {
    this.decipher ??= this.findDecipher(message.payload)
    if (this.decipher === null) return { ...message, encryption: null }
    const bytes = this.decipher.update(message.payload)
    const payload = bytes.subarray(0, -CHECKSUM_BYTES)
    const checksumError = this.xorChecksum(bytes.subarray(payload.length), payload, this.received++)
    return { ...message, payload, encryption: { mode: this.mode, checksumError } }
  }

  encrypt(batch: ClearBatch): BatchMessage {
    const { payload, encryption } = batch
    if (encryption === null) return batch
    this.cipher ??= createCipheriv(...cipherParameters({ key: this.key, mode: encryption?.mode ?? this.mode }))
    const checksum = this.xorChecksum(encryption?.checksumError ?? RIGHT_CHECKSUM, payload, this.sent++)
    return { ...batch, payload: this.cipher.update(Buffer.concat([payload, checksum])) }
  }

  private findDecipher(ciphertext: Buffer): Decipher | null {
    const start = (mode: CipherMode): Decipher => createDecipheriv(...cipherParameters({ key: this.key, mode }))
    const found = MODES.find((mode) => counterOf(start(mode).update(ciphertext), this.key, 0) === 0)
    return found === undefined ? null : start((this.mode = found))
  }

  private xorChecksum(bytes: Buffer, payload: Buffer, counter: number): Buffer {
    const digest = digestOf(payload, this.key, counter)
    return Buffer.from(bytes.map((byte, at) => byte ^ digest.charCodeAt(at)))
  }
}
