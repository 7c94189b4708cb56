import type { SideView } from '../../model/connection.ts'
import type { ListLine } from './list-columns.ts'

/** Two packets are not folded, because that would save one line and hide their details. */
export const SHORTEST_RUN = 3
/** One part of a summary: up to a comma that is outside quotes and brackets. */
const FACT = /(?:"(?:\\.|[^"\\])*"?|\([^)]*\)?|[^,"(]|,(?! ))+/g

interface FoldedRun {
  readonly first: ListLine
  readonly firstFacts: readonly string[]
  last: ListLine
  count: number
  bytes: number
  /** How many leading facts all its summaries share. */
  sharedFacts: number
  readonly senders: Set<SideView | null>
}

/**
 * Folds consecutive lines into one: a game packet that one side repeats, or lower records that have the same problem.
 * A game packet whose problems differ from its neighbour's ends the run, so folding hides none.
 */
export class FoldedRuns {
  /** The lines so far, while they are too few to be a run. Most never become one. */
  private readonly waiting: ListLine[] = []
  private run: FoldedRun | null = null

  constructor(private readonly write: (line: ListLine) => void) {}

  add(line: ListLine): void {
    const { waiting } = this
    const first = this.run?.first ?? waiting.at(0)
    if (first !== undefined && !continues(first, line)) this.close()
    if (this.run !== null) return extend(this.run, line)
    if (waiting.push(line) < SHORTEST_RUN) return
    this.run = emptyRun(waiting[0])
    for (const member of waiting.splice(0)) extend(this.run, member)
  }

  close(): void {
    const { run } = this
    this.run = null
    for (let line; (line = this.waiting.shift());) this.write(line)
    if (run === null) return
    const { first, count, bytes } = run
    const summary = first.type.layer === 'game' ? range(run) : stretch(run)
    this.write({ ...first, length: bytes, suffix: `${first.suffix} ×${count}`, summary })
  }
}

function emptyRun(first: ListLine): FoldedRun {
  const firstFacts = factsOf(first)
  return { first, firstFacts, last: first, count: 0, bytes: 0, sharedFacts: Infinity, senders: new Set() }
}

function extend(run: FoldedRun, line: ListLine): void {
  run.last = line
  run.count++
  run.bytes += line.length
  run.senders.add(line.side)
  if (run.sharedFacts === 0) return
  const facts = factsOf(line)
  const differing = (facts.length > run.firstFacts.length ? facts : run.firstFacts).findIndex(
    (_, at) => facts[at] !== run.firstFacts[at],
  )
  if (differing !== -1) run.sharedFacts = Math.min(run.sharedFacts, differing)
}

export function continues(first: ListLine, next: ListLine): boolean {
  const isGame = first.type.layer === 'game'
  const problemsOf = ({ problems }: ListLine): string => problems.map((one) => (isGame ? one.message : one.code)).join()
  if (first.type.name !== next.type.name || problemsOf(first) !== problemsOf(next)) return false
  return !isGame || (first.side === next.side && first.suffix === next.suffix)
}

function factsOf({ summary }: ListLine): string[] {
  return summary.match(FACT)?.map((fact) => fact.trim()) ?? []
}

/** What all the packets share, and then the first and last value of the first fact that varies. */
function range({ first, last, firstFacts, sharedFacts }: FoldedRun): string {
  if (sharedFacts === Infinity) return first.summary
  const [from, to] = [firstFacts, factsOf(last)].map((facts) => facts[sharedFacts] ?? '')
  const label = /^[a-z_]+ /.exec(from)?.[0] ?? ''
  const sharedLabel = to.startsWith(label) ? label : ''
  // The chunks of `level_chunk` need no label.
  const start = first.type.name.endsWith(`_${sharedLabel.trim()}`) ? from.slice(sharedLabel.length) : from
  return [...firstFacts.slice(0, sharedFacts), `${start} … ${to.slice(sharedLabel.length)}`.trim()].join(', ')
}

function stretch({ last, senders }: FoldedRun): string {
  const connections = new Set([...senders].map((side) => side?.connection)).size
  const where = connections > 1 ? `, in ${connections} connections` : senders.size > 1 ? ', both ways' : ''
  return `to frame ${last.origin.stamp.number}${where}`
}
