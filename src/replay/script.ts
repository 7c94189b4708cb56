// A script is what a replay keeps of a recording: the game packets of each connection, in both directions.
import type { Role } from '../endpoint/link.ts'
import type { ConnectionView } from '../model/connection.ts'
import { ABSENT } from '../model/field.ts'
import type { LayerRecord } from '../model/record.ts'
import { BATCH_PROBLEMS } from '../protocols/batch/problems.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import type { Release } from '../protocols/game/layout/releases.ts'
import { nearestRelease, releasesFor } from '../protocols/game/version/game-version.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { LIMITS } from '../support/limits.ts'
import { Trouble } from '../support/trouble.ts'
import type { PacketEdits } from './edits.ts'
import { PacketCodec, type Packet } from './packet-codec.ts'

export interface RecordedPacket extends Packet {
  /** Its record's number, which orders the packets of all connections. */
  readonly number: number
  readonly frame: number
  /** Milliseconds since the recording's first frame. */
  readonly at: number
  readonly from: Role
  /** Neighbours with the same value were sent in one batch. */
  readonly batch: number
  readonly isUnreliable?: boolean
  /** Its fields could be read to its end. Any other packet is only ever sent as it was recorded. */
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
  readonly bodiless: number
  /** True if a packet to be replayed has blanked credentials. The Login and the handshake do not count. */
  readonly isBlanked: boolean
  readonly isAnonymized: boolean
}

export interface ScriptOptions {
  /** The end whose packets are played. */
  readonly role: Role
  /** A connection is kept if any of its records matches. */
  readonly isChosen: (record: LayerRecord) => boolean
  readonly edits: PacketEdits
  /** From --schema. */
  readonly release: Release | null
  /** Passed on to each session. */
  readonly reading: DissectorOptions
}

interface SessionDraft {
  readonly packets: RecordedPacket[]
  isChosen: boolean
  bodiless: number
  isBlanked: boolean
  isAnonymized: boolean
}

/** What an object for a packet costs besides its bytes. */
const PACKET_COST = 250
const SIGNED_PACKETS: readonly string[] = ['login', 'server_to_client_handshake']
const BATCH_FAULTS: readonly string[] = [BATCH_PROBLEMS.short.code, BATCH_PROBLEMS.invalid.code]

/** Takes a run's records, and gives its sessions. */
export class ScriptReader {
  private readonly drafts = new Map<ConnectionView, SessionDraft>()
  private bytesHeld = 0
  private brokenBatch: number | null = null

  constructor(private readonly options: ScriptOptions) {}

  see(record: LayerRecord): void {
    const { side, type, notes } = record
    if (!side?.direction) return
    const draft = this.drafts.get(side.connection) ?? {
      packets: [],
      isChosen: false,
      bodiless: 0,
      isBlanked: false,
      isAnonymized: false,
    }
    this.drafts.set(side.connection, draft)
    draft.isChosen ||= this.options.isChosen(record)
    const from = side.direction === 'c2s' ? 'client' : 'server'
    const isPlayed = from === this.options.role
    if (type.name === 'batch' && isPlayed) return this.seeBatch(record, draft)
    if (type.layer !== 'game' || record.bytes.length === 0) return
    draft.isAnonymized ||= notes?.findings !== undefined
    if (record.parent !== null && record.parent === this.brokenBatch) return
    if (isPlayed && (notes?.lacksBody || notes?.unread)) return void draft.bodiless++
    draft.isBlanked ||= isPlayed && notes?.isBlanked === true && !SIGNED_PACKETS.includes(type.name)

    const edited = isPlayed ? this.options.edits.apply(record) : record.bytes
    const edit = edited === null ? 'dropped' : edited === record.bytes ? undefined : 'changed'
    const place = placeOf(record, from, draft.packets.at(-1))
    const isWhole = contextOf(record)?.isWhole ?? false
    this.add(draft, { ...place, name: type.name, bytes: edited ?? record.bytes, isWhole, edit })
  }

  /** In the order of their first packets. A connection whose version is not known cannot be played, and is left out. */
  sessions(): Session[] {
    const sessions = [...this.drafts].flatMap(([connection, { packets, isChosen, ...lacks }]): Session[] => {
      const { protocol, gameVersion, closed, sides, player } = connection
      if (!isChosen || protocol === null || packets.length === 0) return []
      const release =
        this.options.release ?? releasesFor({ protocol, version: gameVersion }).at(-1) ?? nearestRelease(protocol)
      const codec = new PacketCodec(release)
      const closedBy = closed && (sides[closed.sideIndex].direction === 'c2s' ? 'client' : 'server')
      const version = gameVersion ?? (release.protocol === protocol ? release.version : `protocol ${protocol}`)
      const named = packets.map((packet) =>
        packet.brokenBatch ? packet : { ...packet, name: codec.packetOf(packet.bytes).name },
      )
      const facts = { connection: connection.number, player, protocol, version, ...lacks }
      return [{ ...facts, closedBy, codec, reading: this.options.reading, packets: named }]
    })
    return sessions.sort((a, b) => a.packets[0].number - b.packets[0].number)
  }

  private seeBatch(record: LayerRecord, draft: SessionDraft): void {
    const fields = record.fields()
    const isBroken = record.problems().some(({ code }) => BATCH_FAULTS.includes(code))
    if (!isBroken || fields === null || draft.packets.length === 0) return
    this.brokenBatch = record.number
    const brokenBatch = fields.child('size') === ABSENT ? 'compressed' : 'decompressed'
    const place = { ...placeOf(record, this.options.role), batch: record.number }
    this.add(draft, { ...place, name: 'batch', bytes: record.bytes, isWhole: false, brokenBatch })
  }

  private add(draft: SessionDraft, packet: RecordedPacket): void {
    this.bytesHeld += packet.bytes.length + PACKET_COST
    if (this.bytesHeld > LIMITS.replayBytes) {
      throw new Trouble(`its game packets pass replay's limit of ${LIMITS.replayBytes} bytes; cut it with -c or -w`)
    }
    draft.packets.push({ ...packet, bytes: Buffer.from(packet.bytes) })
  }
}

type Place = Pick<RecordedPacket, 'number' | 'frame' | 'at' | 'from' | 'batch' | 'isUnreliable'>

/** A packet log has no batches, so there the packets that one end sent at the same time count as one. */
function placeOf(record: LayerRecord, from: Role, previous?: RecordedPacket): Place {
  const { number, parent, origin, channel } = record
  const at = origin.stamp.elapsed * 1000
  const isSameMoment = origin.stamp.seconds !== null && previous?.from === from && previous.at === at
  const batch = parent ?? (isSameMoment ? previous.batch : number)
  return { number, frame: origin.stamp.number, at, from, batch, isUnreliable: channel === 'unreliable' }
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
