// Writes the messages that open a RakNet connection and keep it alive. protocols/raknet has their readers.
import { randomBytes } from 'node:crypto'
import ipaddr from 'ipaddr.js'
import { endpoint, type Endpoint } from '../../model/address.ts'
import type { Fields } from '../../model/field.ts'
import { CONNECTION_REQUEST_ID, CONTROL_LAYOUTS, REQUEST_ACCEPTED_ID } from '../../protocols/raknet/control.ts'
import { IP_AND_UDP_HEADERS, MAGIC_BYTES as MAGIC, offlineLayoutOf } from '../../protocols/raknet/offline.ts'
import { readFields } from '../read-fields.ts'

export const CONTROL_ID = { ping: 0x00, pong: 0x03, newIncomingConnection: 0x13 } as const
export const MTU = { least: 400, most: 1492 } as const
const AF_INET6 = 23
const SYSTEM_ADDRESSES = Array<Buffer>(20).fill(address(endpoint('0.0.0.0', 0)))

export const randomGuid = (): bigint => randomBytes(8).readBigUInt64BE() | (1n << 63n)
export const usableMtu = (stated: number): number => Math.min(Math.max(stated || 0, MTU.least), MTU.most)

/** The name and fields of a message outside a frame, or null. The fields are valid until the next reading. */
export function readOffline(datagram: Buffer): { readonly name: string; readonly fields: Fields } | null {
  const layout = offlineLayoutOf(datagram)
  return layout && { name: layout.type.name, fields: readAfterId(datagram, layout.read) }
}

/** The time that a control message asks to have echoed. */
export function timeIn(content: Buffer, name: 'time' | 'ping_time' | 'pong_time'): bigint {
  return BigInt(readAfterId(content, CONTROL_LAYOUTS.get(content[0])?.read).textOf(name))
}

export const unconnectedPing = (): Buffer => message(0x01, now(), MAGIC, randomGuid())

export const unconnectedPong = (time: bigint, guid: bigint, status: string): Buffer =>
  message(0x1c, time, guid, MAGIC, unsigned(2, Buffer.byteLength(status)), Buffer.from(status))

/** It is padded to the MTU that it probes. */
export const request1 = (version: number, mtu: number): Buffer =>
  Buffer.concat([message(0x05, MAGIC, version)], mtu - IP_AND_UDP_HEADERS)

export const reply1 = (guid: bigint, mtu: number): Buffer => message(0x06, MAGIC, guid, 0, unsigned(2, mtu))

/** `cookie` is NaN if the server sent none. */
export const request2 = (cookie: number, server: Endpoint, mtu: number, guid: bigint): Buffer =>
  message(0x07, MAGIC, ...(cookie >= 0 ? [unsigned(4, cookie), 0] : []), address(server), unsigned(2, mtu), guid)

export const reply2 = (guid: bigint, client: Endpoint, mtu: number): Buffer =>
  message(0x08, MAGIC, guid, address(client), unsigned(2, mtu), 0)

export const connectionRequest = (guid: bigint): Buffer => message(CONNECTION_REQUEST_ID, guid, now(), 0)

export const requestAccepted = (client: Endpoint, time: bigint): Buffer =>
  message(REQUEST_ACCEPTED_ID, address(client), unsigned(2, 0), ...SYSTEM_ADDRESSES, time, now())

export const newIncomingConnection = (server: Endpoint, time: bigint): Buffer =>
  message(CONTROL_ID.newIncomingConnection, address(server), ...SYSTEM_ADDRESSES, time, now())

export const connectedPing = (): Buffer => message(CONTROL_ID.ping, now())
export const connectedPong = (time: bigint): Buffer => message(CONTROL_ID.pong, time, now())

function readAfterId(bytes: Buffer, read?: Parameters<typeof readFields>[1]): Fields {
  return readFields(bytes, (cursor) => {
    cursor.u8()
    read?.(cursor)
  })
}

/** A number takes one byte, and a bigint eight. */
function message(...parts: readonly (Buffer | number | bigint)[]): Buffer {
  return Buffer.concat(
    parts.map((part) => (Buffer.isBuffer(part) ? part : unsigned(typeof part === 'number' ? 1 : 8, part))),
  )
}

function unsigned(bytes: number, value: number | bigint): Buffer {
  return Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex')
}

function address({ address: text, port }: Endpoint): Buffer {
  const bytes = ipaddr.parse(text).toByteArray()
  if (bytes.length === 4) return message(4, ...bytes.map((byte) => byte ^ 0xff), unsigned(2, port))
  return message(6, AF_INET6, 0, unsigned(2, port), unsigned(4, 0), ...bytes, unsigned(4, 0))
}

function now(): bigint {
  return BigInt(Math.floor(performance.now()))
}
