import { Anonymizer } from '../analysis/anonymize/anonymizer.ts'
import { anonymizeProblem } from '../analysis/anonymize/lower-records.ts'
import { CaptureReading, type Findings, type ReadingOptions } from '../input/files/capture-reading.ts'
import { isRegularFile, openInputs, type Input } from '../input/files/input.ts'
import { mergedProblems } from '../model/problem.ts'
import type { RecordListener } from '../model/record.ts'
import { WITH_TOKENS } from '../credentials/secrets.ts'
import { createRegistry } from '../protocols/registry.ts'
import { Trouble } from '../support/trouble.ts'

/** A CaptureReading that gives the listener anonymized records. */
export class AnonymizedReading extends CaptureReading {
  private readonly anonymizer: Anonymizer

  constructor(input: Input, options: ReadingOptions, listener: RecordListener) {
    const filters = options.anonymize?.filters
    const onOriginal: RecordListener | null = filters ? (record) => filters.forEach((filter) => filter(record)) : null
    const anonymizer = new Anonymizer(listener, options, keptFieldsOf(options), onOriginal)
    super(input, options, (record) => anonymizer.lowerRecord(record), anonymizer)
    this.anonymizer = anonymizer
  }

  /** Files are read twice, because a player's name can stand in an identifier before that player joins. */
  override async *steps(): AsyncGenerator<void> {
    const { input, options } = this
    const paths = (input.parts ?? [input]).map(({ path }) => path ?? '-')
    if (paths.every(isRegularFile)) {
      const game = this.anonymizer.nameLearner(options)
      try {
        yield* new CaptureReading(openInputs(paths, input.signal), options, () => {}, game).steps()
      } catch (error) {
        // The second reading meets the same trouble, after it has passed on the records before it.
        if (!(error instanceof Trouble)) throw error
      }
    }
    yield* super.steps()
  }

  override get findings(): Findings {
    const lower = super.findings
    return { ...lower, problems: mergedProblems(lower.problems.map(anonymizeProblem), this.anonymizer.problems.all()) }
  }
}

/** The paths of --keep, without list indexes. A path that names no field of a game packet is refused. */
function keptFieldsOf(options: ReadingOptions): string[] {
  return (options.anonymize?.keptFields ?? []).map((given) => {
    const registry = createRegistry(options)
    const [name, ...steps] = given.trim().replaceAll('[]', '').split('.')
    const path = steps.join('.')
    if (!registry.names('game').includes(name) || !(registry.paths(name).has(path) || registry.isOpen(name, path))) {
      const advice = 'give a packet and one of its fields, such as disconnect.message; "bedshark fields" lists them'
      throw new Trouble(`--keep: there is no field "${given}": ${advice}`)
    }
    if (Object.hasOwn(WITH_TOKENS, name))
      throw new Trouble(`--keep: the fields of ${name} are in signed tokens, and cannot be kept`)
    return `${name}.${path}`
  })
}
