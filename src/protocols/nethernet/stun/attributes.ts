import { endpoint, ipv4Text, ipv6Text, type Endpoint } from '../../../model/address.ts'
import type { Cursor } from '../../../model/cursor.ts'
import { Fault } from '../../../model/problem.ts'
import { enumeration, field, group, list, type Field } from '../../../model/field.ts'
import { padded } from '../../../support/bytes.ts'
import { integer, long } from '../fields.ts'

/** What a message's attributes say about the flow that it travels on, or about the one that it relays. */
export interface StunFacts {
  username?: string
  controlling?: boolean
  nominates?: boolean
  channel?: number
  peer?: Endpoint
  data?: Buffer
}

interface Attribute {
  readonly field: Field
  /** The cursor spans the value. */
  readonly read: (cursor: Cursor, field: Field, facts: StunFacts) => unknown
}

const CODE = integer('code')
const REASON = field('reason', 'text')
const TYPE = integer('type', 'u16')
const VALUE = field('value', 'bytes')
const SECRET_VALUE = field('value', 'bytes', { secrecy: 'secret' })
const OTHER = group('', [TYPE, VALUE, SECRET_VALUE])
const OTHERS = list('other_attributes', OTHER)
/** PASSWORD of RFC 3489, and ACCESS-TOKEN of RFC 7635. */
const CREDENTIALS = [0x0007, 0x001b]
const DATA = 0x0013

const text = (name: string): Attribute => ({ field: field(name, 'text'), read: (c, f) => c.text(f, c.left) })
const bytes = (name: string): Attribute => ({ field: field(name, 'bytes'), read: (c, f) => c.run(f, c.left) })
const u32 = (name: string): Attribute => ({ field: integer(name, 'u32'), read: (c, f) => c.u32(f) })
const address = (name: string, isXored: boolean): Attribute => ({
  field: field(name, 'text', { type: 'endpoint' }),
  read: (cursor, field) => readAddress(cursor, field, isXored),
})
const role = (name: string, controlling: boolean): Attribute => ({
  field: long(name, 'u64'),
  read: (cursor, tieBreaker, facts) => {
    cursor.u64(tieBreaker)
    facts.controlling = controlling
  },
})

// RFC 8489 (STUN), RFC 8445 (ICE) and RFC 8656 (TURN).
const ATTRIBUTES: Readonly<Record<number, Attribute | undefined>> = {
  0x0001: address('mapped_address', false),
  0x0006: { field: field('username', 'text'), read: readUsername },
  0x0008: bytes('message_integrity'),
  0x0009: { field: group('error', [CODE, REASON]), read: readError },
  0x000c: { field: integer('channel_number', 'u16'), read: (c, f, facts) => (facts.channel = c.u16(f)) },
  0x000d: u32('lifetime'),
  0x0012: {
    field: field('xor_peer_address', 'text', { type: 'endpoint' }),
    read: (cursor, field, facts) => (facts.peer = readAddress(cursor, field, true)),
  },
  [DATA]: {
    field: integer('data_length'),
    read: (cursor, length, facts) => {
      cursor.derived(length, cursor.left)
      facts.data = cursor.slice(cursor.left)
    },
  },
  0x0014: text('realm'),
  0x0015: text('nonce'),
  0x0016: address('xor_relayed_address', true),
  0x0019: { field: enumeration('requested_transport', { 6: 'tcp', 17: 'udp' }), read: (c, f) => c.u8(f) },
  0x001c: bytes('message_integrity_sha256'),
  0x0020: address('xor_mapped_address', true),
  0x0024: u32('priority'),
  0x0025: { field: field('use_candidate', 'bool'), read: (c, f, facts) => c.derived(f, (facts.nominates = true)) },
  0x8022: text('software'),
  0x8023: address('alternate_server', false),
  0x8028: bytes('fingerprint'),
  0x8029: role('ice_controlled', false),
  0x802a: role('ice_controlling', true),
  0xc057: bytes('network_info'),
}

export const ATTRIBUTE_FIELDS: readonly Field[] = [
  ...Object.values(ATTRIBUTES).flatMap((attribute) => attribute?.field ?? []),
  OTHERS,
]

/** u16 type, u16 length, and a value padded to four bytes. Unknown and repeated attributes are listed last. */
export function readAttributes(cursor: Cursor, facts: StunFacts): void {
  const { end } = cursor
  const seen = new Set<number>()
  const others: number[] = []
  while (cursor.left > 0) {
    const start = cursor.offset
    const type = cursor.u16()
    const length = cursor.u16()
    const attribute = seen.has(type) ? undefined : ATTRIBUTES[type]
    const valueStart = cursor.take(length, attribute?.field, start)
    seen.add(type)
    if (attribute === undefined) {
      others.push(start)
    } else {
      cursor.end = cursor.offset
      cursor.offset = valueStart
      attribute.read(cursor, attribute.field, facts)
      cursor.end = end
    }
    cursor.offset = Math.min(end, valueStart + padded(length))
  }
  if (others.length > 0) readOthers(cursor, others)
}

function readOthers(cursor: Cursor, starts: readonly number[]): void {
  cursor.offset = starts[0]
  cursor.open(OTHERS)
  for (const start of starts) {
    cursor.offset = start
    cursor.open(OTHER)
    const type = cursor.u16(TYPE)
    cursor.run(CREDENTIALS.includes(type) ? SECRET_VALUE : VALUE, cursor.u16())
    cursor.close()
  }
  cursor.close()
  cursor.offset = cursor.end
}

function readUsername(cursor: Cursor, username: Field, facts: StunFacts): void {
  facts.username = cursor.bytes.toString('latin1', cursor.offset, cursor.end)
  cursor.text(username, cursor.left)
}

function readError(cursor: Cursor, error: Field): void {
  cursor.open(error)
  const start = cursor.offset
  const word = cursor.u32()
  cursor.tape.add(CODE, start, cursor.offset, ((word >> 8) & 7) * 100 + (word & 0xff))
  cursor.text(REASON, cursor.left)
  cursor.close()
}

/** A zero, the family, the port and the address. The last two may be XORed with the cookie and transaction id. */
function readAddress(cursor: Cursor, field: Field, isXored: boolean): Endpoint {
  const start = cursor.take(2, field)
  const family = cursor.bytes[start + 1]
  if (family !== 1 && family !== 2) throw new Fault('invalid', field.name, start, `has the address family ${family}`)
  const value = Buffer.from(cursor.slice(family === 1 ? 6 : 18, field))
  if (isXored) value.forEach((byte, at) => (value[at] = byte ^ cursor.bytes[at < 2 ? 4 + at : 2 + at]))
  const found = endpoint(family === 1 ? ipv4Text(value, 2) : ipv6Text(value, 2), value.readUInt16BE(0))
  cursor.tape.addText(field, start, cursor.offset, found.text)
  return found
}
