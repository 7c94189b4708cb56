import { problem, type Problem } from '../../../model/problem.ts'
import type { KeyStore } from '../../keys/key-store.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import { dtls12Keys, dtls13Keys, nextSecret, type EpochKeys, type Plaintext } from './epoch-keys.ts'
import type { WireRecord } from './framing.ts'
import { isDtls13Suite, suiteOf, suiteText, type Suite } from './suites.ts'

export const HANDSHAKE_EPOCH = 2
const FIRST_TRAFFIC_EPOCH = 3

export const NO_HANDSHAKE = problem(
  NETHERNET_PROBLEMS.noHandshake,
  'encrypted, and the capture lacks a hello of its handshake',
)
const NO_KEY = problem(NETHERNET_PROBLEMS.noKey, 'encrypted, and there is no TLS key log')
const AUTH_FAILED = problem(NETHERNET_PROBLEMS.authFailed, 'the record fails authentication')
const WRONG_SECRET = problem(
  NETHERNET_PROBLEMS.wrongKey,
  'the logged secret has opened no record of this handshake, so it is probably wrong',
)

/** What is known of the records that one end sends. */
interface DtlsSender {
  hasEncrypted: boolean
  /** The newest epoch in which a DTLS 1.3 record was decrypted. */
  epoch: number
  readonly keys: Map<number, EpochKeys>
  readonly copies: CopyFilter
}

interface ClientHello {
  /** The side that is the DTLS client. It is usually the game's server. */
  readonly side: number
  readonly random: Buffer
}

/** One handshake, and the keys that follow from it. */
export class DtlsState {
  private readonly senders: readonly [DtlsSender, DtlsSender] = [newSender(), newSender()]
  private firstHello: ClientHello | null = null
  private client: ClientHello | null = null
  private server: { readonly random: Buffer; readonly suiteId: number; readonly suite: Suite | null } | null = null
  /** A record has passed authentication, so the hellos and the key log are right. */
  private isProven = false

  constructor(private readonly keys: KeyStore) {}

  get isEstablished(): boolean {
    return this.senders[0].hasEncrypted && this.senders[1].hasEncrypted
  }

  /** Whether this side sent the same record before. It is remembered for next time. */
  isCopy(side: number, record: WireRecord, sequence: number | null): boolean {
    return this.senders[side].copies.isCopy(record.bytes, sequence)
  }

  /** Whether a ClientHello belongs to this handshake, as a repeat or as the answer to a request for a cookie. */
  continuesWith(random: Buffer, messageSequence: number): boolean {
    if (this.client === null) return !this.senders.some((writer) => writer.hasEncrypted)
    return this.knows(random) || (messageSequence > 0 && this.server === null)
  }

  clientHello(side: number, random: Buffer): void {
    if (this.knows(random)) return
    this.client = { side, random: Buffer.from(random) }
    this.firstHello ??= this.client
  }

  serverHello(side: number, random: Buffer, suiteId: number): void {
    if (this.isProven || side === this.client?.side) return
    this.server = { random: Buffer.from(random), suiteId, suite: suiteOf(suiteId) }
    for (const writer of this.senders) writer.keys.clear()
  }

  /** A unified header has only the epoch's two low bits. They mean the next epoch, or else the latest that matches. */
  epochOf(side: number, record: WireRecord): number {
    const next = this.senders[side].epoch + 1
    return record.plain?.epoch ?? next - ((next - record.bytes[0]) & 3)
  }

  /** Returns the content, or why the record stays undecrypted. */
  open(side: number, record: WireRecord): Plaintext | Problem {
    const { client, server } = this
    const writer = this.senders[side]
    writer.hasEncrypted = true
    if (client === null || server === null) return NO_HANDSHAKE
    const { suite, suiteId } = server
    if (suite === null) {
      return problem(NETHERNET_PROBLEMS.unsupportedSuite, `the suite ${suiteText(suiteId)} is not supported`)
    }

    const isClient = side === client.side
    const is13 = isDtls13Suite(suiteId)
    const epoch = is13 ? this.epochOf(side, record) : 1
    if (is13 && (record.plain !== null || epoch < HANDSHAKE_EPOCH)) return AUTH_FAILED
    let keys = writer.keys.get(epoch)
    // Keys may be added while the capture is read, so the log is asked again until a secret has proved right.
    if (keys === undefined || !this.isProven) {
      const label = is13 ? trafficLabel(isClient, epoch) : 'CLIENT_RANDOM'
      const secret = this.secretOf(label, client.random, writer, suite, epoch)
      if (secret === null) return this.keys.hasTlsSecrets ? notLogged(label, client.random) : NO_KEY
      if (!keys?.secret.equals(secret)) {
        keys = is13
          ? dtls13Keys(suite, secret, epoch)
          : dtls12Keys(suite, secret, Buffer.concat([server.random, client.random]), isClient)
        writer.keys.set(epoch, keys)
      }
    }

    const plaintext = keys?.open(record) ?? null
    if (plaintext === null) return this.isProven ? AUTH_FAILED : WRONG_SECRET
    this.isProven = true
    if (epoch > writer.epoch) {
      writer.epoch = epoch
      writer.keys.delete(epoch - 3)
    }
    return plaintext
  }

  private secretOf(label: string, random: Buffer, writer: DtlsSender, suite: Suite, epoch: number): Buffer | null {
    if (epoch <= FIRST_TRAFFIC_EPOCH) return this.keys.tlsSecret(label, random)
    const before = writer.keys.get(epoch - 1)?.secret ?? this.keys.tlsSecret(label, random)
    return before && nextSecret(suite, before)
  }

  private knows(random: Buffer): boolean {
    return [this.firstHello, this.client].some((hello) => hello?.random.equals(random))
  }
}

function newSender(): DtlsSender {
  return { hasEncrypted: false, epoch: FIRST_TRAFFIC_EPOCH, keys: new Map(), copies: new CopyFilter() }
}

function trafficLabel(isClient: boolean, epoch: number): string {
  return `${isClient ? 'CLIENT' : 'SERVER'}_${epoch === HANDSHAKE_EPOCH ? 'HANDSHAKE_TRAFFIC_SECRET' : 'TRAFFIC_SECRET_0'}`
}

function notLogged(label: string, random: Buffer): Problem {
  const message = `encrypted, and the key log has no ${label} for the client random ${random.toString('hex')}`
  return problem(NETHERNET_PROBLEMS.wrongKey, message)
}

const SLOTS = 1024
const TAG_END_BYTES = 6

/**
 * Detects duplicate encrypted records by the end of their authentication tag, so it needs no key.
 * It is for application data only: werift repeats its handshake records byte for byte.
 */
export class CopyFilter {
  private readonly tagEnds = new Map<number, number>()

  /** Whether this record was seen before. It is remembered for next time. `sequence` is null if it is encrypted. */
  isCopy(record: Buffer, sequence: number | null): boolean {
    if (record.length < TAG_END_BYTES) return false
    const tagEnd = record.readUIntBE(record.length - TAG_END_BYTES, TAG_END_BYTES)
    const slot = (sequence ?? tagEnd) % SLOTS
    if (this.tagEnds.get(slot) === tagEnd) return true
    this.tagEnds.set(slot, tagEnd)
    return false
  }
}
