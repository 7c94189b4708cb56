import { isIP } from 'node:net'

export interface Endpoint {
  readonly address: string
  readonly port: number
  /** `10.0.0.1:19132` or `[fd00::2]:19133`. Two endpoints are the same when their texts are. */
  readonly text: string
  /** Wireshark's number for the UDP flow that it was seen in. */
  readonly udpStream?: number | undefined
}

/** The placeholder source and destination of pasted bytes, which have no addresses. */
export const NOWHERE: Endpoint = { address: '', port: 0, text: '' }

export function endpoint(address: string, port: number): Endpoint {
  return { address, port, text: address.includes(':') ? `[${address}]:${port}` : `${address}:${port}` }
}

/** Parses `address:port`. Returns undefined for any other value. */
export function parseEndpoint(text: unknown): Endpoint | undefined {
  const parts = typeof text === 'string' ? /^\[?([^\]]{2,45}?)\]?:(\d{1,5})$/.exec(text) : null
  const address = parts?.[1] ?? ''
  // An IPv6 zone, as in fe80::1%eth0, is refused because it can hold arbitrary text.
  return isIP(address) === 0 || address.includes('%') ? undefined : endpoint(address, Number(parts?.[2]))
}

export function ipv4Text(bytes: Uint8Array, at: number = 0): string {
  return `${bytes[at]}.${bytes[at + 1]}.${bytes[at + 2]}.${bytes[at + 3]}`
}

/** The short form of RFC 5952, which is also how URLs write a host. */
export function ipv6Text(bytes: Buffer, at: number = 0): string {
  const hex = bytes.toString('hex', at, at + 16)
  if (hex.startsWith('00000000000000000000ffff')) return `::ffff:${ipv4Text(bytes, at + 12)}`
  return new URL(`udp://[${hex.replace(/.{4}(?!$)/g, '$&:')}]`).hostname.slice(1, -1)
}
