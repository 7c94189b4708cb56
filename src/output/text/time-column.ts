import type { Stamp } from '../../model/origin.ts'
import type { ByteWriter } from '../byte-writer.ts'

/** tshark's `-t` letters. */
export const TIME_FORMATS = ['r', 'a', 'ad', 'd', 'dd', 'e', 'u', 'ud'] as const
export type TimeFormat = (typeof TIME_FORMATS)[number]

export const TIME_WIDTHS: Readonly<Record<TimeFormat, number>> = {
  r: 10,
  d: 10,
  dd: 10,
  e: 17,
  a: 15,
  u: 15,
  ad: 26,
  ud: 26,
}

const DECIMALS = 6

/** To the microsecond, and blank for a frame with no time. `previous` is the stamp of the line above, for `dd`. */
export function writeTime(out: ByteWriter, stamp: Stamp, format: TimeFormat, previous: Stamp | null): void {
  const width = TIME_WIDTHS[format]
  if (stamp.seconds === null) return out.spaces(width)
  if (format !== 'r' && format !== 'd' && format !== 'dd') {
    out.text(wholeSeconds(stamp.seconds, format).padStart(width - DECIMALS - 1))
    return out.fraction(stamp.nanoseconds / 1000, DECIMALS)
  }
  const seconds =
    format === 'r' ? stamp.elapsed : format === 'd' ? stamp.delta : stamp.elapsed - (previous ?? stamp).elapsed
  const microseconds = Math.round(Math.abs(seconds) * 1e6)
  const whole = Math.floor(microseconds / 1e6)
  if (seconds < 0) out.text(`-${whole}`.padStart(width - DECIMALS - 1))
  else out.integer(whole, width - DECIMALS - 1)
  out.fraction(microseconds - whole * 1e6, DECIMALS)
}

function wholeSeconds(seconds: number, format: TimeFormat): string {
  const date = new Date(seconds * 1000)
  if (format === 'a' || format === 'ad') date.setTime(date.getTime() - date.getTimezoneOffset() * 60_000)
  if (format === 'e' || Number.isNaN(date.getTime())) return String(seconds)
  const [day, clock] = date.toISOString().split(/[T.]/)
  return format === 'a' || format === 'u' ? clock : `${day} ${clock}`
}
