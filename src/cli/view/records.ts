import { entitiesIn } from '../../filter/ids.ts'
import { ByteSpool } from '../../input/files/byte-spool.ts'
import type { LayerRecord } from '../../model/record.ts'
import { continues } from '../../output/text/folded-runs.ts'
import { lineOf, subClients } from '../../output/text/list-columns.ts'
import { RecordArchive } from '../../records/archive/record-archive.ts'
import { NumberList } from '../../support/number-list.ts'
import { hidesPackets } from '../listing.ts'

/** How serious a record's problems are. Notes, such as a resend, are routine. */
export const CONCERN = { none: 0, note: 1, problem: 2, hidesPackets: 3 } as const

/** The records that have been read so far, and the links between them. A record is identified by its index. */
export class Records {
  readonly archive: RecordArchive
  readonly concerns = new NumberList()
  readonly lengths = new NumberList()
  /** 1 for a game packet with no problem and no sub-client, and otherwise 0. */
  private readonly arePlain = new NumberList()
  problems = 0
  /** How many records mark missing or undecrypted game packets. */
  unreadable = 0
  lastFrame = 0
  private isFull = false
  /** For each code of a warning or an error, the index of the first record that has it. */
  private readonly firstOfCode = new Map<string, number>()

  constructor(reveal: boolean) {
    this.archive = new RecordArchive(new ByteSpool(), reveal)
  }

  add(record: LayerRecord): void {
    if (this.isFull) return
    // The flag stays set if the archive throws. The run is then ending, and would wrongly report its unread input as
    // lost.
    this.isFull = true
    const entities = record.type.layer === 'game' ? entitiesIn(record) : undefined
    this.archive.add(record, entities?.ids.length ? entities : undefined)
    this.isFull = false
    const concern = concernOf(record)
    this.concerns.push(concern)
    this.lengths.push(record.length)
    this.arePlain.push(Number(record.type.layer === 'game' && concern === CONCERN.none && subClients(record) === ''))
    if (concern >= CONCERN.problem) this.countProblems(record)
    if (concern === CONCERN.hidesPackets) this.unreadable++
    this.lastFrame = Math.max(this.lastFrame, record.origin.stamp.number)
  }

  /** Whether `-g` would fold the two records into one run. Reading the store is slow, and plain packets do not need it. */
  areOfOneRun(first: number, next: number): boolean {
    const { archive, arePlain } = this
    if (archive.typeAt(first).name !== archive.typeAt(next).name) return false
    const [one, other] = [archive.get(first), archive.get(next)]
    if (arePlain.at(first) === 1 && arePlain.at(next) === 1) return one.side === other.side
    return continues(lineOf(one, ''), lineOf(other, ''))
  }

  /** The nearest record with a warning or an error, wrapping around at the end. */
  nextProblem(from: number, step: 1 | -1): number | undefined {
    const { length } = this.concerns
    for (let distance = 1; distance <= length; distance++) {
      const index = (from + step * distance + length) % length
      if (this.concerns.at(index) >= CONCERN.problem) return index
    }
    return undefined
  }

  /** The nearest record that is the first to have its kind of warning or error, wrapping around at the end. */
  nextKindOfProblem(from: number, step: 1 | -1): number | undefined {
    const firsts = [...this.firstOfCode.values()]
    if (step === -1) firsts.reverse()
    return firsts.find((index) => (index - from) * step > 0) ?? firsts.at(0)
  }

  parentOf(index: number): number | undefined {
    const { numbers, parents } = this.archive
    return numbers.indexesOf(parents.at(index))[0]
  }

  childrenOf(index: number): number[] {
    const { numbers, parents } = this.archive
    return parents.indexesOf(numbers.at(index))
  }

  /** The record that a problem's message refers to: the named packet of the mentioned frame, or that frame's last record. */
  pointedAt(index: number): number | undefined {
    const { archive } = this
    for (const { message } of archive.get(index).problems()) {
      const words = new Set(message.split(/\W+/))
      for (const [, frame] of message.matchAll(/\bframe (\d+)/g)) {
        const inFrame = archive.frames.indexesOf(Number(frame)).filter((other) => other !== index)
        const named = inFrame.findLast((other) => words.has(archive.typeAt(other).name))
        if (inFrame.length > 0) return named ?? inFrame.at(-1)
      }
    }
    return undefined
  }

  private countProblems(record: LayerRecord): void {
    this.problems++
    for (const { code, severity } of record.problems()) {
      if (severity !== 'note' && !this.firstOfCode.has(code)) this.firstOfCode.set(code, this.archive.size - 1)
    }
  }
}

function concernOf(record: LayerRecord): number {
  const problems = record.problems()
  if (problems.length === 0) return CONCERN.none
  if (hidesPackets(record)) return CONCERN.hidesPackets
  return problems.some(({ severity }) => severity !== 'note') ? CONCERN.problem : CONCERN.note
}
