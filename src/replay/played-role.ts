// What Playback needs from the end that it plays. played-client.ts and played-server.ts implement it.
import type { Packet } from './packet-codec.ts'
import type { RecordedPacket } from './script.ts'

/** Something that the peer must have done before the replay goes on. */
export interface Gate {
  /** What is awaited, such as `play_status player_spawn`. */
  readonly step: string
  /** Gates of one kind that are not required are given up together. The default is `step`. */
  readonly kind?: string
  /** If it stays shut, a required gate ends the replay as stalled. Any other is passed after a short wait. */
  readonly isRequired: boolean
  isOpen(): boolean
}

/** The behaviour of the played end. */
export interface PlayedRole {
  /** Takes a live batch, and returns the batches that answer it. */
  answer(packets: readonly Packet[]): Packet[][]
  /** The script has come to this packet, which either end sent. Returns what must be waited for at this point. */
  gatesAt(packet: RecordedPacket): Gate[]
  /** The bytes to send for a recorded packet. Null if `answer` takes its place. */
  bytesFor(packet: RecordedPacket): Buffer | null
  /** What must be waited for after the last packet. */
  finalGates(): Gate[]
}
