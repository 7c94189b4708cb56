import type { Cursor } from '../../model/cursor.ts'
import { spareBytes } from '../../model/fault.ts'
import { field, type Field } from '../../model/field.ts'
import type { RecordBuilder } from '../../model/record-builder.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import { addressField } from './address.ts'
import { RAKNET_PROBLEMS } from './problems.ts'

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
