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
import { PacketCodec } from './packet-codec.ts'
import type { RecordedPacket, Session } from './script.ts'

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
  packetsWithoutBytes: number
  isBlanked: boolean
  isAnonymized: boolean
}

/** The bytes of memory counted for each packet, on top of its length. */
const PACKET_COST = 250
const SIGNED_PACKETS: readonly string[] = ['login', 'server_to_client_handshake']
const BATCH_FAULTS: readonly string[] = [BATCH_PROBLEMS.short.code, BATCH_PROBLEMS.invalid.code]

/** Builds the sessions of a script from the records of a run. */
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
      packetsWithoutBytes: 0,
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
    if (isPlayed && (notes?.lacksBody || notes?.unread)) return void draft.packetsWithoutBytes++
    draft.isBlanked ||= isPlayed && notes?.isBlanked === true && !SIGNED_PACKETS.includes(type.name)

    const edited = isPlayed ? this.options.edits.apply(record) : record.bytes
    const edit = edited === null ? 'dropped' : edited === record.bytes ? undefined : 'changed'
    const place = placeOf(record, from, draft.packets.at(-1))
    const isWhole = contextOf(record)?.isWhole ?? false
    this.add(draft, { ...place, name: type.name, bytes: edited ?? record.bytes, isWhole, edit })
  }

  /** In the order of their first packets. A connection whose version is not known cannot be played, and is left out. */
  sessions(): Session[] {
    const sessions = [...this.drafts].flatMap(([connection, { packets, isChosen, ...limitations }]): Session[] => {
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
      const facts = { connection: connection.number, player, protocol, version, ...limitations }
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
