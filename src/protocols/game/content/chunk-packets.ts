// Which parts of a chunk each packet holds, in each mode.
import { ABSENT, ROOT, type Fields } from '../../../model/field.ts'
import { problem } from '../../../model/problem.ts'
import { count } from '../../../support/text.ts'
import { FIRST_TALL_WORLD, heightOf, type Tables } from '../names/tables.ts'
import {
  addBiomes,
  addSubChunk,
  noFacts,
  NOWHERE,
  type BlobId,
  type ChunkColumn,
  type SubChunkPosition,
} from './chunk-facts.ts'
import { ChunkReader, COLUMNS, type BiomeForm, type ChunkField, type ChunkCost } from './chunk-reader.ts'
import { PAYLOAD_PROBLEMS } from './problems.ts'

/** An earlier packet's statement of what a blob contains. */
export interface Announcement extends SubChunkPosition {
  readonly holds: 'sub-chunk' | 'biomes'
  readonly dimension: number | null
}

export interface ChunkPacket {
  readonly bytes: Buffer
  readonly tally: ChunkCost
  readonly fields: Fields
  readonly protocol: number | null
  readonly tables: Tables
  readonly announced: (blob: string) => Announcement | undefined
}

/** The reader of each packet that holds chunks. The packet's fields must have decoded without a fault. */
export const CHUNK_PACKETS: ReadonlyMap<string, (packet: ChunkPacket) => ChunkReader> = new Map([
  ['level_chunk', readLevelChunk],
  ['subchunk', readSubChunks],
  ['client_cache_miss_response', readBlobs],
])

const RESULT = { success: 1, allAir: 6 } as const
/** From 1.18.30 on, the client checks a blob against its id. */
export const FIRST_CHECKED_BLOBS = 503
const EMPTY_SUB_CHUNK = Buffer.of(8, 0)
/** The errors to try on the stated count of sub-chunks, in search of the true count. */
const MISCOUNTS = [-1, 1, -2, 2, -3, 3, -4, 4]

function readLevelChunk(packet: ChunkPacket): ChunkReader {
  const { bytes, tally, fields, protocol, tables } = packet
  const [x, z] = [fields.numberOf('x'), fields.numberOf('z')]
  const dimension = optional(fields, 'dimension') ?? tables.dimension
  const stated = fields.numberOf('sub_chunk_count') | 0
  const limit = optional(fields, 'highest_subchunk_count')
  const isRequested = stated < 0 || (stated === 0 && limit !== null)
  const bottom =
    protocol !== null && protocol < FIRST_TALL_WORLD ? 0 : (heightOf(tables, dimension, protocol)?.bottom ?? null)
  const filled = !isRequested ? stated : limit !== null && limit >= 0 ? limit : null
  const column: ChunkColumn = { x, z, bottom, isRequested, filled }
  const payload = payloadAt(fields, fields.child('payload'), 'payload', () => `chunk (${x}, ${z})`)
  const placeOf = (number: number): SubChunkPosition => ({ x, y: bottom === null ? null : bottom + number, z })
  const readRest = (reader: ChunkReader): void => {
    if (reader.endsBefore('border')) return
    reader.border()
    reader.blockEntities()
  }

  if (fields.numberOf('cache_enabled') !== 0) {
    const reader = new ChunkReader(bytes, noFacts(dimension, column), tally)
    const list = fields.child('blobs')
    const hashes = fields.child('hashes', list)
    const blobs = fields.children(hashes === ABSENT ? list : hashes)
    blobs.forEach((row, number) => {
      if (number === blobs.length - 1) addBiomes(reader.facts, placeOf(0), blobAt(fields, row))
      else addSubChunk(reader.facts, placeOf(number), blobAt(fields, row))
    })
    return reader.read(payload, () => readRest(reader))
  }

  // A proxy ends a loading screen with such chunks, and they need no biomes.
  if (isRequested && payload.start === payload.end) return new ChunkReader(bytes, noFacts(dimension, column), tally)
  const expected = expectedBiomes(packet, dimension)
  const readAs = (subChunks: number, form: BiomeForm): ChunkReader => {
    const reader = new ChunkReader(bytes, noFacts(dimension, column), tally)
    return reader.read(payload, () => {
      for (let number = 0; number < subChunks; number++)
        reader.subChunk(addSubChunk(reader.facts, placeOf(number)), number)
      if (reader.endsBefore('biomes')) return
      reader.biomes(addBiomes(reader.facts, placeOf(0)), form, expected)
      readRest(reader)
    })
  }
  const readCount = (subChunks: number): ChunkReader => firstExact(expected, (form) => readAs(subChunks, form))
  const first = readCount(isRequested ? 0 : stated)
  if (first.facts.isExact || isRequested) return first
  for (const miscount of MISCOUNTS) {
    const held = stated + miscount
    // A fault in one of the sub-chunks that both counts include is no miscount.
    const recounted = held < 0 || Math.min(held, stated) > first.facts.subChunks.length ? null : readCount(held)
    if (recounted === null || recounted.problems.length > 0) continue
    const offset = recounted.facts.subChunks[Math.min(held, stated) - 1]?.blocks?.end ?? payload.start
    const which = `sub-chunk ${Math.min(held, stated)} is ${held < stated ? 'missing' : 'not counted'}`
    const message = `${payload.subject()} says ${count(stated, 'sub-chunk')} and holds ${held}: ${which} (byte ${offset})`
    recounted.problems.push(problem(PAYLOAD_PROBLEMS.count, message, offset, payload.path))
    return recounted
  }
  return first
}

/** Before 1.18.10 the packet is one entry, at a position of its own. */
function readSubChunks({ bytes, tally, fields }: ChunkPacket): ChunkReader {
  const reader = new ChunkReader(bytes, noFacts(fields.numberOf('dimension')), tally)
  const list = fields.child('entries')
  const origin = list === ABSENT ? ROOT : fields.child('origin')
  const [x, y, z] = ['x', 'y', 'z'].map((axis) => fields.numberOf(axis, origin))
  const isCached = fields.numberOf('cache_enabled') > 0
  const entries = list === ABSENT ? [ROOT] : fields.children(list)
  entries.forEach((entry, number) => {
    const rows = entryRows(fields, entry)
    const result = fields.number(rows.result)
    if (result !== RESULT.success && result !== RESULT.allAir) return
    const offset = (axis: number): number => (entry === ROOT ? 0 : fields.number(entry + 1 + axis))
    const place = { x: x + offset(0), y: y + offset(1), z: z + offset(2) }
    const blob = isCached && result === RESULT.success && rows.blob !== ABSENT ? blobAt(fields, rows.blob) : null
    const subChunk = addSubChunk(reader.facts, place, blob)
    if (rows.heights !== ABSENT) subChunk.heightMap = fields.end(rows.heights) - COLUMNS
    const isEmpty = result === RESULT.allAir || rows.payload === ABSENT || fields.bytes(rows.payload)?.length === 0
    if (isEmpty && blob === null) {
      const at = fields.end(rows.result)
      subChunk.blocks = { start: at, end: at, version: null, statedY: null, layers: [], isWhole: true }
    }
    if (isEmpty) return
    const path = entry === ROOT ? 'data' : `entries[${number}].payload`
    const payload = payloadAt(fields, rows.payload, path, () => `sub-chunk ${placeText(place)}`)
    reader.read(payload, () => {
      if (blob === null) reader.subChunk(subChunk)
      reader.blockEntities()
    })
  })
  return reader
}

/** Finds an entry's rows in one pass, since a packet has hundreds of entries. */
function entryRows(fields: Fields, entry: number): Record<'result' | 'payload' | 'heights' | 'blob', number> {
  const rows = { result: ABSENT, payload: ABSENT, heights: ABSENT, blob: ABSENT }
  for (let row = entry + 1, end = fields.next(entry); row < end; row = fields.next(row)) {
    const { name, kind } = fields.field(row)
    if (name === 'result' || name === 'request_result') rows.result = row
    else if (name === 'payload' || name === 'data') rows.payload = row
    else if (name === 'heightmap' && kind === 'bytes') rows.heights = row
    else if (name === 'blob_id') rows.blob = row
  }
  return rows
}

function readBlobs(packet: ChunkPacket): ChunkReader {
  const { bytes, tally, fields } = packet
  const all = new ChunkReader(bytes, noFacts(null), tally)
  fields.children(fields.child('blobs')).forEach((entry, number) => {
    const blob = blobAt(fields, fields.child('hash', entry))
    const announced = packet.announced(blob.id)
    const place = announced ?? NOWHERE
    const expected = expectedBiomes(packet, announced?.dimension ?? null)
    const payload = payloadAt(fields, fields.child('payload', entry), `blobs[${number}].payload`, () =>
      announced?.holds === 'biomes'
        ? `blob ${blob.id} of chunk (${place.x}, ${place.z})`
        : `blob ${blob.id}, sub-chunk ${placeText(place)}`,
    )
    const readAs = (form: BiomeForm | 'sub-chunk'): ChunkReader => {
      const reader = new ChunkReader(bytes, noFacts(null), tally)
      return reader.read(payload, () => {
        if (form !== 'sub-chunk') return reader.biomes(addBiomes(reader.facts, place, blob), form, expected)
        reader.subChunk(addSubChunk(reader.facts, place, blob))
        reader.blockEntities(blob)
      })
    }
    const readBiomes = (): ChunkReader => firstExact(expected, readAs)
    // WaterdogPE answers every blob that it owes an old client with an empty sub-chunk.
    if (announced?.holds === 'biomes' && bytes.subarray(payload.start, payload.end).equals(EMPTY_SUB_CHUNK)) {
      if (Number(packet.protocol) < FIRST_CHECKED_BLOBS) return void all.facts.unknownBlobs.push(blob)
    }
    if (announced !== undefined) return all.include(announced.holds === 'biomes' ? readBiomes() : readAs('sub-chunk'))
    // A blob does not say what it is, so an unannounced blob is decoded only if exactly one form fits.
    const fitting = [readAs('sub-chunk'), readBiomes()].filter(({ problems }) => problems.length === 0)
    if (fitting.length === 1) all.include(fitting[0])
    else all.facts.unknownBlobs.push(blob)
  })
  return all
}

function expectedBiomes({ tables, protocol }: ChunkPacket, dimension: number | null): BiomeForm {
  if (protocol !== null && protocol < FIRST_TALL_WORLD) return 'columns'
  return heightOf(tables, dimension, protocol)?.count ?? 'storages'
}

/** The form of the biomes depends on more than a capture may show, so the form that ends exactly is taken. */
function firstExact(expected: BiomeForm, readAs: (form: BiomeForm) => ChunkReader): ChunkReader {
  const first = readAs(expected)
  if (first.facts.isExact) return first
  for (const form of ['columns', 'storages', 'saved'] as const) {
    const other = form === expected ? first : readAs(form)
    if (other.facts.isExact) return other
  }
  return first
}

function payloadAt(fields: Fields, row: number, path: string, subject: () => string): ChunkField {
  const end = fields.end(row)
  return { start: end - (fields.bytes(row)?.length ?? 0), end, path, subject }
}

function blobAt(fields: Fields, row: number): BlobId {
  return { id: String(fields.value(row)), start: fields.start(row), end: fields.end(row) }
}

function optional(fields: Fields, name: string): number | null {
  const row = fields.child(name)
  return row === ABSENT ? null : fields.number(row)
}

function placeText({ x, y, z }: SubChunkPosition): string {
  return `(${x}, ${y ?? '?'}, ${z})`
}
