import type { Side } from '../../model/connection.ts'
import { COMMON_PROBLEMS, problem, type Problem } from '../../model/problem.ts'
import { LIMITS } from '../../support/limits.ts'
import { deriveKey, type HandshakeValues } from '../keys/derivation.ts'
import type { KeyStore } from '../keys/key-store.ts'
import { CipherStream } from './cipher-stream.ts'
import { CHECKSUM_BYTES, decipherAt, type Cipher } from './cipher.ts'
import { cipherModesOf, type FramingState } from './framing-state.ts'
import type { KeyIndex } from './key-index.ts'
import { BatchSequence, type Budget, type KeystreamSearch, type Match, type SearchWindow } from './keystream-search.ts'
import { PositionSearch, UNLIMITED, type Attempt, type SearchBudgets } from './position-search.ts'
import { BATCH_PROBLEMS } from './problems.ts'
import type { MissingBatches } from './stream-position.ts'
import type { Successors } from './waiting-batches.ts'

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
  'its position in the keystream was not found, as the capture lacks what came before it',
)
const OUT_OF_BUDGET = problem(
  COMMON_PROBLEMS.stateLimit,
  'the search for its key or its position in the keystream reached the limit of work',
)
const BAD_CHECKSUM = problem(
  BATCH_PROBLEMS.checksum,
  'its checksum is wrong, so it was damaged or encrypted out of turn',
)

/** Up to this many failures in a row, every batch is searched for. */
const EAGER_SEARCHES = 4
/** The compression markers of six consecutive batches rule out every wrong offset in 256 MiB. */
const SUCCESSORS = 5
/** With a known key, a gap up to this size is searched with one batch, without waiting for later batches. */
const SHORT_GAP_BYTES = 64 * 1024
/** This many keys are tried on a batch even if the budget is empty. */
const FEW_KEYS = 8

/** What the decryptors of all connections share. */
export interface DecryptionServices {
  readonly keys: KeyStore
  readonly keyIndex: KeyIndex
  readonly search: KeystreamSearch
  readonly budgets: SearchBudgets
}

/** An encrypted batch to decrypt. `successors` gives the batches that came after it. */
export interface Ciphertext {
  readonly side: Side
  readonly bytes: Buffer
  readonly mayWait: boolean
  successors(most: number): Successors
}

/** Decrypts the batches of one connection. The checksum decides which key is the connection's. */
export class Decryptor {
  /** Null until a batch has been decrypted. */
  cipher: Cipher | null = null
  readonly exchange: HandshakeValues = { clientKey: null, serverKey: null, salt: null }
  /** The cipher stream of each direction, indexed by the sending side. */
  private readonly streams: readonly CipherStream[] = [new CipherStream(), new CipherStream()]
  /** How often every key has failed at a known position. */
  private misfits = 0
  /** A connection waits for its key only once, so that live output does not lag for good. */
  private hasWaitedForKey = false

  constructor(
    private readonly services: DecryptionServices,
    private readonly framing: FramingState,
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

  /** True if the checksum proves that this side sent no batch between the last one and this. */
  isNext(side: Side, ciphertext: Buffer): boolean {
    return this.cipher !== null && this.streams[side.index].isNext(this.cipher, ciphertext)
  }

  /** Returns the payload, or the reason why it stays undecrypted, or null if the caller should try again later. */
  open(batch: Ciphertext): Buffer | Problem | null {
    const { side, bytes } = batch
    const { budgets, keys } = this.services
    const stream = this.streams[side.index]
    const inPlace = (): Buffer | null => this.cipher && stream.openInPlace(this.cipher, bytes)
    budgets.beginBatch(bytes.length)
    let decrypted = inPlace()
    if (decrypted === null) {
      if (this.cipher === null && stream.keyCount !== keys.size) stream.forgetSearches(keys.size)
      if (this.cipher === null) this.findKey(side, stream, bytes)
      if (this.isLost(stream) && this.findPosition(stream, batch) === 'wait') return null
      decrypted = inPlace() ?? this.searchNearby(stream, bytes)
    }
    if (decrypted !== null) return decrypted.subarray(0, -CHECKSUM_BYTES)
    if (this.cipher === null && keys.mayGrow && batch.mayWait && !this.hasWaitedForKey) return null
    this.hasWaitedForKey = true
    const why = this.whyUndecrypted(stream)
    stream.passUndecrypted(bytes)
    if (isWorthSearching(stream.failures)) stream.repeatFinishedSearches(keys.batchKeys.length)
    return why
  }

  /** Tries keys that need no offset search: at a known position, or under CFB8, which needs only the last block. */
  private findKey(side: Side, stream: CipherStream, ciphertext: Buffer): void {
    const { keys, keyIndex, budgets, search } = this.services
    const { position } = stream
    const marked = this.framing.isMarked
    const allModes = cipherModesOf(marked === true ? Infinity : this.framing.assumedProtocol)
    const modes = allModes.filter((mode) => position.isExact || mode === 'cfb8')
    const fits = (cipher: Cipher, budget: Budget): boolean =>
      this.adopt(stream, position, search.find(cipher, ciphertext, position, false, budget))
    const keyFits = (key: Buffer, budget: Budget): boolean => modes.some((mode) => fits({ key, mode }, budget))
    const free = position.isExact ? UNLIMITED : budgets.likely
    const { batchKeys } = keys
    if (modes.length === 0 || ciphertext.length < CHECKSUM_BYTES) return void (stream.keysTried = batchKeys.length)
    if (!stream.hasTriedLikelyKeys) {
      stream.hasTriedLikelyKeys = true
      if (this.likelyKeys(side).some((key) => keyFits(key, free))) return
      if (position.isExact && position.offset === 0 && batchKeys.length > FEW_KEYS) {
        const candidates = modes.flatMap((mode) => keyIndex.candidates(mode, ciphertext, marked === true))
        if (candidates.some((cipher) => fits(cipher, free))) return
        if (marked === true) stream.keysTried = batchKeys.length
      }
    }
    const budget = position.isExact ? budgets.keyTrials : budgets.speculative
    for (let tried = 0; stream.keysTried < batchKeys.length && (tried < FEW_KEYS || budget.left > 0); tried++) {
      if (keyFits(batchKeys[stream.keysTried++], tried < FEW_KEYS ? free : budget)) return
    }
  }

  /** The key that a private key gives, and those that were logged for either address. */
  private likelyKeys({ connection }: Side): Buffer[] {
    const { keys } = this.services
    const derived = keys.hasPrivateKeys ? deriveKey(keys, this.exchange) : null
    const hinted = connection.sides.flatMap(({ endpoint }) => [...keys.hintedFor(endpoint.text)])
    return derived === null ? hinted : [derived, ...hinted]
  }

  /** Whether the stream's position in AES-CTR is too uncertain for `searchNearby`. */
  private isLost({ position }: CipherStream): boolean {
    if (this.cipher !== null) return this.cipher.mode === 'ctr' && position.moreBytes > SHORT_GAP_BYTES
    const { batchKeys, hasPrivateKeys } = this.services.keys
    return (
      !position.isExact &&
      (batchKeys.length > 0 || hasPrivateKeys) &&
      cipherModesOf(this.framing.assumedProtocol).includes('ctr')
    )
  }

  private findPosition(stream: CipherStream, batch: Ciphertext): 'wait' | 'searched' {
    const marked = this.framing.isMarked
    // The other side may have found the key since this search began.
    if (stream.positionSearch === null || stream.searchedCipher !== this.cipher) {
      if (batch.bytes.length < CHECKSUM_BYTES) return 'searched'
      const { ciphertexts, isFinal } = batch.successors(SUCCESSORS)
      if (marked !== false && !isFinal && batch.mayWait) return 'wait'
      const run = new BatchSequence([batch.bytes, ...ciphertexts])
      stream.positionSearch = new PositionSearch(
        this.services.search,
        run,
        stream.position.snapshot(),
        this.attempts(batch.side),
      )
      stream.searchedCipher = this.cipher
    }
    this.adopt(stream, stream.positionSearch.window, stream.positionSearch.resume())
    return 'searched'
  }

  /** The cheapest attempts come first. Without a compression marker, each offset costs thousands of times as much. */
  private attempts(side: Side): Attempt[] {
    const { keys, budgets } = this.services
    const marked = this.framing.isMarked
    const likely = this.cipher === null ? this.likelyKeys(side) : [this.cipher.key]
    const others = this.cipher === null ? keys.batchKeys.filter((key) => !likely.includes(key)) : []
    return (marked === null ? [true, false] : [marked]).flatMap((hasMarker) => [
      { keys: likely, marked: hasMarker, budget: hasMarker || this.cipher ? budgets.likely : budgets.speculative },
      { keys: others, marked: hasMarker, budget: budgets.speculative },
    ])
  }

  /** Searches near the expected position with the known key: after a short gap or a damaged length, or for a late batch. */
  private searchNearby(stream: CipherStream, ciphertext: Buffer): Buffer | null {
    const { cipher } = this
    const { search, budgets } = this.services
    if (cipher === null || !isWorthSearching(stream.failures)) return null
    const find = (window: SearchWindow): Match | null =>
      search.find(cipher, ciphertext, window, this.framing.isMarked ?? false, budgets.likely)
    for (const window of this.isLost(stream) ? [] : stream.likelyPositions()) {
      const match = find(window)
      if (match === null) continue
      stream.moveTo(match)
      return stream.openInPlace(cipher, ciphertext)
    }
    // A batch that arrives after it was reported lost belongs in an earlier gap, and does not advance the stream.
    for (const gap of stream.gaps) {
      const match = gap.moreBytes > SHORT_GAP_BYTES && this.isLost(stream) ? null : find(gap)
      if (match !== null) return decipherAt(cipher, match.offset, gap.tail).update(ciphertext)
    }
    return null
  }

  private adopt(stream: CipherStream, window: SearchWindow, match: Match | null): boolean {
    if (match === null) return false
    this.cipher = match.cipher
    stream.resolve(window, match)
    return true
  }

  private whyUndecrypted({ position, positionSearch, keysTried }: CipherStream): Problem {
    const { exchange } = this
    const { keys, budgets } = this.services
    if (this.cipher === null && keys.batchKeys.length === 0) {
      if (!keys.hasPrivateKeys) return NO_KEY
      if (exchange.clientKey === null || exchange.serverKey === null) return NO_EXCHANGE
    }
    if (!position.isExact) {
      if (positionSearch?.isDone === false || budgets.likely.left <= 0) return OUT_OF_BUDGET
      if (!positionSearch?.isTooDeep) return NO_KEYSTREAM
      const limit = `the limit of ${LIMITS.searchDepth / 2 ** 20} MiB`
      return problem(
        COMMON_PROBLEMS.stateLimit,
        `its position in the keystream was not found within ${limit} before it`,
      )
    }
    if (this.cipher !== null) return BAD_CHECKSUM
    // The keys count as wrong only after all have failed at a known position twice, since one batch may be damaged.
    if (keysTried === keys.batchKeys.length) this.misfits++
    if (this.misfits > 1) return WRONG_KEY
    return keysTried === keys.batchKeys.length ? UNVERIFIED : OUT_OF_BUDGET
  }
}

/** A search that keeps failing is repeated ever more rarely: after 8 failures, then 16 and so on. */
function isWorthSearching(failures: number): boolean {
  return failures <= EAGER_SEARCHES || (failures & (failures - 1)) === 0
}
