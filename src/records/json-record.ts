import { hash } from 'node:crypto'
import { eachPath } from '../model/field.ts'
import { holdsNbt, nbtTagsOf } from '../model/nbt-tags.ts'
import { epochText } from '../model/origin.ts'
import { withoutPasswords } from '../credentials/masked-bytes.ts'
import type { Problem } from '../model/problem.ts'
import type { JsonRecord } from '../model/json.ts'
import type { LayerRecord, RecordType } from '../model/record.ts'

/** Goes up when a value changes its meaning, since stored JSON serves as a baseline. */
export const FORMAT = 2

const nbtTypes = new WeakMap<RecordType, boolean>()

export function jsonRecord(record: LayerRecord, withHex: boolean = false): JsonRecord {
  const { origin, side, channel } = record
  const time = epochText(origin.stamp)
  const content = record.content()
  const sha256 = digestIfUnread(record)
  const protocol = record.header && side?.connection.protocol
  return {
    frame: origin.stamp.number,
    time: time === null ? null : Number(time),
    source: origin.source.text || null,
    destination: origin.destination.text || null,
    connection: side?.connection.number ?? null,
    direction: side?.direction ?? null,
    number: record.number,
    parent: record.parent,
    ...(channel !== null && { channel }),
    layer: record.type.layer,
    name: record.type.name,
    ...record.header,
    ...(protocol && { protocol }),
    length: record.length,
    fields: record.fields()?.object() ?? null,
    ...(content !== null && { content: content.object() }),
    problems: [...record.problems()],
    format: FORMAT,
    ...detailsOf(record),
    ...(sha256 !== null && { sha256 }),
    ...(withHex && record.notes?.unread === undefined && { hex: record.shownBytes().toString('hex') }),
  }
}

/** The keys that diff compares besides `fields`. Null if there are none, as for most packets. */
export function detailsOf(record: LayerRecord): Pick<JsonRecord, 'nbt' | 'digests'> | null {
  const { type } = record
  const fields = type.layer === 'game' ? record.fields() : null
  if (fields === null) return null
  let mayHoldNbt = nbtTypes.get(type)
  if (mayHoldNbt === undefined) nbtTypes.set(type, (mayHoldNbt = type.fields.some((field) => holdsNbt(field))))
  const nbt = mayHoldNbt ? nbtTagsOf(fields) : null
  if (type.credentialRisk !== 'mask_all_if_malformed') return nbt && { nbt }
  const digests: [string, string][] = []
  const hasDigest = (row: number): boolean => fields.field(row).kind === 'masked' && fields.detail(row) !== ''
  eachPath(fields, hasDigest, (row, path) => digests.push([path(), fields.detail(row)]))
  return digests.length === 0 ? nbt && { nbt } : { ...(nbt && { nbt }), digests: Object.fromEntries(digests) }
}

/**
 * A digest of a game packet whose fields do not account for all its bytes. It lets diff compare such
 * packets, also from a baseline, without printing bytes that may hold a credential.
 */
export function digestIfUnread(record: LayerRecord): string | null {
  if (record.type.layer !== 'game') return null
  const isWhole = record.bytesRead() === record.bytes.length && !record.problems().some(isError)
  return isWhole ? null : (record.notes?.sha256 ?? hash('sha256', withoutPasswords(record)))
}

/** An error inside a payload, or against a session rule, does not count: the fields still cover every byte. */
function isError({ code, severity }: Problem): boolean {
  return severity === 'error' && !code.startsWith('payload.') && !code.startsWith('session.')
}
