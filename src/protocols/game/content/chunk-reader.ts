import { Cursor } from '../../../model/cursor.ts'
import { COMMON_PROBLEMS, Fault, problem, spareBytes, type Problem, type ProblemKind } from '../../../model/problem.ts'
import { field } from '../../../model/field.ts'
import { Tape } from '../../../model/tape.ts'
import { count, cut } from '../../../support/text.ts'
import { LIMITS } from '../../../support/limits.ts'
import type { Biomes, BlobId, ChunkFacts, SubChunk } from './chunk-facts.ts'
import type { Span } from '../../../model/record.ts'
import { skipCompound } from './network-nbt.ts'
import { PAYLOAD_PROBLEMS } from './problems.ts'
import { firstStrayCell, indexAt, readStorage, wordOf, type Storage } from './storage.ts'

/** A field of a packet that holds parts of a chunk. */
export interface ChunkField extends Span {
  /** The field's path in `fields`. */
  readonly path: string
  /** The payload's name in a message: "chunk (1, 0)". */
  readonly subject: () => string
}

/** A storage for each of so many sub-chunks; storages until something else comes, in the network's form or as saved; or an id for each column. */
export type BiomeForm = number | 'storages' | 'saved' | 'columns'

/** The sub-chunks, palette entries, NBT values and faults that all readings of one packet have met. */
export interface ChunkCost {
  values: number
}

export const COLUMNS = 256
const [VERSION, LAYER_COUNT, Y, IDS, COUNT] = ['version', 'layer count', 'y', 'ids', 'count'].map((name) =>
  field(name, 'bytes'),
)
/** A byte for each block, and half a byte of data. */
const LEGACY_BYTES = 4096 + 2048
const LAST_VERSION = 9
/** A biome storage whose header has this width is a repeat of the storage below it. */
const SAME_AS_BELOW = 127
/** The heights of the game's dimensions. 1.18.0 sends 25 for the overworld. */
const USUAL_HEIGHTS: readonly number[] = [8, 16, 24, 25]
/** The game allows a dimension 1,024 blocks. */
const TALLEST = 64
const LONGEST_NAME = 60

/** This cursor's tape holds only the NBT that is being checked. */
const cursor = new Cursor(new Tape())

/** Reads the parts of a chunk into its facts, and collects what is wrong with them. */
export class ChunkReader {
  readonly problems: Problem[] = []
  private payload: ChunkField | null = null
  /** The part being read, with its number. They become text only for a problem. */
  private part = ''
  private number: number | null = null
  private layer: number | null = null

  constructor(
    private readonly bytes: Buffer,
    readonly facts: ChunkFacts,
    private readonly tally: ChunkCost = { values: 0 },
  ) {}

  /** Reads one payload, for which `readParts` calls the methods below. After a fault, the parts read so far are kept. */
  read(payload: ChunkField, readParts: () => void): this {
    this.payload = payload
    cursor.reset(this.bytes)
    cursor.offset = payload.start
    cursor.end = payload.end
    try {
      readParts()
      this.begin('')
      if (cursor.left > 0) this.misfit(PAYLOAD_PROBLEMS.spare, cursor.offset, spareBytes(cursor.left))
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      this.tally.values++
      const kind = fault.reason === 'limit' ? COMMON_PROBLEMS.recordLimit : PAYLOAD_PROBLEMS[fault.reason]
      const name = cut(cursor.tape.pathTo(fault.name), LONGEST_NAME)
      this.misfit(kind, fault.offset, name === '' ? fault.message : `${name} ${fault.message}`)
    }
    return this
  }

  /** Takes over what another reader found in a blob. */
  include({ facts, problems }: ChunkReader): void {
    this.facts.subChunks.push(...facts.subChunks)
    this.facts.biomes.push(...facts.biomes)
    this.facts.isExact &&= facts.isExact
    for (const entity of facts.blockEntities) this.facts.blockEntities.push(entity)
    if (this.problems.length <= LIMITS.problems) this.problems.push(...problems)
  }

  /** Reports that the payload ends before a part, if it does. */
  endsBefore(part: string): boolean {
    if (cursor.left > 0) return false
    this.begin('')
    this.misfit(PAYLOAD_PROBLEMS.endsEarly, cursor.offset, `ends before its ${part}`)
    return true
  }

  /** `number` counts the sub-chunk from the bottom, in a payload that holds several. */
  subChunk(into: SubChunk, number: number | null = null): void {
    this.begin(number === null ? '' : 'sub-chunk', number)
    this.count(1)
    const { bytes } = cursor
    const start = cursor.take(1, VERSION)
    const version = bytes[start]
    if (version > LAST_VERSION) throw new Fault('invalid', '', start, `has the unknown version ${version}`)
    const layerCount = version >= 8 ? bytes[cursor.take(1, LAYER_COUNT)] : 1
    const statedY = version === 9 ? (bytes[cursor.take(1, Y)] << 24) >> 24 : null
    const layers: Storage[] | null = version === 1 || version >= 8 ? [] : null
    const blocks = (into.blocks = { start, end: cursor.offset, version, statedY, layers, isWhole: false as boolean })
    if (layers === null) cursor.take(LEGACY_BYTES, IDS)
    for (this.layer = 0; layers !== null && this.layer < layerCount; this.layer++) {
      layers.push(this.storage('blocks'))
      blocks.end = cursor.offset
    }
    blocks.end = cursor.offset
    blocks.isWhole = true
  }

  biomes(into: Biomes, form: BiomeForm, expected: BiomeForm): void {
    const { storages } = into
    this.begin('biomes')
    // SerenityJS writes no biomes for a chunk of air, so only the border's count is left.
    if (into.blob === null && cursor.left === 1 && cursor.bytes[cursor.offset] === 0) {
      return this.report(PAYLOAD_PROBLEMS.endsEarly, cursor.offset, 'are missing before the border')
    }
    if (form === 'columns') return void (into.columns = cursor.take(COLUMNS, IDS))
    if (form === 'saved') return this.savedBiomes(into)
    // What follows the biomes starts with the count of border blocks, which is 0 outside Education.
    const hasMore = (): boolean =>
      form === 'storages'
        ? cursor.left > 0 && cursor.bytes[cursor.offset] !== 0 && storages.length < TALLEST
        : storages.length < form
    while (storages.length === 0 || hasMore()) {
      this.begin('biome storage', storages.length)
      const below = storages.at(-1)
      const repeats = below !== undefined && cursor.left > 0 && cursor.bytes[cursor.offset] >> 1 === SAME_AS_BELOW
      if (repeats) cursor.take(1)
      storages.push(repeats ? below : this.storage('biomes'))
    }
    if (typeof expected === 'number' && storages.length < expected && !USUAL_HEIGHTS.includes(storages.length)) {
      this.begin('')
      const has = `has biomes for ${count(storages.length, 'sub-chunk')}, and its dimension is ${expected} high`
      this.report(PAYLOAD_PROBLEMS.endsEarly, cursor.offset, has)
    }
  }

  /** The header 0 is also the count of border blocks, but only a small 32-bit id has zeros at its third and fourth byte. */
  private savedBiomes({ storages }: Biomes): void {
    const { bytes, offset: start } = cursor
    const hasMore = ({ offset, left }: Cursor): boolean =>
      left > 4 && (bytes[offset] & 1) === 0 && (bytes[offset] !== 0 || bytes.readUInt16LE(offset + 3) === 0)
    while (hasMore(cursor) && storages.length < TALLEST) storages.push(this.storage('saved biomes'))
    if (storages.length === 0) throw new Fault('invalid', '', start, 'are not in the form of a saved world')
    const has = `are written as in a saved world, with no network bit, for ${count(storages.length, 'sub-chunk')}`
    this.report(PAYLOAD_PROBLEMS.biomeForm, start, has)
  }

  border(): void {
    this.begin('border')
    const start = cursor.take(1, COUNT)
    cursor.take(cursor.bytes[start], IDS)
    this.facts.border = { start, end: cursor.offset }
    // Some servers still write the count of a list that only old versions had.
    if (cursor.left === 0 || cursor.bytes[cursor.offset] !== 0) return
    this.begin('')
    this.report(PAYLOAD_PROBLEMS.spare, cursor.take(1), 'has a spare 0 after its border')
  }

  /** Block entities have no count, and go on to the payload's end. */
  blockEntities(blob: BlobId | null = null): void {
    for (let number = 0; cursor.left > 0; number++) {
      this.begin('block entity', number)
      const start = cursor.offset
      this.count(0)
      skipCompound(cursor)
      this.count(cursor.tape.rows)
      this.facts.blockEntities.push({ start, end: cursor.offset, blob })
    }
  }

  private storage(holds: Parameters<typeof readStorage>[1]): Storage {
    this.count(0)
    const storage = readStorage(cursor, holds)
    this.count(storage.isNbt ? Math.max(storage.size, (storage.end - storage.entries) >> 3) : storage.size)
    const cell = firstStrayCell(this.bytes, storage)
    if (cell !== -1) {
      const where = `at x ${cell >> 8}, y ${cell & 15}, z ${(cell >> 4) & 15}`
      const has = `has the index ${indexAt(this.bytes, storage, cell)} ${where}, and a palette of ${storage.size}`
      this.report(PAYLOAD_PROBLEMS.index, wordOf(storage, cell), has)
    }
    return storage
  }

  /** Adds to the packet's count of values, and throws past the limit. Passing 0 only checks the limit. */
  private count(values: number): void {
    if ((this.tally.values += values) <= LIMITS.chunkValues) return
    cursor.tape.reset(this.bytes)
    const message = `is past the limit of ${LIMITS.chunkValues} values in one packet's chunks`
    throw new Fault('limit', '', cursor.offset, message)
  }

  private begin(part: string, number: number | null = null): void {
    this.part = part
    this.number = number
    this.layer = null
  }

  private misfit(kind: ProblemKind, offset: number, predicate: string): void {
    this.facts.isExact = false
    this.report(kind, offset, predicate)
  }

  private report(kind: ProblemKind, offset: number, predicate: string): void {
    const { payload, part, number, layer } = this
    if (this.problems.length > LIMITS.problems) return
    const where = [
      payload?.subject(),
      number === null ? part : `${part} ${number}`,
      layer === null ? '' : `layer ${layer}`,
    ]
    const message = `${where.filter(Boolean).join(', ')}: ${predicate} (byte ${offset})`
    this.problems.push(problem(kind, message, offset, payload?.path))
  }
}
