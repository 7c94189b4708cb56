import type { Side } from '../../model/connection.ts'
import type { KeystreamPosition, Precomputed } from '../../model/handover.ts'
import { COMMON_PROBLEMS, type Finding } from '../../model/problem.ts'
import { deriveKey, type KeyExchange } from '../keys/derivation.ts'
import type { BatchKey, KeyStore } from '../keys/key-store.ts'
import { CHECKSUM_BYTES, type Cipher } from './cipher.ts'
import { cipherModesOf } from './era.ts'
import type { KeystreamSearch, Match } from './keystream-search.ts'
import { Lane } from './lane.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import type { Absence } from './stream-position.ts'

const NO_KEY: Finding = { kind: BATCH_PROBLEMS.noKey, message: 'no key was given' }
const NO_EXCHANGE: Finding = {
  kind: BATCH_PROBLEMS.noExchange,
  message: "a private key needs the Login and the server's handshake, and the capture has not shown both",
}
const UNVERIFIED: Finding = {
  kind: BATCH_PROBLEMS.unverified,
  message: 'no key fits this first encrypted batch: either it is damaged or the keys are wrong',
}
const WRONG_KEY: Finding = { kind: BATCH_PROBLEMS.wrongKey, message: 'no key that was given fits' }
const NO_KEYSTREAM: Finding = {
  kind: BATCH_PROBLEMS.noKeystream,
  message: 'its place in the keystream was not found, as the capture lacks what came before it',
}
const SEARCH_LIMIT: Finding = {
  kind: COMMON_PROBLEMS.stateLimit,
  message: 'the search for its key or its place in the keystream reached the limit of work',
}
const BAD_CHECKSUM: Finding = {
  kind: BATCH_PROBLEMS.checksum,
  message: 'its checksum is wrong, so it was damaged or encrypted out of turn',
}

/** Up to this many failures in a row, every batch is searched for. */
const EAGER_SEARCHES = 4

/** Opens the batches of one connection. The checksum decides which key is the connection's. */
export class Decryptor {
  /** Null until a batch has been opened. */
  cipher: Cipher | null = null
  readonly exchange: KeyExchange = { clientKey: null, serverKey: null, salt: null }
  /** By the index of the sending side. */
  private readonly lanes: readonly Lane[] = [new Lane(), new Lane()]
  /** Batches that no key fitted, although their place in the stream was known. */
  private misfits = 0

  constructor(
    private readonly keys: KeyStore,
    private readonly search: KeystreamSearch,
  ) {}

  /** If this side encrypts at all, it starts with its next batch. */
  begin(side: Side): void {
    this.lanes[side.index].begin()
  }

  skip(side: Side, absence: Absence, isEncrypted: boolean): void {
    const lane = this.lanes[side.index]
    lane.skip(absence, isEncrypted)
    // With the key known, each gap earns a fresh search.
    if (this.cipher !== null) lane.failures = 0
  }

  /** The payload if its checksum is right, or else why it stays closed. `marked` is null for an unknown framing. */
  open(side: Side, ciphertext: Buffer, marked: boolean | null): Buffer | Finding {
    const lane = this.lanes[side.index]
    this.search.begin(ciphertext.length)
    const decrypted =
      this.cipher === null
        ? this.findKey(side, ciphertext, marked)
        : this.decrypt(this.cipher, lane, ciphertext, marked)
    if (decrypted !== null) return decrypted.subarray(0, -CHECKSUM_BYTES)
    lane.passClosed(ciphertext)
    return this.refusal(lane)
  }

  /** Gives what `open` would, if the batch has already been decrypted for the place where it stands. */
  adopt(side: Side, ciphertext: Buffer, decryption: Precomputed['decryption']): Buffer | null {
    if (decryption === null || !this.lanes[side.index].passIfAt(decryption, ciphertext)) return null
    this.search.begin(ciphertext.length)
    return decryption.result
  }

  positionOf(side: Side): KeystreamPosition | null {
    const { isExact, offset, counter } = this.lanes[side.index].position
    return isExact && this.cipher?.mode === 'ctr' ? { key: Uint8Array.from(this.cipher.key), offset, counter } : null
  }

  private decrypt(cipher: Cipher, lane: Lane, ciphertext: Buffer, marked: boolean | null): Buffer | null {
    const inPlace = lane.openInPlace(cipher, ciphertext, this.search.checksums)
    if (inPlace !== null || !isWorthSearching(lane.failures)) return inPlace
    for (const window of lane.likelyPlaces()) {
      const match = this.search.find(cipher, ciphertext, window, marked ?? false)
      if (match !== null) return this.resume(lane, ciphertext, match)
    }
    // A batch that comes after its turn was given up stands in a gap, and does not move the stream.
    for (const gap of lane.gaps) {
      const match = this.search.find(cipher, ciphertext, gap, marked ?? false)
      if (match !== null) return match.decrypted
    }
    return null
  }

  private findKey(side: Side, ciphertext: Buffer, marked: boolean | null): Buffer | null {
    const lane = this.lanes[side.index]
    const { position, failures } = lane
    const modes = cipherModesOf(marked === true ? Infinity : side.connection.protocol)
    // Looking for an unknown place is a hundred times dearer with no marker, so that is tried once, and last.
    const needsMarker = marked ?? (!position.isExact && failures !== EAGER_SEARCHES)
    for (const { bytes: key } of this.keysToTry(side)) {
      if (this.search.isExhausted) break
      for (const mode of modes) {
        const match = this.search.find({ key, mode }, ciphertext, position, needsMarker && mode === 'ctr')
        if (match !== null) return this.resume(lane, ciphertext, match)
      }
    }
    return null
  }

  /** The likeliest first. Keys that were added since the last batch are always tried. */
  private *keysToTry({ connection, index }: Side): Iterable<BatchKey> {
    const { keys } = this
    const lane = this.lanes[index]
    const isThorough = isWorthSearching(lane.failures)
    const first = isThorough ? 0 : lane.keysTried
    lane.keysTried = keys.batchKeys.length
    if (isThorough) {
      const derived = keys.hasPrivateKeys ? deriveKey(keys, this.exchange) : null
      if (derived !== null) yield derived
      for (const { endpoint } of connection.sides) yield* keys.hintedFor(endpoint.text)
    }
    for (let at = first; at < keys.batchKeys.length; at++) yield keys.batchKeys[at]
  }

  private resume(lane: Lane, ciphertext: Buffer, match: Match): Buffer {
    this.cipher = match.cipher
    lane.passFound(ciphertext, match)
    return match.decrypted
  }

  private refusal({ position }: Lane): Finding {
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
