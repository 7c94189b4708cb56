import { Anonymizer } from '../analysis/anonymize/anonymizer.ts'
import { anonymizeProblem } from '../analysis/anonymize/lower-records.ts'
import { CaptureReading, type Findings, type ReadingOptions } from '../input/files/capture-reading.ts'
import type { Input } from '../input/files/input.ts'
import { mergedProblems } from '../model/problem-log.ts'
import type { RecordListener } from '../model/record.ts'

/** Reads as CaptureReading does, and gives the listener anonymized records. */
export class AnonymizedReading extends CaptureReading {
  private readonly anonymizer: Anonymizer

  constructor(input: Input, options: ReadingOptions, listener: RecordListener) {
    const anonymizer = new Anonymizer(listener, options)
    super(input, options, (record) => anonymizer.lower(record), anonymizer)
    this.anonymizer = anonymizer
  }

  override get findings(): Findings {
    const lower = super.findings
    return { ...lower, problems: mergedProblems(lower.problems.map(anonymizeProblem), this.anonymizer.problems.all()) }
  }
}
