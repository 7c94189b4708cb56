import type { DissectedRecord } from '../model/record.ts'
import type { Printer } from '../output/printer.ts'
import { TIME_FORMATS } from '../output/text/time-column.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { oneOf } from './flags.ts'
import { createPrinter, createSelection, type Outlet, type RecordFlags } from './record-output.ts'

export interface ListFlags extends RecordFlags {
  readonly t?: string | undefined
}

/** Which records a list shows, and how. The constructor throws Trouble for bad flags. */
export class Listing {
  readonly isSelected: (record: DissectedRecord) => boolean
  readonly printer: Printer

  constructor(flags: ListFlags, options: DissectorOptions, outlet: Outlet) {
    this.isSelected = createSelection(flags, options, outlet)
    this.printer = createPrinter(flags, options, outlet, oneOf('-t', flags.t ?? 'r', TIME_FORMATS))
  }
}
