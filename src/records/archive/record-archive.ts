import { NumberList } from '../../support/number-list.ts'
import type { SideView } from '../../model/connection.ts'
import type { LayerRecord, RecordType } from '../../model/record.ts'
import { ArchivedRecord, packRecord, type ArchiveTables, type MentionedEntities } from './archived-record.ts'
import type { ByteStore } from './byte-store.ts'
import { Numbering, Packer } from './packing.ts'

/** The record whose bytes hold those of the records that follow: a datagram, or a batch. */
interface Carrier {
  readonly number: number
  readonly bytes: Buffer
  readonly offset: number
}

/**
 * Keeps every record of a run, with a few dozen bytes of memory for each and the rest in a store. Records are kept as
 * they were decoded, so getting one back needs no key, version or other state. A record is identified by its index.
 */
export class RecordArchive {
  readonly numbers = new NumberList()
  /** 0 if the record has no parent. */
  readonly parents = new NumberList()
  readonly frames = new NumberList()
  private readonly typeNumbers = new NumberList()
  private readonly sideNumbers = new NumberList()
  private readonly offsets = new NumberList()
  private readonly lengths = new NumberList()
  private readonly types = new Numbering<RecordType>()
  private readonly sides = new Numbering<SideView | null>()
  private readonly tables: ArchiveTables
  private readonly packer = new Packer()
  private carrier: Carrier | null = null

  /** `reveal` must be the setting with which the records were read. */
  constructor(
    private readonly store: ByteStore,
    reveal: boolean,
  ) {
    const { commonTexts } = this.packer
    this.tables = { store, reveal, commonTexts, declarations: new Numbering(), endpoints: new Numbering() }
  }

  get size(): number {
    return this.numbers.length
  }

  add(record: LayerRecord, entities?: MentionedEntities): void {
    packRecord(this.packer, this.tables, record, this.storeBytes(record), entities)
    const packed = this.packer.take()
    this.offsets.push(this.store.append(packed))
    this.lengths.push(packed.length)
    this.typeNumbers.push(this.types.numberOf(record.type))
    this.sideNumbers.push(this.sides.numberOf(record.side))
    this.parents.push(record.parent ?? 0)
    this.frames.push(record.origin.stamp.number)
    this.numbers.push(record.number)
  }

  typeAt(index: number): RecordType {
    return this.types.items[this.typeNumbers.at(index)]
  }

  /** The record stays valid. Its type and side are available without reading the store. */
  get(index: number): LayerRecord {
    const side = this.sides.items[this.sideNumbers.at(index)]
    const [offset, length] = [this.offsets.at(index), this.lengths.at(index)]
    const parent = this.parents.at(index) || null
    return new ArchivedRecord(this.tables, offset, length, this.numbers.at(index), parent, this.typeAt(index), side)
  }

  private storeBytes({ bytes, number, parent, type }: LayerRecord): number {
    const { carrier } = this
    if (carrier?.number === parent && carrier.bytes.buffer === bytes.buffer && type.layer !== 'batch') {
      const start = bytes.byteOffset - carrier.bytes.byteOffset
      if (start >= 0 && start + bytes.length <= carrier.bytes.length) return carrier.offset + start
    }
    const offset = this.store.append(bytes)
    if (type.layer === 'udp' || type.layer === 'batch') this.carrier = { number, bytes, offset }
    return offset
  }
}
