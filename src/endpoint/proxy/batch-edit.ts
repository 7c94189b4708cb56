import type { ClearBatch } from '../clear-batch.ts'
import type { Role } from '../link.ts'

/**
 * Edits the batches of one relay. It may call `pass` with the batch or a changed one, now or later, or drop the batch.
 * If it returns a promise, the relay awaits that before closing its connections, unless the proxy is stopped.
 */
export type BatchEdit = (from: Role, batch: ClearBatch, pass: (batch: ClearBatch) => unknown) => unknown

/** Combines edits into one. Each receives the output of the previous edit. */
export function chainEdits(...edits: (BatchEdit | undefined)[]): BatchEdit | undefined {
  const [first, ...others] = edits.filter((edit) => edit !== undefined)
  const rest = others.length > 0 ? chainEdits(...others) : undefined
  return rest === undefined ? first : (from, batch, pass) => first(from, batch, (edited) => rest(from, edited, pass))
}
