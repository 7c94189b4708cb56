import type { KeyStore } from '../keys/key-store.ts'
import { decipherAt, type Cipher, type CipherMode } from './cipher.ts'
import { MARKERS } from './unpack.ts'

/**
 * How the client's first encrypted batch starts where there is no marker. It is always the same two bytes, `01 04`:
 * bare, as a stored, fixed or dynamic block of DEFLATE, as Snappy, or with zlib's header.
 */
const UNMARKED_STARTS: readonly number[] = [0x00, 0x01, 0x62, 0x63, 0x04, 0x05, 0x02, 0x78]

/** Sorts keys by the first byte of their keystream, so that a connection's first batch rules out most of them unhashed. */
export class KeyIndex {
  private readonly byMode = new Map<CipherMode, { indexed: number; readonly buckets: Buffer[][] }>()

  constructor(private readonly keys: KeyStore) {}

  /** The keys under which a stream's first batch starts as it should. With a marker, no other key can fit. */
  candidates(mode: CipherMode, ciphertext: Buffer, marked: boolean): Cipher[] {
    const { batchKeys } = this.keys
    const index = this.byMode.get(mode) ?? { indexed: 0, buckets: Array.from({ length: 256 }, (): Buffer[] => []) }
    this.byMode.set(mode, index)
    for (; index.indexed < batchKeys.length; index.indexed++) {
      const key = batchKeys[index.indexed]
      index.buckets[decipherAt({ key, mode }, 0).update(Buffer.of(0))[0]].push(key)
    }
    const starts = marked ? [...MARKERS.keys()] : UNMARKED_STARTS
    return starts.flatMap((start) => index.buckets[start ^ ciphertext[0]].map((key) => ({ key, mode })))
  }
}
