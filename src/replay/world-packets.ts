// Reads the packets that carry packs, chunks and blobs, for the played client and the played server.
import { ABSENT, ROOT, rowsWhere, type Fields } from '../model/field.ts'
import type { Packet, PacketCodec } from './packet-codec.ts'

export const CHUNK_PACKETS: readonly string[] = ['level_chunk', 'subchunk']

export interface OfferedPack {
  readonly uuid: string
  readonly version: string
  readonly size: string
  /** The client fetches it over HTTP. */
  readonly hasUrl: boolean
}

export function offeredPacks(packsInfo: Packet, codec: PacketCodec): OfferedPack[] {
  const fields = codec.fieldsOf(packsInfo)
  return ['behaviour_packs', 'texture_packs']
    .flatMap((list) => itemsOf(fields, list))
    .map((pack) => {
      const [uuid, version, size, url] = ['uuid', 'version', 'size', 'cdn_url'].map((name) => fields.textOf(name, pack))
      return { uuid, version, size, hasUrl: url !== '' }
    })
}

/** A pack's id is its UUID, and often its version after an underscore. */
export function packUuid(id: string): string {
  return id.split('_')[0].toLowerCase()
}

/** The hashes of the blobs that a `level_chunk` or a `subchunk` names. */
export function announcedBlobs(packet: Packet, codec: PacketCodec): string[] {
  const fields = CHUNK_PACKETS.includes(packet.name) ? codec.fieldsOf(packet) : null
  if (fields?.numberOf('cache_enabled') !== 1) return []
  // The hashes are the only 64-bit numbers of both packets, in every version. An entry with no blob has 0.
  return rowsWhere(fields, ({ kind }) => kind === 'long')
    .map((row) => String(fields.value(row)))
    .filter((hash) => hash !== '0')
}

/** The rows of a list at the top of the packet. */
export function itemsOf(fields: Fields, list: string): number[] {
  const row = fields.child(list)
  return row === ABSENT ? [] : fields.children(row)
}

export function textsOf(fields: Fields, list: string): string[] {
  return itemsOf(fields, list).map((row) => String(fields.value(row)))
}

export type Position = readonly [x: number, y: number, z: number]

export interface SubChunkPlace {
  /** The position relative to the packet's `origin` field. */
  readonly offset: Position
  readonly position: Position
  /** The dimension and the position. */
  readonly key: string
}

/** The sub-chunks of a `subchunk_request` or a `subchunk`. Before 1.18.10 each packet has one, and no origin. */
export function subChunkPlaces(fields: Fields): SubChunkPlace[] {
  const positionAt = (group: number): Position => {
    const [x, y, z] = ['x', 'y', 'z'].map((axis) => fields.numberOf(axis, group) || fields.numberOf(`d${axis}`, group))
    return [x || 0, y || 0, z || 0]
  }
  const originRow = fields.child('origin')
  const origin = positionAt(originRow === ABSENT ? ROOT : originRow)
  const entries = [...itemsOf(fields, 'requests'), ...itemsOf(fields, 'entries')]
  return (originRow === ABSENT ? [[0, 0, 0] as const] : entries.map(positionAt)).map((offset) => {
    const position = [origin[0] + offset[0], origin[1] + offset[1], origin[2] + offset[2]] as const
    return { offset, position, key: `${fields.numberOf('dimension')} ${position.join()}` }
  })
}
