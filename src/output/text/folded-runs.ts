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
  private run: FoldedRun | null = null

  constructor(private readonly write: (line: ListLine) => void) {}

  add(line: ListLine): void {
    if (this.run !== null && !continues(this.run.first, line)) this.close()
    const facts = factsOf(line)
    const run = (this.run ??= {
      first: line,
      firstFacts: facts,
      last: line,
      count: 0,
      bytes: 0,
      sharedFacts: Infinity,
      senders: new Set(),
    })
    run.last = line
    run.count++
    run.bytes += line.length
    run.senders.add(line.side)
    const differing = (facts.length > run.firstFacts.length ? facts : run.firstFacts).findIndex(
      (_, at) => facts[at] !== run.firstFacts[at],
    )
    if (differing !== -1) run.sharedFacts = Math.min(run.sharedFacts, differing)
  }

  close(): void {
    const { run } = this
    if (run === null) return
    this.run = null
    const { first, last, count, bytes } = run
    if (count < SHORTEST_RUN) return [first, last].slice(0, count).forEach((line) => this.write(line))
    const summary = first.type.layer === 'game' ? range(run) : stretch(run)
    this.write({ ...first, length: bytes, suffix: `${first.suffix} ×${count}`, summary })
  }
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
