// The steps of a join, and the gates that wait for them.
import type { Packet, PacketCodec } from './packet-codec.ts'
import type { Gate } from './played-role.ts'

export const PACK_RESPONSE = 'resource_pack_client_response'
export const SPAWN = 'play_status player_spawn'

/** For packets that serve as several steps: the field that says which step it is. */
const STATUS_FIELDS: ReadonlyMap<string, string> = new Map([
  ['play_status', 'status'],
  [PACK_RESPONSE, 'response_status'],
  ['respawn', 'state'],
])

/** The packet's name, and its status if it has one: `start_game`, or `play_status player_spawn`. */
export function stepOf(packet: Packet, codec: PacketCodec): string {
  const field = STATUS_FIELDS.get(packet.name)
  return field === undefined ? packet.name : `${packet.name} ${codec.fieldsOf(packet).textOf(field)}`
}

/** Counts the steps that the peer took in the recording, and those that it has taken live. */
export class StepCounts {
  private readonly recorded = new Map<string, number>()
  private readonly live = new Map<string, number>()

  seeLive(step: string): void {
    this.live.set(step, (this.live.get(step) ?? 0) + 1)
  }

  hasCome(step: string): boolean {
    return this.live.has(step)
  }

  /** Counts a recorded step, and gives a gate that opens once the peer has taken that step as often. */
  gateFor(step: string, isRequired: boolean): Gate {
    const times = (this.recorded.get(step) ?? 0) + 1
    this.recorded.set(step, times)
    return { step, isRequired, isOpen: () => (this.live.get(step) ?? 0) >= times }
  }

  /** A gate that opens once the peer has taken the step at all. */
  gateForFirst(step: string, isRequired: boolean = true): Gate {
    return { step, isRequired, isOpen: () => this.hasCome(step) }
  }
}
