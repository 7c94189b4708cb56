import type { ByteStore } from '../../records/archive/byte-store.ts'
import { NumberList } from '../../support/number-list.ts'

/** A list of plain values that are kept as JSON in a spool, with eight bytes of memory for each. */
export class JsonSpool<Item> {
  private readonly offsets = new NumberList()
  private readonly lengths = new NumberList()

  constructor(private readonly spool: ByteStore) {}

  /** Returns the item's index. */
  add(item: Item): number {
    const json = Buffer.from(JSON.stringify(item))
    this.offsets.push(this.spool.append(json))
    this.lengths.push(json.length)
    return this.offsets.length - 1
  }

  get(index: number): Item {
    return JSON.parse(this.spool.read(this.offsets.at(index), this.lengths.at(index)).toString())
  }
}
