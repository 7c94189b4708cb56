import type { Cursor } from '../../model/cursor.ts'
import { Fault, spareBytes } from '../../model/problem.ts'
import { field, type Field } from '../../model/field.ts'
import type { RecordBuilder } from '../../records/recorder.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import { RAKNET_PROBLEMS } from './problems.ts'
import { endpoint, ipv6Text } from '../../model/address.ts'

export const ID = field('id', 'integer')
export const PROXY_CLIENT = addressField('proxy_client')

/** A GUID is shown unsigned. Filters also take it signed, as many servers print it. */
export function guidField(name: string): Field {
  return field(name, 'long', { type: 'guid' })
}

/** A message that starts with an id byte. */
export interface MessageLayout {
  readonly type: RecordType
  /** Reads what follows the id. */
  readonly read: (cursor: Cursor) => void
}

/** The type of a record that is a whole UDP payload. */
export function datagramType(name: string, fields: readonly Field[], describe: RecordType['describe']): RecordType {
  return recordType('raknet', name, [...fields, PROXY_CLIENT], describe)
}

/** Returns whether the whole message could be read. */
export function readMessage(record: RecordBuilder, layout: MessageLayout): boolean {
  return record.read(RAKNET_PROBLEMS, (cursor) => {
    cursor.u8(ID)
    layout.read(cursor)
    reportSpareBytes(record, cursor)
  })
}

/** RakNet itself ignores bytes after a message, so they are only a note. */
export function reportSpareBytes(record: RecordBuilder, { left, offset }: Cursor): void {
  if (left > 0) record.reportAt(RAKNET_PROBLEMS.spare, '', offset, spareBytes(left))
}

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
