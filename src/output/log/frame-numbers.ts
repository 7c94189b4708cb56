// A written pcapng file has a frame for each game packet, so its numbers are not those of the capture it was made from.
import type { LayerRecord } from '../../model/record.ts'
import { firstWhere } from '../../support/binary-search.ts'

const OF_ORIGINAL = ' of the original capture'
/** A replay's marks cite the recording that it played, which is yet another file. */
const CITATION = new RegExp(`\\bframe (\\d+)\\b(?!${OF_ORIGINAL}| of the recording)`, 'g')

/** Says of each frame that a message cites that it is the original's. */
export function citingOriginal(message: string): string {
  return message.replace(CITATION, (citation) => citation + OF_ORIGINAL)
}

/** The packets of one name in one frame of the capture, and the file's frames of the first and the last of them. */
interface CopiedPackets {
  readonly original: number
  readonly name: string
  readonly first: number
  last: number
}

/** Translates the frame numbers that messages cite into those of the written file. */
export class FrameNumbers {
  /** How many frames the file has so far. */
  written = 0
  /** In the order of the capture's frames. */
  private readonly copies: CopiedPackets[] = []
  private readonly inLatestFrame = new Map<string, CopiedPackets>()

  /** The packet will be the file's next frame. */
  add({ origin: { stamp }, type: { name } }: LayerRecord): void {
    const { copies, inLatestFrame } = this
    const [latest, frame] = [copies.at(-1)?.original ?? 0, this.written + 1]
    if (stamp.number < latest) return
    if (stamp.number > latest) inLatestFrame.clear()
    const known = inLatestFrame.get(name)
    if (known !== undefined) return void (known.last = frame)
    copies.push({ original: stamp.number, name, first: frame, last: frame })
    inLatestFrame.set(name, copies[copies.length - 1])
  }

  /**
   * A frame of the capture may have held several packets. The one meant is the last that the words before the citation
   * name. A frame that the file does not hold keeps its number, and is said to be the original's.
   */
  cite(message: string): string {
    const { copies } = this
    return message.replace(CITATION, (citation, frame: string, offset: number) => {
      const placeOf = (number: number): number => firstWhere(copies.length, (at) => copies[at].original >= number)
      const inFrame = copies.slice(placeOf(Number(frame)), placeOf(Number(frame) + 1))
      if (inFrame.length === 0) return citation + OF_ORIGINAL
      const words = message.slice(0, offset).split(/\W+/)
      const named = words.flatMap((word) => inFrame.filter(({ name }) => name === word)).slice(-1)
      const meant = named.length > 0 ? named : inFrame
      const [first, last] = [meant[0].first, Math.max(...meant.map((copy) => copy.last))]
      return first === last ? `frame ${first}` : `one of frames ${first} to ${last}`
    })
  }
}
