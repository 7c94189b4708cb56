import { NumberList } from '../../../support/number-list.ts'
import type { Fingerprint, FoundId, Sketch } from './fingerprinter.ts'

/** The fingerprints of one side, in columns of numbers. A packet's row is its index among the game packets. */
export class FingerprintTable {
  readonly frames = new NumberList()
  readonly contents = new NumberList()
  /** The packets that came over NetherNet's unreliable channel. */
  readonly unreliable = new Set<number>()
  private readonly lefts = new NumberList()
  private readonly rights = new NumberList()
  private readonly totals = new NumberList()
  /** The ids of all packets in a row, and where each packet's ids end. */
  readonly ids = new NumberList()
  private readonly places = new NumberList()
  private readonly idEnds = new NumberList()

  add(frame: number, { content, left, right, total, ids }: Fingerprint): void {
    this.frames.push(frame)
    this.contents.push(content)
    this.lefts.push(left >>> 0)
    this.rights.push(right >>> 0)
    this.totals.push(total)
    for (const { place, id } of ids) {
      this.places.push(place + 2 ** 31)
      this.ids.push(id)
    }
    this.idEnds.push(this.ids.length)
  }

  sketch(packet: number): Sketch {
    return { left: this.lefts.at(packet), right: this.rights.at(packet), total: this.totals.at(packet) }
  }

  idsOf(packet: number): FoundId[] {
    const found: FoundId[] = []
    for (let at = packet === 0 ? 0 : this.idEnds.at(packet - 1); at < this.idEnds.at(packet); at++) {
      found.push({ place: this.places.at(at), id: this.ids.at(at) })
    }
    return found
  }
}
