import type { Direction } from '../../model/json.ts'
import { LIMITS } from '../../support/limits.ts'

/** As many columns as fit on a terminal beside their labels. */
const MOST_COLUMNS = 88
/**
 * A datagram is a stray, and is left off the chart, if its distance from the others is over a minute and over this many
 * times their whole duration.
 */
const STRAY_FACTOR = 10
const STRAY_MS = 60_000
const MOST_STRAY_SHARE = 0.01

type Series = Direction | 'other'
type Bucket = Record<Series | 'datagrams', number>

export interface TimelineReport extends Readonly<Record<Series, number[]>> {
  /** Seconds since the capture's first frame. */
  readonly start: number
  readonly step: number
  /** Datagrams that are left off because their time is far from all others. */
  readonly strays: number
}

/** Bytes over time. Empty buckets are not stored, so a wrong timestamp adds one bucket and costs no resolution. */
export class Timeline {
  private buckets = new Map<number, Bucket>()
  /** In milliseconds, and a power of ten. */
  private width = 1

  add(seconds: number, direction: Direction | null, bytes: number): void {
    // The small addend corrects floating-point error, which would put 0.29 s into the bucket before.
    const bucket = bucketAt(this.buckets, Math.floor((seconds * 1000 + 1e-4) / this.width))
    bucket[direction ?? 'other'] += bytes
    bucket.datagrams++
    while (this.buckets.size > LIMITS.timeBuckets) {
      this.buckets = merged(this.buckets, 10)
      this.width *= 10
    }
  }

  report(): TimelineReport | null {
    if (this.buckets.size === 0) return null
    const { kept, strays } = this.withoutStrays()
    const [first, last] = [kept[0][0], kept[kept.length - 1][0]]
    const columnsAt = (factor: number): number => Math.floor(last / factor) - Math.floor(first / factor) + 1
    let factor = 1
    for (let turn = 0; columnsAt(factor) > MOST_COLUMNS; turn++) factor *= turn % 3 === 1 ? 2.5 : 2
    const columns = merged(kept, factor)
    const start = Math.floor(first / factor)
    const series = (name: Series): number[] =>
      Array.from({ length: columnsAt(factor) }, (_, index) => columns.get(start + index)?.[name] ?? 0)
    const width = this.width * factor
    const timing = { start: (start * width) / 1000, step: width / 1000, strays }
    return { ...timing, c2s: series('c2s'), s2c: series('s2c'), other: series('other') }
  }

  /** Drops the few datagrams at either end whose times are far from all the others. */
  private withoutStrays(): { kept: [number, Bucket][]; strays: number } {
    const all = [...this.buckets].sort(([a], [b]) => a - b)
    const datagramsIn = (buckets: typeof all): number => buckets.reduce((sum, [, { datagrams }]) => sum + datagrams, 0)
    const total = datagramsIn(all)
    const allowance = total < 3 ? 0 : Math.max(1, total * MOST_STRAY_SHARE)
    let [from, to] = [0, all.length - 1]
    for (let left = allowance; all[from][1].datagrams <= left; from++) left -= all[from][1].datagrams
    for (let left = allowance; all[to][1].datagrams <= left; to--) left -= all[to][1].datagrams
    const reach = (): number => Math.max((all[to][0] - all[from][0]) * STRAY_FACTOR, STRAY_MS / this.width)
    while (from > 0 && all[from][0] - all[from - 1][0] <= reach()) from--
    while (to < all.length - 1 && all[to + 1][0] - all[to][0] <= reach()) to++
    const kept = all.slice(from, to + 1)
    return { kept, strays: total - datagramsIn(kept) }
  }
}

function bucketAt(buckets: Map<number, Bucket>, index: number): Bucket {
  let bucket = buckets.get(index)
  if (bucket === undefined) buckets.set(index, (bucket = { c2s: 0, s2c: 0, other: 0, datagrams: 0 }))
  return bucket
}

function merged(buckets: Iterable<[number, Bucket]>, factor: number): Map<number, Bucket> {
  const wider = new Map<number, Bucket>()
  for (const [index, { c2s, s2c, other, datagrams }] of buckets) {
    const sum = bucketAt(wider, Math.floor(index / factor))
    sum.c2s += c2s
    sum.s2c += s2c
    sum.other += other
    sum.datagrams += datagrams
  }
  return wider
}
