// How figures and the two ends of a connection are put into sentences.
import type { SideView } from '../../model/connection.ts'

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB']

/** `1,234,567`. */
export function grouped(amount: number): string {
  return Math.round(amount).toLocaleString('en-US')
}

/** "1 datagram", "1,200 datagrams". */
export function several(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`
}

export function byteSize(bytes: number): string {
  const unit = Math.min(Math.floor(Math.log10(Math.max(bytes, 1) * 1.0005) / 3), BYTE_UNITS.length - 1)
  return `${unit === 0 ? Math.round(bytes) : (bytes / 1000 ** unit).toPrecision(3)} ${BYTE_UNITS[unit]}`
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`
  return `${seconds < 100 ? rounded(seconds, 1) : grouped(seconds)} s`
}

export function percent(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals))
}

/** "the client", "the server", or the endpoint while the roles are not known. */
export function who({ direction, endpoint }: SideView): string {
  return direction === null ? endpoint.text : direction === 'c2s' ? 'the client' : 'the server'
}
