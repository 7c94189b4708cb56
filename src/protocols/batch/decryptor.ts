import type { Side } from '../../model/connection.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../model/problem.ts'
import { deriveKey, type KeyExchange } from '../keys/derivation.ts'
import type { BatchKey, KeyStore } from '../keys/key-store.ts'
import { CHECKSUM_BYTES, type Cipher } from './cipher.ts'
import { cipherModesOf, type Era } from './era.ts'
import type { KeystreamSearch, Match } from './keystream-search.ts'
import { CipherStream } from './cipher-stream.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import type { MissingBatches } from './stream-position.ts'

const NO_KEY = problem(BATCH_PROBLEMS.noKey, 'no key was given')
const NO_EXCHANGE = problem(
  BATCH_PROBLEMS.noExchange,
  "a private key needs the Login and the server's handshake, and the capture has not shown both",
)
const UNVERIFIED = problem(
  BATCH_PROBLEMS.unverified,
  'no key fits this first encrypted batch: either it is damaged or the keys are wrong',
)
const WRONG_KEY = problem(BATCH_PROBLEMS.wrongKey, 'no key that was given fits')
const NO_KEYSTREAM = problem(
  BATCH_PROBLEMS.noKeystream,
  'its place in the keystream was not found, as the capture lacks what came before it',
)
const SEARCH_LIMIT = problem(
  COMMON_PROBLEMS.stateLimit,
  'the search for its key or its place in the keystream reached the limit of work',
)
const BAD_CHECKSUM = problem(
  BATCH_PROBLEMS.checksum,
  'its checksum is wrong, so it was damaged or encrypted out of turn',
)

/** Up to this many failures in a row, every batch is searched for. */
const EAGER_SEARCHES = 4

/** Decrypts the batches of one connection. The checksum decides which key is the connection's. */
export class Decryptor {
  /** Null until a batch has been opened. */
  cipher: Cipher | null = null
  readonly exchange: KeyExchange = { clientKey: null, serverKey: null, salt: null }
  /** By the index of the sending side. */
  private readonly streams: readonly CipherStream[] = [new CipherStream(), new CipherStream()]
  /** Batches that no key fitted, although their place in the stream was known. */
  private misfits = 0

  constructor(
    private readonly keys: KeyStore,
    private readonly search: KeystreamSearch,
  ) {}

  /** If this side encrypts at all, it starts with its next batch. */
  begin(side: Side): void {
    this.streams[side.index].begin()
  }

  skip(side: Side, missing: MissingBatches, isEncrypted: boolean): void {
    const stream = this.streams[side.index]
    stream.skip(missing, isEncrypted)
    // With the key known, each gap gets a fresh search.
    if (this.cipher !== null) stream.failures = 0
  }

  /** The payload if its checksum is right, or else why it stays undecrypted. */
  open(side: Side, ciphertext: Buffer, era: Era): Buffer | Problem {
    const marked = era.isMarked
    const stream = this.streams[side.index]
    this.search.begin(ciphertext.length)
    const decrypted =
      this.cipher === null ? this.findKey(side, ciphertext, era) : this.decrypt(this.cipher, stream, ciphertext, marked)
    if (decrypted !== null) return decrypted.subarray(0, -CHECKSUM_BYTES)
    stream.passUndecrypted(ciphertext)
    return this.refusal(stream)
  }

  private decrypt(cipher: Cipher, stream: CipherStream, ciphertext: Buffer, marked: boolean | null): Buffer | null {
    const inPlace = stream.openInPlace(cipher, ciphertext, this.search.checksums)
    if (inPlace !== null || !isWorthSearching(stream.failures)) return inPlace
    for (const window of stream.likelyPlaces()) {
      const match = this.search.find(cipher, ciphertext, window, marked ?? false)
      if (match !== null) return this.resume(stream, ciphertext, match)
    }
    // A batch that comes after its turn was given up stands in a gap, and does not move the stream.
    for (const gap of stream.gaps) {
      const match = this.search.find(cipher, ciphertext, gap, marked ?? false)
      if (match !== null) return match.decrypted
    }
    return null
  }

  private findKey(side: Side, ciphertext: Buffer, { isMarked: marked, assumedProtocol }: Era): Buffer | null {
    const stream = this.streams[side.index]
    const { position, failures } = stream
    const modes = cipherModesOf(marked === true ? Infinity : assumedProtocol)
    // Looking for an unknown place is a hundred times dearer with no marker, so that is tried once, and last.
    const needsMarker = marked ?? (!position.isExact && failures !== EAGER_SEARCHES)
    for (const { bytes: key } of this.keysToTry(side)) {
      if (this.search.isExhausted) break
      for (const mode of modes) {
        const match = this.search.find({ key, mode }, ciphertext, position, needsMarker && mode === 'ctr')
        if (match !== null) return this.resume(stream, ciphertext, match)
      }
    }
    return null
  }

  /** The likeliest first. Keys that were added since the last batch are always tried. */
  private *keysToTry({ connection, index }: Side): Iterable<BatchKey> {
    const { keys } = this
    const stream = this.streams[index]
    const isThorough = isWorthSearching(stream.failures)
    const first = isThorough ? 0 : stream.keysTried
    stream.keysTried = keys.batchKeys.length
    if (isThorough) {
      const derived = keys.hasPrivateKeys ? deriveKey(keys, this.exchange) : null
      if (derived !== null) yield derived
      for (const { endpoint } of connection.sides) yield* keys.hintedFor(endpoint.text)
    }
    for (let at = first; at < keys.batchKeys.length; at++) yield keys.batchKeys[at]
  }

  private resume(stream: CipherStream, ciphertext: Buffer, match: Match): Buffer {
    this.cipher = match.cipher
    stream.passFound(ciphertext, match)
    return match.decrypted
  }

  private refusal({ position }: CipherStream): Problem {
    const { keys, exchange } = this
    if (this.cipher === null && keys.batchKeys.length === 0) {
      if (!keys.hasPrivateKeys) return NO_KEY
      if (exchange.clientKey === null || exchange.serverKey === null) return NO_EXCHANGE
    }
    if (this.cipher !== null && position.isExact) return BAD_CHECKSUM
    if (this.search.isExhausted) return SEARCH_LIMIT
    if (this.cipher !== null) return NO_KEYSTREAM
    // A key is called wrong only once it has failed at the right place, and more often than damage would explain.
    if (position.isExact) this.misfits++
    return this.misfits > 1 ? WRONG_KEY : position.isExact ? UNVERIFIED : NO_KEYSTREAM
  }
}

/** A search that keeps failing is repeated ever more rarely: after 8 failures, then 16 and so on. */
function isWorthSearching(failures: number): boolean {
  return failures <= EAGER_SEARCHES || (failures & (failures - 1)) === 0
}
