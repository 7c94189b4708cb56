import type { Cursor } from '../../../model/cursor.ts'
import type { Field } from '../../../model/field.ts'
import type { Fields } from '../../../model/fields.ts'
import { recordType, type RecordType } from '../../../model/record.ts'
import { listed } from '../../../support/text.ts'
import { integer, long } from '../fields.ts'

export const EPOCH = integer('epoch', 'u16')
export const SEQUENCE = long('sequence_number', 'u48')

/** Every DTLS record shows the number of the record on the wire that it came in. */
export function dtlsType(
  name: string,
  fields: readonly Field[] = [],
  describe?: (fields: Fields) => string,
): RecordType {
  return recordType('dtls', name, [EPOCH, SEQUENCE, ...fields], describe ?? describeNumber)
}

export function addRecordNumber(cursor: Cursor, epoch: number | null, sequence: number | null): void {
  if (epoch !== null) cursor.derived(EPOCH, epoch)
  if (sequence !== null) cursor.derived(SEQUENCE, sequence)
}

function describeNumber(fields: Fields): string {
  const [epoch, sequence] = [fields.textOf('epoch'), fields.textOf('sequence_number')]
  return listed(epoch && `epoch ${epoch}`, sequence && `#${sequence}`)
}
