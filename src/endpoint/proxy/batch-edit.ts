import type { ClearBatch } from '../clear-batch.ts'
import type { Role } from '../link.ts'

/**
 * Stands between the two ends of one relay. It passes each batch on, changed or not, now, later or never.
 * If it returns a promise, the relay waits for that before it closes the ends, unless the proxy is stopped.
 */
export type BatchEdit = (from: Role, batch: ClearBatch, pass: (batch: ClearBatch) => unknown) => unknown

/** Each edit is given what the one before it passes. */
export function chainEdits(...edits: (BatchEdit | undefined)[]): BatchEdit | undefined {
  const [first, ...others] = edits.filter((edit) => edit !== undefined)
  const rest = others.length > 0 ? chainEdits(...others) : undefined
  return rest === undefined ? first : (from, batch, pass) => first(from, batch, (edited) => rest(from, edited, pass))
}
