import type { Fingerprint, FoundId, Sketch } from './fingerprinter.ts'

const [FRAME, CONTENT, LEFT, RIGHT, TOTAL, IS_UNRELIABLE, FIRST_ID, ID_END] = [0, 1, 2, 3, 4, 5, 6, 7]
const ROW = 8

/** All that is kept of a side's packets: a row of numbers for each, at its index among the game packets. */
export class FingerprintTable {
  private rows: Float64Array = new Float64Array(1024 * ROW)
  /** A place and an id in turn. */
  private ids: Float64Array = new Float64Array(1024)
  private idEnd = 0

  get idCount(): number {
    return this.idEnd / 2
  }

  set(packet: number, frame: number, isUnreliable: boolean, fingerprint: Fingerprint): void {
    const at = packet * ROW
    const rows = (this.rows = withRoom(this.rows, at + ROW))
    const ids = (this.ids = withRoom(this.ids, this.idEnd + 2 * fingerprint.ids.length))
    rows[at + FRAME] = frame
    rows[at + CONTENT] = fingerprint.content
    rows[at + LEFT] = fingerprint.left
    rows[at + RIGHT] = fingerprint.right
    rows[at + TOTAL] = fingerprint.total
    rows[at + IS_UNRELIABLE] = Number(isUnreliable)
    rows[at + FIRST_ID] = this.idEnd
    for (const { place, id } of fingerprint.ids) {
      ids[this.idEnd++] = place
      ids[this.idEnd++] = id
    }
    rows[at + ID_END] = this.idEnd
  }

  frame(packet: number): number {
    return this.rows[packet * ROW + FRAME]
  }

  content(packet: number): number {
    return this.rows[packet * ROW + CONTENT]
  }

  isUnreliable(packet: number): boolean {
    return this.rows[packet * ROW + IS_UNRELIABLE] === 1
  }

  sketch(packet: number): Sketch {
    const { rows } = this
    const at = packet * ROW
    return { left: rows[at + LEFT], right: rows[at + RIGHT], total: rows[at + TOTAL] }
  }

  idsOf(packet: number): FoundId[] {
    const { rows, ids } = this
    const found: FoundId[] = []
    for (let at = rows[packet * ROW + FIRST_ID]; at < rows[packet * ROW + ID_END]; at += 2) {
      found.push({ place: ids[at], id: ids[at + 1] })
    }
    return found
  }
}

function withRoom(numbers: Float64Array, length: number): Float64Array {
  if (length <= numbers.length) return numbers
  const wider = new Float64Array(length * 2)
  wider.set(numbers)
  return wider
}
