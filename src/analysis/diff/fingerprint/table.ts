import { firstWhere } from '../../../support/binary-search.ts'
import { NumberList } from '../../../support/number-list.ts'
import type { Fingerprint, FoundId, Sketch } from './fingerprinter.ts'
import { combine } from './hash.ts'

/** An upper bound on the number of packet types: a packet's id has 10 bits, and a few names have several variants. */
const TYPES = 2048
const FLOAT = new Float32Array(1)
const FLOAT_BITS = new Uint32Array(FLOAT.buffer)

/**
 * What is kept of one side's packets, in columns of numbers. A capture of 100 MB has well over a million packets, so each
 * takes 6 bytes, and 20 more if it has a fingerprint. A packet is given by its index among the game packets.
 */
export class PacketTable {
  /** Fingerprints that were taken again under other rules. */
  readonly replaced = new Map<number, Fingerprint>()
  /** How many ids it holds. Packets that have the same ids share them. */
  idCount = 0
  /** For each packet: the row of its fingerprint times TYPES, plus its type. */
  private readonly rowsAndTypes = new NumberList()
  /** For each frame: its first packet, its number and its time. */
  private readonly firstPackets = new NumberList()
  private readonly frames = new NumberList()
  private readonly milliseconds = new NumberList()
  private readonly contents = new NumberList()
  private readonly digits = new NumberList()
  private readonly totals = new NumberList()
  private readonly idListIndexes = new NumberList()
  private readonly idLists: (readonly FoundId[])[] = []
  private readonly indexesByHash = new Map<number, number>()

  /** Only a comparison with a tolerance needs the totals exactly. Otherwise they are kept as 32-bit floats. */
  constructor(private readonly hasExactTotals: boolean) {}

  get size(): number {
    return this.rowsAndTypes.length
  }

  /** Adds a packet. If it has a fingerprint, call `setFingerprint` before adding the next. */
  add(type: number, frame: number, seconds: number): void {
    const { frames, milliseconds } = this
    const [last, time] = [frames.length - 1, Math.round(seconds * 1000)]
    if (last === -1 || frames.at(last) !== frame || milliseconds.at(last) !== time) {
      this.firstPackets.push(this.size)
      frames.push(frame)
      milliseconds.push(time)
    }
    this.rowsAndTypes.push(this.contents.length * TYPES + type)
  }

  /** Gives the latest packet its fingerprint. */
  setFingerprint({ content, digits, total, ids }: Fingerprint): void {
    this.contents.push(content)
    this.digits.push(digits >>> 0)
    FLOAT[0] = total
    this.totals.push(this.hasExactTotals ? total : FLOAT_BITS[0])
    let hash = 0
    for (const { place, id } of ids) hash = combine(hash + place, id)
    let index = this.indexesByHash.get(hash)
    if (index === undefined) {
      this.indexesByHash.set(hash, (index = this.idLists.push(ids) - 1))
      this.idCount += ids.length
    }
    this.idListIndexes.push(index)
  }

  type(packet: number): number {
    return this.rowsAndTypes.at(packet) % TYPES
  }

  frame(packet: number): number {
    return this.frames.at(this.frameIndex(packet))
  }

  seconds(packet: number): number {
    return this.milliseconds.at(this.frameIndex(packet)) / 1000
  }

  content(packet: number): number {
    return this.replaced.get(packet)?.content ?? this.contents.at(this.row(packet))
  }

  sketch(packet: number): Sketch {
    const replaced = this.replaced.get(packet)
    if (replaced !== undefined) return replaced
    const row = this.row(packet)
    FLOAT_BITS[0] = this.totals.at(row)
    const total = this.hasExactTotals ? this.totals.at(row) : FLOAT[0]
    return { digits: this.digits.at(row) | 0, total }
  }

  /** Packets that were added with the same ids give the same array. */
  idsOf(packet: number): readonly FoundId[] {
    return this.replaced.get(packet)?.ids ?? this.idLists[this.idListIndexes.at(this.row(packet))]
  }

  private row(packet: number): number {
    return Math.floor(this.rowsAndTypes.at(packet) / TYPES)
  }

  private frameIndex(packet: number): number {
    return firstWhere(this.firstPackets.length, (index) => this.firstPackets.at(index) > packet) - 1
  }
}
