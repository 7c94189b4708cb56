// The entries of inputs that hold decrypted game packets and no lower layers, such as packet logs.
import type { Endpoint } from './address.ts'
import type { Transport, Channel, Direction } from './json.ts'
import type { Problem } from './problem.ts'

/** The version of the packet logs and pcapng files that `-w` writes. It goes up when a key changes its meaning. */
export const LOG_FORMAT = 1
/** Wireshark's link type for a unit of some protocol with a list of tags before it. */
export const LINK_EXPORTED_PDU = 252

/** The problem codes that rest on a hash. They cannot be found again once the bytes are anonymized. */
export const HASH_FINDINGS: readonly string[] = ['session.pack_hash', 'session.blob_hash']

/** What a log says of a game packet that its bytes do not. */
export interface PacketNotes {
  /** The protocol and the version also apply to the connection's later packets. */
  readonly protocol?: number | undefined
  readonly version?: string | undefined
  /** The log has no body, so the bytes are only the header, or what `unread` says. */
  readonly lacksBody?: boolean | undefined
  /** The real client failed to decode it. */
  readonly wasRejected?: boolean | undefined
  /** Credentials in it are blanked. `digests` and `sha256` are then those of the packet as it was sent. */
  readonly isBlanked?: boolean | undefined
  readonly digests?: Readonly<Record<string, string>> | undefined
  readonly sha256?: string | undefined
  /** The hint "it reads exactly as …" that the packet had before its bytes were changed. Empty if it had none. */
  readonly versionHint?: string | undefined
  /** Set on an anonymized packet: the HASH_FINDINGS that it had before. They replace any that its new bytes give. */
  readonly findings?: readonly string[] | undefined
  /** The release by whose layout the bytes were encoded from JSON. */
  readonly encodedAs?: string | undefined
  /** Set if that JSON is of format 1. It has no NBT types or digests, and gives two numbers one name at these paths. */
  readonly format1?: { readonly unknownPaths: readonly string[] } | undefined
  /** The JSON is of a packet that was not read whole. The bytes are those of its fields, and one more. */
  readonly unread?: UnreadPacket | undefined
}

interface UnreadPacket {
  readonly length: number
  readonly hasFields: boolean
  readonly problems: readonly Problem[]
}

/** Who sent something, as far as the log tells. */
export interface LoggedRoute {
  /** Any text that names the connection. */
  readonly connection: string
  /** Set by bedshark's own output, whose connections are never used a second time. */
  readonly number?: number | undefined
  readonly direction: Direction | null
  readonly source?: Endpoint | undefined
  readonly destination?: Endpoint | undefined
  readonly transport?: Transport | undefined
  readonly channel?: Channel | undefined
  /** The log leaves out or adds packets, so it cannot show that one was never sent. */
  readonly isSelective?: boolean | undefined
  /** `-w` wrote the log, and stored the problems that were found when each connection ended. */
  readonly isCopy?: boolean | undefined
}

/** A game packet in a log. Its bytes are in the frame that carries this entry. */
export interface LoggedPacket {
  readonly kind: 'packet'
  readonly route: LoggedRoute
  readonly notes?: PacketNotes | undefined
  /** The lowest and highest protocol number that the framing allowed, where none was stated. */
  readonly protocols?: readonly [number, number] | undefined
  /** Packets before it in its direction are missing. */
  readonly isAfterGap?: boolean | undefined
}

/** A problem of the log itself, or one that was found below the game when it was written. */
export interface StoredProblem {
  /** A `gap` has a place among the packets: of its route, or of any if that is null. */
  readonly kind: 'gap' | 'problem'
  readonly route: LoggedRoute | null
  readonly code: string
  readonly message: string
  /** For a bad ending: when one end stopped, in seconds after the connection's last packet. It may be negative. */
  readonly stopped?: number | undefined
}

/** A report of `record` that was copied from its capture. */
export interface StoredReport {
  readonly kind: 'proxy_report'
  readonly route: LoggedRoute | null
  readonly report: unknown
}

/** Whether the entry is a remark about the log. A remark does not count as a frame. */
export function isRemark(entry: LogEntry | undefined): boolean {
  return entry?.kind === 'problem' || entry?.kind === 'restart'
}

/** At a `restart`, every connection is over and its name is free again. */
export type LogEntry = LoggedPacket | StoredProblem | StoredReport | { readonly kind: 'restart' }
