import { NumberList } from '../../../support/number-list.ts'
import type { Fingerprint, FoundId, Sketch } from './fingerprinter.ts'
import { combine } from './hash.ts'

/** The fingerprints of one side, in columns of numbers. A packet's row is its index among the game packets. */
export class FingerprintTable {
  /** Fingerprints that were taken again under other rules. */
  readonly replaced = new Map<number, Fingerprint>()
  /** How many ids it holds. Packets that have the same ids share them. */
  idCount = 0
  private readonly contents = new NumberList()
  private readonly lefts = new NumberList()
  private readonly rights = new NumberList()
  private readonly totals = new NumberList()
  private readonly idListIndexes = new NumberList()
  private readonly idLists: (readonly FoundId[])[] = []
  private readonly indexesByHash = new Map<number, number>()

  add({ content, left, right, total, ids }: Fingerprint): void {
    this.contents.push(content)
    this.lefts.push(left >>> 0)
    this.rights.push(right >>> 0)
    this.totals.push(total)
    let hash = 0
    for (const { place, id } of ids) hash = combine(hash + place, id)
    let index = this.indexesByHash.get(hash)
    if (index === undefined) {
      this.indexesByHash.set(hash, (index = this.idLists.push(ids) - 1))
      this.idCount += ids.length
    }
    this.idListIndexes.push(index)
  }

  content(packet: number): number {
    return this.replaced.get(packet)?.content ?? this.contents.at(packet)
  }

  sketch(packet: number): Sketch {
    const { lefts, rights, totals } = this
    return this.replaced.get(packet) ?? { left: lefts.at(packet), right: rights.at(packet), total: totals.at(packet) }
  }

  /** Packets that were added with the same ids give the same array. */
  idsOf(packet: number): readonly FoundId[] {
    return this.replaced.get(packet)?.ids ?? this.idLists[this.idListIndexes.at(packet)]
  }
}
