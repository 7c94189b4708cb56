import { hash } from 'node:crypto'
import { epochText } from './origin.ts'
import type { Problem } from './problem.ts'
import type { JsonRecord } from './json.ts'
import type { DissectedRecord } from './record.ts'

export function jsonRecord(record: DissectedRecord, withHex: boolean = false): JsonRecord {
  const { origin, side, channel } = record
  const time = epochText(origin.stamp)
  const sha256 = digestIfUnread(record)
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
    length: record.length,
    fields: record.fields()?.object() ?? null,
    problems: [...record.problems()],
    ...(sha256 !== null && { sha256 }),
    ...(withHex && { hex: record.bytes.toString('hex') }),
  }
}

/**
 * Stands for the bytes of a game packet whose fields do not account for all of them. It lets diff compare such
 * packets, also from a baseline, without printing bytes that may hold a credential.
 */
export function digestIfUnread(record: DissectedRecord): string | null {
  if (record.stored !== undefined) return record.stored.sha256 ?? null
  if (record.type.layer !== 'game') return null
  const isWhole = record.bytesRead() === record.bytes.length && !record.problems().some(isError)
  return isWhole ? null : hash('sha256', record.bytes)
}

function isError(problem: Problem): boolean {
  return problem.severity === 'error'
}
