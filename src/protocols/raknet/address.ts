import { endpoint, ipv6Text } from '../../model/address.ts'
import type { Cursor } from '../../model/cursor.ts'
import { Fault } from '../../model/fault.ts'
import { field, type Field } from '../../model/field.ts'

export function addressField(name: string): Field {
  return field(name, 'text', { type: 'address' })
}

/**
 * Version 4: four inverted address bytes, then the port. go-raknet writes an unset address with version 0.
 * Version 6: the sender's raw sockaddr_in6 (family, port, flow, address, scope). The family differs by system.
 */
export function readAddress(cursor: Cursor, field: Field): void {
  const { bytes } = cursor
  const start = cursor.take(1, field)
  const version = bytes[start]
  if (version === 6) {
    const at = cursor.take(28, field, start)
    const { text } = endpoint(ipv6Text(bytes, at + 8), bytes.readUInt16BE(at + 2))
    cursor.tape.addText(field, start, cursor.offset, text)
  } else if (version === 4 || version === 0) {
    const at = cursor.take(6, field, start)
    const address = [0, 1, 2, 3].map((place) => bytes[at + place] ^ 0xff).join('.')
    cursor.tape.addText(field, start, cursor.offset, endpoint(address, bytes.readUInt16BE(at + 4)).text)
  } else {
    throw new Fault('invalid', field.name, start, `has the IP version ${version}, not 4 or 6`)
  }
}
