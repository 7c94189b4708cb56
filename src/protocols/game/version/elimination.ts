import type { PacketDefinition, Release } from '../layout/releases.ts'
import type { Trial } from './trial.ts'
import { describeReleases } from './version-ranges.ts'

/**
 * A release is out once it has misfit this many more packets than the best one. One misfit proves nothing: a broken
 * packet, or one that its sender wrote in another version's form, may fit the wrong release and not the right one.
 */
const MARGIN = 3

/** Finds a connection's version from its packets. The releases that are possible may grow again with more evidence. */
export class Elimination {
  /** How many packets each release has failed to fit, by its index. Infinity for one that is ruled out. */
  private misfits: number[]
  private possible: readonly Release[]
  private readonly seenById = new Map<number, number>()
  private readonly packetsById = new Map<number, readonly PacketDefinition[]>()
  private description: string | null = null

  constructor(private readonly releases: readonly Release[]) {
    this.misfits = releases.map(() => 0)
    this.possible = releases
  }

  /** Leaves only the protocol numbers in the range, unless none would be left. */
  narrow(lowest: number, highest: number): void {
    const left = this.releases.map(({ protocol }, place) =>
      protocol >= lowest && protocol <= highest ? this.misfits[place] : Infinity,
    )
    if (!left.some(Number.isFinite) || left.every((misfits, place) => misfits === this.misfits[place])) return
    this.misfits = left
    this.rank()
  }

  /** Only the 1st, 4th, 16th… packet of an id counts. That is cheap, and one bad kind of packet weighs little. */
  observe(id: number, bytes: Buffer, start: number, trial: Trial): void {
    const seen = (this.seenById.get(id) ?? 0) + 1
    this.seenById.set(id, seen)
    if (!isPowerOfFour(seen)) return
    const contenders = this.releases.filter((_, place) => this.misfits[place] !== Infinity)
    const fitting = [...distinctPackets(contenders, id)].filter((packet) => trial.fits(packet.layout(), bytes, start))
    if (fitting.length === 0) return
    this.releases.forEach(({ packets: { [id]: packet } }, place) => {
      if (packet === undefined || !fitting.includes(packet)) this.misfits[place]++
    })
    this.rank()
  }

  /** The forms that the possible releases have for this id. */
  packets(id: number): readonly PacketDefinition[] {
    let packets = this.packetsById.get(id)
    if (packets === undefined) this.packetsById.set(id, (packets = [...distinctPackets(this.possible, id)]))
    return packets
  }

  describe(): string {
    return (this.description ??= describeReleases(this.possible, this.releases))
  }

  private rank(): void {
    const fewest = Math.min(...this.misfits)
    this.possible = this.releases.filter((_, place) => this.misfits[place] < fewest + MARGIN)
    this.packetsById.clear()
    this.description = null
  }
}

function distinctPackets(releases: Iterable<Release>, id: number): Set<PacketDefinition> {
  const packets = new Set<PacketDefinition>()
  for (const release of releases) {
    const packet = release.packets[id]
    if (packet !== undefined) packets.add(packet)
  }
  return packets
}

function isPowerOfFour(value: number): boolean {
  return (value & (value - 1)) === 0 && (value & 0x55555555) !== 0
}
