// Wireshark's "exported PDU": tags that name a dissector, the endpoints and the columns, and then that dissector's data.
import { isIPv4 } from 'node:net'
import ipaddr from 'ipaddr.js'
import type { Endpoint } from '../../model/address.ts'
import type { Origin } from '../../model/origin.ts'
import { NO_BYTES, padded } from '../../support/bytes.ts'
import { memoised } from '../../support/memoised.ts'

const TAG = { end: 0, dissector: 12, ipv4: 20, ipv6: 22, portType: 24, ports: 25, protocolColumn: 33, infoColumn: 36 }
const UDP_PORTS = 3
const CACHED = 1024

const DISSECTOR_TAG = tag(TAG.dissector, 'json')
const PORT_TYPE_TAG = tag(TAG.portType, u32(UDP_PORTS))
const END_TAG = tag(TAG.end, '')

const protocolTag = memoised(CACHED, (text: string) => tag(TAG.protocolColumn, text))

/** The tags that name an endpoint as a frame's source (0) or destination (1). */
const endpointTags = [0, 1].map((role) =>
  memoised(CACHED, (end: Endpoint) => {
    if (end.text === '') return NO_BYTES
    const address = Buffer.from(ipaddr.parse(end.address).toByteArray())
    const addressTag = (isIPv4(end.address) ? TAG.ipv4 : TAG.ipv6) + role
    return Buffer.concat([tag(addressTag, address), tag(TAG.ports + role, u32(end.port))])
  }),
)

/** The tags that come before a frame's JSON. `protocol` and `info` are the texts of those two columns. */
export function jsonPduTags({ source, destination }: Origin, protocol: string, info: string): Buffer[] {
  return [
    DISSECTOR_TAG,
    source.text === '' && destination.text === '' ? NO_BYTES : PORT_TYPE_TAG,
    endpointTags[0](source),
    endpointTags[1](destination),
    protocolTag(protocol),
    tag(TAG.infoColumn, info),
    END_TAG,
  ]
}

/** A tag is big-endian, and its length counts the padding. */
function tag(type: number, value: Buffer | string): Buffer {
  const bytes = Buffer.allocUnsafe(4 + padded(Buffer.byteLength(value)))
  bytes.writeUInt32BE(0, bytes.length - 4)
  bytes.writeUInt16BE(type, 0)
  bytes.writeUInt16BE(bytes.length - 4, 2)
  if (typeof value === 'string') bytes.write(value, 4)
  else value.copy(bytes, 4)
  return bytes
}

function u32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}
