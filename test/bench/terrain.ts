// The benchmark's jobs on a large world. One player of a real walk is sent the same terrain again and again, each time
// further east, so that no chunk replaces another.
import { statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { dissect, encode } from '../../src/index.ts'
import { appendToPcap, pcapFile } from '../helpers/frames.ts'
import { noise } from '../helpers/nethernet-wire.ts'
import { batchPayload } from '../helpers/raknet-wire.ts'
import { Conversation } from '../helpers/raknet.ts'
import type { Job } from './walks.ts'

const WALK = fileURLToPath(new URL('../../../shared/servers/dragonfly/walk-1.pcap', import.meta.url))
const PROTOCOL = 2169
/** More than the width of the terrain that the walk covers. */
const CHUNKS_APART = 64
const TERRAIN = /^(network_chunk_publisher_update|level_chunk|subchunk|update_block)$/

interface Packet {
  name: string
  fields: any
}

/** The first player's packets up to the first chunk, with the inventory, and the terrain in its batches. */
async function readWalk() {
  const opening: { direction: 'c2s' | 's2c'; name: string; bytes: Buffer }[] = []
  const batches = new Map<number | null, Packet[]>()
  const records = dissect(WALK, { filter: 'game and connection == 1', hex: true, reveal: true })
  for await (const { name, fields, parent, direction, hex } of records) {
    if (TERRAIN.test(name)) batches.set(parent, [...(batches.get(parent) ?? []), { name, fields }])
    else if (batches.size === 0 || name === 'inventory_content')
      opening.push({ direction: direction!, name, bytes: Buffer.from(hex!, 'hex') })
  }
  return { opening, terrain: [...batches.values()] }
}

function movedEast({ name, fields }: Packet, chunks: number): Packet {
  if (name === 'level_chunk') return { name, fields: { ...fields, x: fields.x + chunks } }
  const key = ['origin', 'coordinates', 'position'].find((key) => key in fields)!
  const x = fields[key].x + (name === 'subchunk' ? chunks : 16 * chunks)
  return { name, fields: { ...fields, [key]: { ...fields[key], x } } }
}

/** The packet as a client with the blob cache gets it, followed by its blobs. Their ids are not real hashes, so none repeats. */
function withBlobs({ name, fields }: Packet, nextId: () => string): Packet[] {
  const blobs: { hash: string; payload: string }[] = []
  const blob = (payload: string) => blobs[blobs.push({ hash: nextId(), payload }) - 1].hash
  const cached =
    name === 'level_chunk'
      ? // The payload is the biomes, and one byte that counts the border blocks.
        { blobs: [blob(fields.payload.slice(0, -2))], payload: '00' }
      : {
          entries: fields.entries?.map((entry) =>
            entry.result === 'success' ? { ...entry, blob_id: blob(entry.payload), payload: '' } : entry,
          ),
        }
  if (blobs.length === 0) return [{ name, fields }]
  return [
    { name, fields: { ...fields, ...cached, cache_enabled: true } },
    { name: 'client_cache_miss_response', fields: { blobs } },
  ]
}

/** Writes `stem.pcap` and its keys, and returns the capture's path. */
export async function writeTerrain(stem: string, megabytes: number, usesBlobs: boolean): Promise<string> {
  const { opening, terrain } = await readWalk()
  const path = `${stem}.pcap`
  const talk = new Conversation({ protocol: PROTOCOL, key: noise('terrain', 32), pieceSize: 1340, step: 0.001 })
  talk.handshake().connect()
  writeFileSync(path, pcapFile([]))
  writeFileSync(`${stem}.keys`, talk.keyLog)
  for (const { direction, name, bytes } of opening) {
    const isBare = name.endsWith('network_settings')
    talk.post(direction, talk.wrap(direction, batchPayload([bytes], isBare ? 'none' : 'deflate', !isBare)))
    if (name === 'server_to_client_handshake') talk.encrypt()
  }
  let blobId = 10n ** 19n
  for (let round = 0; statSync(path).size < megabytes * 1e6; round++) {
    for (const batch of terrain) {
      const packets = batch
        .map((packet) => movedEast(packet, round * CHUNKS_APART))
        .flatMap((packet) => (usesBlobs ? withBlobs(packet, () => String(blobId++)) : packet))
        .map((packet) => encode(packet, { gameVersion: PROTOCOL }))
      talk.post('s2c', talk.wrap('s2c', batchPayload(packets, 'deflate', true)))
    }
    appendToPcap(path, talk.frames.splice(0))
  }
  return path
}

export async function terrainJobs(
  folder: string,
  megabytes: number,
  bedshark: (args: string[]) => string[],
): Promise<Job[]> {
  const jobs: Job[] = []
  for (const [title, usesBlobs] of [
    ['Terrain', false],
    ['Terrain in blobs', true],
  ] as const) {
    const path = await writeTerrain(join(folder, usesBlobs ? 'blobs' : 'terrain'), megabytes, usesBlobs)
    const column = Array.from({ length: 100 }, (_, at) => ['--at', `${at},${at},0`]).flat()
    const commands = {
      blocks: ['blocks', path],
      'blocks --at': ['blocks', path, '--at', '8,60,8'],
      'blocks --at, 100 times': ['blocks', path, ...column],
      inventory: ['inventory', path],
      extract: ['extract', path, '-o', join(folder, 'extracted')],
    }
    for (const [job, args] of Object.entries(commands)) {
      jobs.push([`${title}: ${job}`, args, 'Its NDJSON', bedshark([path, '-g', '--ndjson'])])
    }
  }
  return jobs
}
