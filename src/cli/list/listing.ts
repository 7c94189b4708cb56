import type { DissectedRecord } from '../../model/record.ts'
import type { DissectorOptions } from '../../protocols/dissector.ts'
import { print, type Printer } from '../../output/printer.ts'
import { TIME_FORMATS } from '../../output/time-column.ts'
import { oneOf } from '../flags.ts'
import { createPrinter, createSelection, type Outlet, type RecordFlags } from '../record-output.ts'

export interface ListFlags extends RecordFlags {
  readonly t?: string | undefined
}

/** Prints the records that the flags choose. The constructor throws Trouble for bad flags. */
export class Listing {
  /** Something was printed, or there was more than plain UDP. */
  hasTraffic = false
  readonly printer: Printer
  private readonly isSelected: (record: DissectedRecord) => boolean

  constructor(flags: ListFlags, options: DissectorOptions, outlet: Outlet) {
    this.isSelected = createSelection(flags, options, outlet)
    this.printer = createPrinter(flags, options, outlet, oneOf('-t', flags.t ?? 'r', TIME_FORMATS))
  }

  selects(record: DissectedRecord): boolean {
    const isSelected = this.isSelected(record)
    if (isSelected || record.type.layer !== 'udp') this.hasTraffic = true
    return isSelected
  }

  record(record: DissectedRecord): void {
    if (this.selects(record)) print(this.printer, record)
  }
}
