import type { Cursor } from '../../model/cursor.ts'
import { spareBytes } from '../../model/fault.ts'
import { field, type Field } from '../../model/field.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import type { Recorder } from '../../model/recorder.ts'
import { addressField } from './address.ts'
import { RAKNET_PROBLEMS } from './problems.ts'

export const ID = field('id', 'integer')
export const PROXY_CLIENT = addressField('proxy_client')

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

/** Fills the record that has been begun. */
export function readMessage(recorder: Recorder, layout: MessageLayout): void {
  recorder.read(RAKNET_PROBLEMS, (cursor) => {
    cursor.u8(ID)
    layout.read(cursor)
    reportSpareBytes(recorder)
  })
}

/** RakNet itself ignores bytes after a message, so they are only a note. */
export function reportSpareBytes(recorder: Recorder): void {
  const { left, offset } = recorder.cursor
  if (left > 0) recorder.reportAt(RAKNET_PROBLEMS.spare, '', offset, spareBytes(left))
}
