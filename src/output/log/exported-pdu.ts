// Wireshark's "exported PDU": tags that name a dissector, the endpoints and the columns, and then that dissector's data.
import { isIPv4 } from 'node:net'
import ipaddr from 'ipaddr.js'
import type { Endpoint } from '../../model/address.ts'
import type { Direction } from '../../model/json.ts'
import type { Origin } from '../../model/origin.ts'
import { NO_BYTES, padded } from '../../support/bytes.ts'
import { memoised } from '../../support/memoised.ts'
import { ByteCollector, type ByteWriter } from '../byte-writer.ts'
import type { BlockData } from '../pcapng/blocks.ts'

const TAG = { end: 0, dissector: 12, ipv4: 20, ipv6: 22, portType: 24, ports: 25, protocolColumn: 33, infoColumn: 36 }
const TAG_HEADER = 4
const UDP_PORTS = 3
const CACHED = 256

const collector = new ByteCollector()

/** The tags that name the dissector and the endpoints, by source and then by destination. */
const routeTags = memoised(CACHED, (source: Endpoint) =>
  memoised(CACHED, (destination: Endpoint) =>
    collector.collect((out) => {
      writeTag(out, TAG.dissector, Buffer.from('json'))
      if (source.text !== '' || destination.text !== '') writeTag(out, TAG.portType, u32(UDP_PORTS))
      for (const [role, { text, address, port }] of [source, destination].entries()) {
        if (text === '') continue
        writeTag(out, (isIPv4(address) ? TAG.ipv4 : TAG.ipv6) + role, Buffer.from(ipaddr.parse(address).toByteArray()))
        writeTag(out, TAG.ports + role, u32(port))
      }
    }),
  ),
)

/** Wireshark 4.0 ignores the tag for the Info column, so the direction goes in the Protocol column. */
const protocolTags = memoised(CACHED, (direction: Direction | undefined) =>
  memoised(CACHED, (title: string) =>
    collector.collect((out) =>
      writeTag(out, TAG.protocolColumn, Buffer.from(direction ? `${direction} ${title}` : title)),
    ),
  ),
)

/** The tags that come before a frame's JSON. */
export function jsonPduTags(origin: Origin, direction: Direction | undefined, title: string, info: Buffer): BlockData {
  const route = routeTags(origin.source)(origin.destination)
  const protocol = protocolTags(direction)(title)
  return {
    length: route.length + protocol.length + 2 * TAG_HEADER + padded(info.length),
    write(out) {
      out.bytes(route)
      out.bytes(protocol)
      writeTag(out, TAG.infoColumn, info)
      writeTag(out, TAG.end, NO_BYTES)
    },
  }
}

/** A tag is big-endian, and its length counts the padding. */
function writeTag(out: ByteWriter, type: number, value: Buffer): void {
  out.u16(type)
  out.u16(padded(value.length))
  out.bytes(value)
  out.zeros(padded(value.length) - value.length)
}

function u32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}
