import { createCipheriv, createDecipheriv, type Cipher, type Decipher } from 'node:crypto'
import { CHECKSUM_BYTES, cipherParameters, counterOf, digestOf, type CipherMode } from '../../protocols/batch/cipher.ts'

const MODES: readonly CipherMode[] = ['ctr', 'cfb8']

/** Takes one direction's batches out of the sender's encryption and puts them into the receiver's. */
export class Recipher {
  /** Null until the first encrypted batch, whose checksum shows the mode. Batches before it are clear. */
  private streams: { readonly decipher: Decipher; readonly cipher: Cipher } | null = null
  private counter = 0

  constructor(
    private readonly senderKey: Buffer,
    private readonly receiverKey: Buffer,
  ) {}

  /** `see` is shown the clear payload. */
  pass(sent: Buffer, see: (payload: Buffer) => void): Buffer {
    const streams = (this.streams ??= this.streamsThatOpen(sent))
    const bytes = streams?.decipher.update(sent) ?? sent
    const end = streams === null ? bytes.length : bytes.length - CHECKSUM_BYTES
    const payload = bytes.subarray(0, Math.max(end, 0))
    see(payload)
    if (streams === null) return sent
    // Only the difference between the two right checksums is applied, so a wrong one stays wrong.
    const [old, fresh] = [this.senderKey, this.receiverKey].map((key) => digestOf(payload, key, this.counter))
    if (end >= 0)
      for (let at = 0; at < CHECKSUM_BYTES; at++) bytes[end + at] ^= old.charCodeAt(at) ^ fresh.charCodeAt(at)
    this.counter++
    return streams.cipher.update(bytes)
  }

  private streamsThatOpen(sent: Buffer): Recipher['streams'] {
    const decipher = (mode: CipherMode): Decipher =>
      createDecipheriv(...cipherParameters({ key: this.senderKey, mode }))
    const mode = MODES.find((each) => counterOf(decipher(each).update(sent), this.senderKey, 0) === 0)
    if (mode === undefined) return null
    return { decipher: decipher(mode), cipher: createCipheriv(...cipherParameters({ key: this.receiverKey, mode })) }
  }
}
