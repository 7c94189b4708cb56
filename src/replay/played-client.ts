// Plays the recorded client against a live server.
import type { Endpoint } from '../model/address.ts'
import { LATENCY, BLOB_STATUS, BlobStatuses, LatencyAnswers } from './client-answers.ts'
import { IdMapping } from './ids.ts'
import { loginFor } from './login.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'
import type { Gate, PlayedRole } from './played-role.ts'
import { usablePackets, type RecordedPacket, type Session } from './script.ts'
import { PACK_RESPONSE, SPAWN, StepCounts, stepOf } from './steps.ts'
import { offeredPacks, subChunkPlaces } from './world-packets.ts'
const HANDSHAKE_ANSWER = 'client_to_server_handshake'
/** The server's steps that the client waits for. The handshake is not among them, since a server may leave it out. */
const JOIN_STEPS: readonly string[] = [
  'network_settings',
  'play_status login_success',
  'resource_packs_info',
  'resource_pack_stack',
  'start_game',
  SPAWN,
]
/** These steps depend on what happens in the world, so the replay waits for them only briefly. */
const LATER_STEPS: readonly string[] = ['change_dimension', 'respawn', 'item_stack_response']
const DOWNLOAD_STEPS: readonly string[] = [
  `${PACK_RESPONSE} send_packs`,
  'resource_pack_data_info',
  'resource_pack_chunk_request',
  'resource_pack_chunk_data',
]

export class PlayedClient implements PlayedRole {
  private readonly codec: PacketCodec
  private readonly steps = new StepCounts()
  private readonly ids: IdMapping
  private readonly blobs: BlobStatuses
  private readonly latency: LatencyAnswers
  private readonly recordedPacks: string
  /** The recorded download is repeated if the server offers the same packs. Otherwise the client claims to have them. */
  private hasSamePacks = true
  private readonly columns = { recorded: new Set<string>(), live: new Set<string>() }
  private hasRecordedSpawn = false

  constructor(
    private readonly session: Session,
    private readonly server: Endpoint,
    private readonly isTrial: boolean,
  ) {
    this.codec = session.codec
    this.ids = new IdMapping(this.codec)
    this.blobs = new BlobStatuses(session)
    this.latency = new LatencyAnswers(session)
    this.recordedPacks = this.packsIn(usablePackets(session, 'server', 'resource_packs_info')[0])
  }

  answer(packets: readonly Packet[]): Packet[][] {
    const answers: Packet[] = []
    for (const packet of packets) {
      const { name } = packet
      this.steps.seeLive(stepOf(packet, this.codec))
      this.ids.seeLive(packet)
      if (name === 'level_chunk') this.columns.live.add(this.columnOf(packet))
      else if (name === 'resource_packs_info') this.hasSamePacks = this.packsIn(packet) === this.recordedPacks
      else if (name === LATENCY) answers.push(...this.latency.answer(packet))
      else if (name === 'server_to_client_handshake') answers.push(...this.handshakeAnswer())
    }
    answers.push(...this.blobs.answer(packets))
    return answers.length > 0 ? [answers] : []
  }

  gatesAt(packet: RecordedPacket): Gate[] {
    if (packet.from === 'client') {
      if (packet.edit === 'dropped') return []
      if (packet.name === 'subchunk_request') return [this.columnsGate(packet)]
      // In a trial or an anonymized copy, the command that opens a form or a window may be gone.
      return this.ids.gatesFor(packet, !this.isTrial && !this.session.isAnonymized)
    }
    const step = stepOf(packet, this.codec)
    this.ids.seeRecorded(packet)
    if (packet.name === 'level_chunk') this.columns.recorded.add(this.columnOf(packet))
    if (DOWNLOAD_STEPS.includes(step)) return this.hasSamePacks ? [this.steps.gateFor(step, true)] : []
    if (!JOIN_STEPS.includes(step) && !LATER_STEPS.includes(packet.name)) return []
    const isRequired = JOIN_STEPS.includes(step) && !this.hasRecordedSpawn
    this.hasRecordedSpawn ||= step === SPAWN
    return [this.steps.gateFor(step, isRequired)]
  }

  bytesFor(packet: RecordedPacket): Buffer | null {
    const { name } = packet
    if (name === 'login') return loginFor(this.server, packet)
    if (name === HANDSHAKE_ANSWER || (name === BLOB_STATUS && packet.isWhole)) return null
    if (this.latency.recordedAnswers.has(packet)) return null
    if (!this.hasSamePacks && DOWNLOAD_STEPS.includes(stepOf(packet, this.codec))) return null
    return this.ids.rewrite(packet)
  }

  finalGates(): Gate[] {
    return []
  }

  private handshakeAnswer(): Packet[] {
    const recorded = this.session.packets.find(({ name }) => name === HANDSHAKE_ANSWER)
    return recorded?.edit === 'dropped' ? [] : [recorded ?? this.codec.compose(HANDSHAKE_ANSWER)]
  }

  /** A server answers "no such chunk" for a column that it has not sent yet. */
  private columnsGate(request: Packet): Gate {
    const { recorded, live } = this.columns
    const places = subChunkPlaces(this.codec.fieldsOf(request))
    const columns = places.map(({ position: [x, , z] }) => `${x},${z}`).filter((column) => recorded.has(column))
    return { step: 'level_chunk', isRequired: false, isOpen: () => columns.every((column) => live.has(column)) }
  }

  private columnOf(chunk: Packet): string {
    const fields = this.codec.fieldsOf(chunk)
    return `${fields.numberOf('x')},${fields.numberOf('z')}`
  }

  private packsIn(packsInfo: Packet | undefined): string {
    const packs = packsInfo === undefined ? [] : offeredPacks(packsInfo, this.codec)
    return String(packs.map((pack) => JSON.stringify(pack)).sort())
  }
}
