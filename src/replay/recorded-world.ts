// The packs, sub-chunks and blobs of a recording, from which the played server answers whatever a live client asks for.
import type { Value } from '../model/json.ts'
import { count } from '../support/text.ts'
import type { Packet, PacketCodec, Values } from './packet-codec.ts'
import { hasPacket, usablePackets, type RecordedPacket, type Session } from './script.ts'
import {
  announcedBlobs,
  itemsOf,
  offeredPacks,
  packUuid,
  subChunkPlaces,
  textsOf,
  CHUNK_PACKETS,
} from './world-packets.ts'

const BLOBS = 'client_cache_miss_response'
const [PACK_INFO, PACK_PIECE] = ['resource_pack_data_info', 'resource_pack_chunk_data']
const NO_SUCH_CHUNK = { result: 'chunk_not_found', heightmap_type: 'no_data', render_heightmap_type: 'no_data' }

/** An item of a recorded packet's list. */
interface Entry {
  readonly packet: RecordedPacket
  readonly index: number
}

export class RecordedWorld {
  /** The recorded packets that are sent on request, and not at their recorded time. */
  readonly answers = new Set<Packet>()
  readonly usesCache: boolean
  private readonly codec: PacketCodec
  /** By the pack's UUID, and a piece's index. */
  private readonly packs = new Map<string, Packet>()
  /**
   * Keyed by dimension and position. If a sub-chunk was sent several times, successive requests get each version in
   * turn.
   */
  private readonly subChunks = new Map<string, Entry[]>()
  private readonly blobs = new Map<string, Entry>()
  private readonly announced: ReadonlySet<string>
  private readonly hasCachedSubChunks: boolean
  private answersEmptyStatus = false

  constructor(private readonly session: Session) {
    const { codec } = session
    this.codec = codec
    const chunks = usablePackets(session, 'server', ...CHUNK_PACKETS)
    this.announced = new Set(chunks.flatMap((chunk) => announcedBlobs(chunk, codec)))
    this.usesCache = this.announced.size > 0
    this.hasCachedSubChunks = chunks.some(
      (chunk) => chunk.name === 'subchunk' && codec.fieldsOf(chunk).numberOf('cache_enabled') === 1,
    )
    // If the recorded client never sent the request, the server pushed these packets, and they are sent at their
    // recorded time.
    const answersTo = (request: string, ...names: string[]): RecordedPacket[] => {
      const wasPushed = hasPacket(session, 'login') && session.packets[0].frame > 0 && !hasPacket(session, request)
      const packets = wasPushed ? [] : usablePackets(session, 'server', ...names)
      for (const packet of packets) this.answers.add(packet)
      return packets
    }
    for (const packet of answersTo('resource_pack_client_response', PACK_INFO, PACK_PIECE)) {
      this.packs.set(this.packKey(packet), packet)
    }
    for (const packet of answersTo('subchunk_request', 'subchunk')) {
      subChunkPlaces(codec.fieldsOf(packet)).forEach(({ key }, index) => {
        this.subChunks.set(key, [...(this.subChunks.get(key) ?? []), { packet, index }])
      })
    }
    for (const packet of answersTo('client_cache_blob_status', BLOBS)) {
      const fields = codec.fieldsOf(packet)
      const blobs = itemsOf(fields, 'blobs')
      blobs.forEach((blob, index) => this.blobs.set(fields.textOf('hash', blob), { packet, index }))
      this.answersEmptyStatus ||= blobs.length === 0
    }
  }

  /** Sentences that say what a live client may ask for and the recording cannot give. */
  limitations(): string[] {
    const { session, announced, blobs, subChunks } = this
    const lackingBlobs = [...announced].filter((hash) => !blobs.has(hash)).length
    const [packsInfo] = usablePackets(session, 'server', 'resource_packs_info')
    const packs = packsInfo === undefined ? [] : offeredPacks(packsInfo, this.codec)
    const lackingPacks = packs.filter(({ uuid, hasUrl }) => !hasUrl && !this.packs.has(`${packUuid(uuid)} 0`))
    return [
      lackingBlobs > 0 &&
        `the recording lacks ${lackingBlobs} of its ${count(announced.size, 'blob')}, so a client that has not cached them gets holes in the world; "bedshark record --no-cache" makes a recording that needs no blobs`,
      lackingBlobs === 0 && this.usesCache && 'the recording needs a client that has the blob cache on',
      lackingPacks.length > 0 &&
        `the recording lacks ${count(lackingPacks.length, 'pack')} that its client did not download, so a client must have them already: ${lackingPacks.map(({ uuid }) => uuid).join(', ')}`,
      subChunks.size > 0 &&
        `the recording has ${count(subChunks.size, 'sub-chunk')}; a request for any other is answered with "no such chunk"`,
    ].filter((line) => line !== false)
  }

  /** Null if the recording lacks that pack or piece. */
  packAnswer(request: Packet): Packet | null {
    return this.packs.get(this.packKey(request)) ?? null
  }

  packInfo(id: string): Packet | null {
    return this.packs.get(`${packUuid(id)} info`) ?? null
  }

  subChunkAnswer(request: Packet): Packet[] {
    const fields = this.codec.fieldsOf(request)
    const { dimension, origin } = fields.object()
    const found = subChunkPlaces(fields).map(({ key, offset }) => {
      const versions = this.subChunks.get(key) ?? []
      return { offset, entry: versions.length > 1 ? versions.shift() : versions[0] }
    })
    if (origin === undefined) return found.flatMap(({ entry }) => entry?.packet ?? [])
    const read = this.entryReader('entries')
    const entries = found.map(({ offset: [dx, dy, dz], entry }) => ({
      ...(entry === undefined ? NO_SUCH_CHUNK : read(entry)),
      ...{ dx, dy, dz },
    }))
    return [this.codec.compose('subchunk', { cache_enabled: this.hasCachedSubChunks, dimension, origin, entries })]
  }

  blobAnswer(status: Packet): Packet[] {
    const entries = textsOf(this.codec.fieldsOf(status), 'missing').flatMap((hash) => this.blobs.get(hash) ?? [])
    if (entries.length === 0 && !this.answersEmptyStatus) return []
    return [this.codec.compose(BLOBS, { blobs: entries.map(this.entryReader('blobs')) })]
  }

  /** The function that it returns decodes each packet only once. */
  private entryReader(list: string): (entry: Entry) => Values {
    const lists = new Map<Packet, Value>()
    return ({ packet, index }) => {
      if (!lists.has(packet)) lists.set(packet, this.codec.fieldsOf(packet).object()[list])
      return (lists.get(packet) as Values[])[index]
    }
  }

  private packKey(packet: Packet): string {
    const fields = this.codec.fieldsOf(packet)
    return `${packUuid(fields.textOf('pack_id'))} ${fields.textOf('chunk_index') || 'info'}`
  }
}
