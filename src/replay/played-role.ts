// What Playback needs from the end that it plays. played-client.ts and played-server.ts implement it.
import type { Packet } from './packet-codec.ts'
import type { RecordedPacket } from './script.ts'

/** Something that the peer must have done before the replay goes on. */
export interface Gate {
  /** What is awaited, such as `play_status player_spawn`. */
  readonly step: string
  /** Optional gates of one kind share their count of timeouts, which shortens later waits. The default is `step`. */
  readonly kind?: string
  /** If a required gate does not open, the replay ends as stalled. An optional gate is skipped after a short wait. */
  readonly isRequired: boolean
  isOpen(): boolean
}

/** The behaviour of the played end. */
export interface PlayedRole {
  /** Takes a live batch, and returns the batches that answer it. */
  answer(packets: readonly Packet[]): Packet[][]
  /** Called when the script reaches this packet, whichever end sent it. Returns the gates to wait for at this point. */
  gatesAt(packet: RecordedPacket): Gate[]
  /** The bytes to send for a recorded packet. Null if `answer` takes its place. */
  bytesFor(packet: RecordedPacket): Buffer | null
  /** What must be waited for after the last packet. */
  finalGates(): Gate[]
}
