// A script is what a replay keeps of a recording: the game packets of each connection, in both directions.
import type { Role } from '../endpoint/link.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { PacketCodec, type Packet } from './packet-codec.ts'

export interface RecordedPacket extends Packet {
  /** Its record's number, which orders the packets of all connections. */
  readonly number: number
  readonly frame: number
  /** Milliseconds since the recording's first frame. */
  readonly at: number
  readonly from: Role
  /** Consecutive packets with the same value were sent in one batch. */
  readonly batch: number
  readonly isUnreliable?: boolean
  /** The packet could be decoded to its end. If not, it is only ever sent as it was recorded. */
  readonly isWhole: boolean
  /** What `--drop` or `--set` has done to it. A dropped packet stays in the script, so that the capture can mark it. */
  readonly edit?: 'dropped' | 'changed' | undefined
  /** The bytes are a whole batch that cannot be split into packets, or even decompressed. */
  readonly brokenBatch?: 'decompressed' | 'compressed'
}

/** One recorded connection. */
export interface Session {
  readonly connection: number
  readonly player: string | null
  readonly protocol: number
  readonly version: string
  readonly codec: PacketCodec
  /** How to dissect a packet that will be shown. It masks credentials unless the user gave `--reveal`. */
  readonly reading: DissectorOptions
  readonly packets: readonly RecordedPacket[]
  /** The end that closed the transport, if the recording shows it. */
  readonly closedBy: Role | null
  /** How many packets of the played end the recording has no bytes for. */
  readonly packetsWithoutBytes: number
  /** True if a packet to be replayed has blanked credentials. The Login and the handshake do not count. */
  readonly isBlanked: boolean
  readonly isAnonymized: boolean
}

/** The packets of this name that one end sent, without those that are dropped or malformed. */
export function usablePackets({ packets }: Session, from: Role, ...names: string[]): RecordedPacket[] {
  return packets.filter(
    (packet) => packet.from === from && names.includes(packet.name) && packet.isWhole && packet.edit !== 'dropped',
  )
}

export function hasPacket({ packets }: Pick<Session, 'packets'>, name: string): boolean {
  return packets.some((packet) => packet.name === name)
}
