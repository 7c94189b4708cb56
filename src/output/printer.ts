import type { LayerRecord } from '../model/record.ts'
import type { Provenance } from '../model/route.ts'

/** An output format. Each record is written by `lead` and then `body`. */
export interface Printer {
  /** No record has been written. */
  readonly isEmpty: boolean
  /** Writes all that depends on what was printed before, such as a heading, a comma or a column's width. */
  lead(provenance: Provenance): void
  /** Writes what depends on the record alone, so that another thread's printer may do it. */
  body(record: LayerRecord): void
  /** Completes the record at once. Without this call, JSON leaves its line open, so that `end` can add to the last. */
  finishRecord?(): void
  /** Closes what is open. It is called after trouble too. `incomplete` says why game packets may be missing. */
  end(incomplete?: string | null): void
}

export function print(printer: Printer, record: LayerRecord): void {
  printer.lead(record)
  printer.body(record)
  printer.finishRecord?.()
}
