import { endpoint, ipv4Text, ipv6Text, type Endpoint } from '../../model/address.ts'

/** What a PROXY protocol v2 header says. HAProxy, frp and playit put one before the datagrams that they pass on. */
interface ProxyHeader {
  readonly length: number
  /** The real client and the address that it sent to. Null if the proxy speaks for itself. */
  readonly route: { readonly source: Endpoint; readonly destination: Endpoint } | null
}

// Signature (12), version and command (1), family and transport (1), length of the rest (2), addresses, ports.
const SIGNATURE = Buffer.from('\r\n\r\n\0\r\nQUIT\n')
const FIXED_BYTES = 16
const COMMAND = { local: 0x20, proxy: 0x21 } as const
const ADDRESS_BYTES: Readonly<Record<number, number | undefined>> = { 1: 4, 2: 16 }

export function readProxyHeader(bytes: Buffer): ProxyHeader | null {
  if (bytes[0] !== SIGNATURE[0] || bytes.length < FIXED_BYTES) return null
  if (SIGNATURE.compare(bytes, 0, SIGNATURE.length) !== 0) return null
  const command = bytes[12]
  const length = FIXED_BYTES + bytes.readUInt16BE(14)
  if ((command !== COMMAND.proxy && command !== COMMAND.local) || length > bytes.length) return null
  const size = ADDRESS_BYTES[bytes[13] >> 4]
  if (command === COMMAND.local || size === undefined) return { length, route: null }
  const ports = FIXED_BYTES + 2 * size
  if (ports + 4 > length) return null
  const text = size === 4 ? ipv4Text : ipv6Text
  const source = endpoint(text(bytes, FIXED_BYTES), bytes.readUInt16BE(ports))
  const destination = endpoint(text(bytes, FIXED_BYTES + size), bytes.readUInt16BE(ports + 2))
  return { length, route: { source, destination } }
}
