// Plays the recorded server to a live client.
import { readNegotiation } from '../protocols/batch/negotiation.ts'
import { usableHandshake } from './login.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'
import type { Peer } from './peer.ts'
import type { Gate, PlayedRole } from './played-role.ts'
import { RecordedWorld } from './recorded-world.ts'
import { hasPacket, usablePackets, type RecordedPacket, type Session } from './script.ts'
import { PACK_RESPONSE, StepCounts, stepOf } from './steps.ts'
import { packUuid, textsOf } from './world-packets.ts'

const HANDSHAKE = 'server_to_client_handshake'
const INITIALIZED = 'set_local_player_as_initialized'
const [HAS_PACKS, COMPLETED] = [`${PACK_RESPONSE} have_all_packs`, `${PACK_RESPONSE} completed`]
/** The client's steps that the server waits for. `send_packs` is not among them, since a client may have the packs. */
const OPENING_STEPS: readonly string[] = ['request_network_settings', 'login', HAS_PACKS, COMPLETED]

export class PlayedServer implements PlayedRole {
  private readonly codec: PacketCodec
  private readonly steps = new StepCounts()
  private readonly world: RecordedWorld
  /** The names of the server's packets that the script has reached. */
  private readonly played = new Set<string>()
  private isHandshakeUnanswered = false

  constructor(
    private readonly session: Session,
    private readonly client: Peer,
    private readonly isTrial: boolean,
  ) {
    this.codec = session.codec
    this.world = new RecordedWorld(session)
  }

  answer(packets: readonly Packet[]): Packet[][] {
    const answers = packets.flatMap((packet) => (this.client.ending === null ? this.answerOne(packet) : []))
    // These answers each get their own batch: pieces of packs are large, and `network_settings` changes the framing.
    const isAlone = answers.some(({ name }) => /^(resource_pack|network_settings)/.test(name))
    return isAlone ? answers.map((packet) => [packet]) : answers.length > 0 ? [answers] : []
  }

  gatesAt(packet: RecordedPacket): Gate[] {
    const { steps, played } = this
    if (packet.from === 'server') {
      if (!this.isHandshakeUnanswered) return []
      this.isHandshakeUnanswered = false
      return [steps.gateForFirst('client_to_server_handshake')]
    }
    const step = stepOf(packet, this.codec)
    if (OPENING_STEPS.includes(step)) return [steps.gateForFirst(step)]
    // Some bots take these steps earlier than the game does, so the live client is not held to the recorded order.
    if (step === 'request_chunk_radius' && played.has('start_game')) return [steps.gateForFirst(step)]
    if (step === INITIALIZED) return [steps.gateForFirst(step, played.has('level_chunk'))]
    // A live bot gives the same answers as in the recording, and the server's next packets may depend on them. A person
    // may never give them, so these gates are optional.
    return step === 'respawn' || step.endsWith('_request') || step.endsWith('_response') ? this.answerGate(step) : []
  }

  bytesFor(packet: RecordedPacket): Buffer | null {
    this.played.add(packet.name)
    if (packet.name !== HANDSHAKE) return this.world.answers.has(packet) ? null : packet.bytes
    this.isHandshakeUnanswered = true
    return usableHandshake(packet, this.codec)
  }

  finalGates(): Gate[] {
    return hasPacket(this.session, INITIALIZED) ? [this.steps.gateForFirst(INITIALIZED)] : []
  }

  private answerGate(step: string): Gate[] {
    const isAnsweredLive = step.startsWith('subchunk') || step.startsWith('resource_pack')
    return isAnsweredLive || this.isTrial ? [] : [{ ...this.steps.gateFor(step, false), kind: 'answers' }]
  }

  private answerOne(packet: Packet): Packet[] {
    const { codec, world, session } = this
    const step = stepOf(packet, codec)
    this.steps.seeLive(step)
    // Some bots skip the stack.
    if (step === COMPLETED) this.steps.seeLive(HAS_PACKS)
    switch (step) {
      case 'request_network_settings':
      case 'login':
        return this.checkVersion(packet)
      case 'client_cache_status':
        return this.checkCache(packet)
      case `${PACK_RESPONSE} send_packs`:
        return textsOf(codec.fieldsOf(packet), 'resourcepackids').flatMap(
          (id) => world.packInfo(id) ?? this.refuseMissingPack(id),
        )
      case 'resource_pack_chunk_request':
        return [world.packAnswer(packet) ?? this.refuseMissingPack(codec.fieldsOf(packet).textOf('pack_id'))].flat()
      case HAS_PACKS:
        return this.hasSkippedStack() ? [codec.compose('resource_pack_stack', { game_version: session.version })] : []
      case 'subchunk_request':
        return world.subChunkAnswer(packet)
      case 'client_cache_blob_status':
        return world.blobAnswer(packet)
      default:
        return []
    }
  }

  /**
   * Whether the recorded client never asked for the pack stack. If so, one must be made up for a live client that asks.
   */
  private hasSkippedStack(): boolean {
    const { session, codec } = this
    const responses = usablePackets(session, 'client', PACK_RESPONSE).map((response) => stepOf(response, codec))
    return !hasPacket(session, 'resource_pack_stack') && !responses.includes(HAS_PACKS)
  }

  private checkVersion(packet: Packet): Packet[] {
    const { protocol, version } = this.session
    const stated = readNegotiation(packet.bytes, null)
    if (stated === null || !('protocol' in stated) || stated.protocol === protocol) return []
    const needs = `This replay needs Minecraft ${version} (protocol ${protocol}), and the client has protocol ${stated.protocol}`
    return this.refuse(needs, stated.protocol)
  }

  private checkCache(status: Packet): Packet[] {
    const isEnabled = (packet: Packet): boolean => this.codec.fieldsOf(packet).numberOf('enabled') !== 0
    const wasEnabled = usablePackets(this.session, 'client', status.name).every(isEnabled)
    if (!this.world.usesCache || !wasEnabled || isEnabled(status)) return []
    return this.refuse('This recording needs the blob cache, which the client has turned off; record with --no-cache')
  }

  private refuseMissingPack(id: string): Packet[] {
    // A trial may end in the middle of the download.
    if (this.isTrial && !hasPacket(this.session, 'resource_pack_stack')) return []
    return this.refuse(`This recording lacks the pack ${packUuid(id)}, or a part of it`)
  }

  /** Kicks the client, with a Disconnect in the layout of the client's own version. */
  private refuse(message: string, protocol: number = this.session.protocol): Packet[] {
    if (this.client.ending !== null) return []
    this.client.end({ outcome: 'refused', cause: `the client was refused: ${message}` })
    return [this.codec.forProtocol(protocol).compose('disconnect', { message })]
  }
}
