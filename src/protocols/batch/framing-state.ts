// How batches have been framed and encrypted over the game's history, by protocol number.
import type { Compression, Side } from '../../model/connection.ts'
import type { CipherMode } from './cipher.ts'
import type { Negotiation } from './negotiation.ts'
import type { Framing } from './unpack.ts'

const RAW_DEFLATE_FROM = 407
/** Implementations disagree about this one, so it may use either cipher. */
export const LAST_CFB8 = 428
const SETTINGS_FROM = 554
const MARKER_FROM = 649

const ALGORITHMS: ReadonlyMap<number, Compression> = new Map([
  [0, 'deflate'],
  [1, 'snappy'],
  [0xffff, 'none'],
])

/** The protocols that can have sent a batch in each framing. */
export const PROTOCOLS_OF: Readonly<Record<Framing, readonly [number, number]>> = {
  zlib: [0, RAW_DEFLATE_FROM - 1],
  deflate: [RAW_DEFLATE_FROM, MARKER_FROM - 1],
  snappy: [SETTINGS_FROM, MARKER_FROM - 1],
  marker: [MARKER_FROM, Infinity],
  none: [0, Infinity],
}

// With no marker, bedrock-protocol leaves small batches uncompressed.
const ACCEPTED: Readonly<Record<Framing, readonly Framing[]>> = {
  marker: ['marker'],
  zlib: ['zlib', 'none'],
  deflate: ['deflate', 'none'],
  snappy: ['snappy', 'none'],
  none: ['none'],
}
const MARKER_OR_NOT: readonly Framing[] = ['marker', 'none']
const ANY_UNMARKED: readonly Framing[] = ['deflate', 'snappy', 'none']

const FRAMING_WORDS: Readonly<Record<Framing, string>> = {
  marker: 'a compression marker',
  none: 'bare packets',
  deflate: 'deflate with no marker',
  zlib: 'zlib with no marker',
  snappy: 'snappy with no marker',
}

export function cipherModesOf(protocol: number | null): readonly CipherMode[] {
  if (protocol === null || protocol === LAST_CFB8) return ['ctr', 'cfb8']
  return protocol < LAST_CFB8 ? ['cfb8'] : ['ctr']
}

function hasMarker(protocol: number): boolean {
  return protocol >= MARKER_FROM
}

/** The framing and compression of a connection, as far as its own packets have shown them. */
export class FramingState {
  protocol: number | null = null
  /** The algorithm that network_settings names, or the fixed one of an older protocol. */
  compression: Compression | null = null
  /** If no protocol is stated: the framing that has fitted so far. */
  observed: Framing | null = null
  private readonly mayCompress = [false, false]

  /** `givenProtocol` comes from --game-version. */
  constructor(private readonly givenProtocol: number | null) {}

  get assumedProtocol(): number | null {
    return this.protocol ?? this.givenProtocol
  }

  learn(side: Side, negotiation: Negotiation): void {
    if (negotiation.kind === 'settings_request' || negotiation.kind === 'login') this.protocol ??= negotiation.protocol
    if (negotiation.kind === 'settings' && negotiation.algorithm !== null) {
      this.compression = ALGORITHMS.get(negotiation.algorithm) ?? null
    }
    if (negotiation.kind === 'login' && negotiation.protocol < SETTINGS_FROM) {
      this.compression = negotiation.protocol < RAW_DEFLATE_FROM ? 'zlib' : 'deflate'
    }
    this.passSettings(side)
  }

  /** This side's part of the settings exchange is over, or may have been missed. */
  passSettings(side: Side): void {
    this.mayCompress[side.index] = true
  }

  /** Whether batches start with a marker, or null if that is not known. */
  get isMarked(): boolean | null {
    const protocol = this.assumedProtocol
    if (protocol !== null) return hasMarker(protocol)
    return this.observed === null ? null : this.observed === 'marker'
  }

  /** What is wrong with this framing for the side's next batch, if the connection has stated its protocol. */
  mismatchOf(side: Side, framing: Framing): string | null {
    const expected = this.protocol === null ? null : this.expected(side)
    if (expected === null || expected.includes(framing)) return null
    return `batch has ${FRAMING_WORDS[framing]}, but protocol ${this.protocol} has ${FRAMING_WORDS[expected[0]]} here`
  }

  /** The framings that are right for this side's next batch, the usual one first. Null if nothing is known. */
  expected(side: Side): readonly Framing[] | null {
    const { protocol, compression } = this
    if (protocol === null) return this.observed === null ? null : ACCEPTED[this.observed]
    if (protocol >= SETTINGS_FROM && !this.mayCompress[side.index]) return ACCEPTED.none
    if (hasMarker(protocol)) return compression === 'none' ? MARKER_OR_NOT : ACCEPTED.marker
    return compression === null ? ANY_UNMARKED : ACCEPTED[compression]
  }
}
