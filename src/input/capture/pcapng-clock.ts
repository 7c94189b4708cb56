/** About the largest time that a Date can hold. A time beyond it is damaged, and is not shown. */
const FURTHEST_SECONDS = 8e12

/** Turns one interface's 64-bit timestamps into seconds and nanoseconds, exactly. */
export class PcapngClock {
  /** The time that was last `set`. */
  seconds: number | null = null
  nanoseconds = 0
  private readonly exactTicksPerSecond: bigint
  private readonly ticksPerSecond: number

  /** `resolution` is the option if_tsresol: a negative power of ten, or of two if its top bit is set. */
  constructor(
    resolution: number,
    private readonly offsetSeconds: number,
  ) {
    this.exactTicksPerSecond = (resolution & 0x80 ? 2n : 10n) ** BigInt(resolution & 0x7f)
    this.ticksPerSecond = Number(this.exactTicksPerSecond)
  }

  set(high: number, low: number): void {
    const seconds =
      this.offsetSeconds + (this.ticksPerSecond <= 1e9 ? this.divide(high, low) : this.divideBig(high, low))
    this.seconds = Math.abs(seconds) <= FURTHEST_SECONDS ? seconds : null
  }

  /** Long division in two steps that each fit a double. This avoids a bigint per frame at the usual resolutions. */
  private divide(high: number, low: number): number {
    const { ticksPerSecond } = this
    const upper = high * 0x10000 + (low >>> 16)
    const upperSeconds = Math.floor(upper / ticksPerSecond)
    const lower = (upper - upperSeconds * ticksPerSecond) * 0x10000 + (low & 0xffff)
    const lowerSeconds = Math.floor(lower / ticksPerSecond)
    this.nanoseconds = Math.floor((lower - lowerSeconds * ticksPerSecond) * (1e9 / ticksPerSecond))
    return upperSeconds * 0x10000 + lowerSeconds
  }

  private divideBig(high: number, low: number): number {
    const ticks = (BigInt(high) << 32n) | BigInt(low)
    this.nanoseconds = Number(((ticks % this.exactTicksPerSecond) * 1_000_000_000n) / this.exactTicksPerSecond)
    return Number(ticks / this.exactTicksPerSecond)
  }
}
