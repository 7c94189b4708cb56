import type { Both, Which } from './difference.ts'
import type { FoundId } from './fingerprint/fingerprinter.ts'
import { combine } from './fingerprint/hash.ts'

const NO_NAMES: ReadonlyMap<number, number> = new Map()

/**
 * Which id of B stands for which of A, one to one, in one pair of connections. Numbering each side by itself would
 * shift every later id after one missing packet. So aligned packets vote, and a tie goes to the first appearance.
 */
export class IdMap {
  private readonly votes = new Map<number, { readonly a: number; readonly b: number; weight: number }>()
  private readonly partners = new Map<number, number>()
  private readonly taken = new Set<number>()
  private isOpen = true

  /** An id that has a name in `names` gets no partner. It is equal to every id of the same name. */
  constructor(private readonly names: Both<ReadonlyMap<number, number>> = { a: NO_NAMES, b: NO_NAMES }) {}

  /** Votes for the ids at the same places of two packets. */
  vote(a: readonly FoundId[], b: readonly FoundId[], weight: number): void {
    for (let atA = 0, atB = 0; atA < a.length && atB < b.length;) {
      if (a[atA].place < b[atB].place) atA++
      else if (a[atA].place > b[atB].place) atB++
      else {
        const key = combine(a[atA].id, b[atB].id)
        const vote = this.votes.get(key)
        if (vote === undefined) this.votes.set(key, { a: a[atA].id, b: b[atB].id, weight })
        else vote.weight += weight
        atA++
        atB++
      }
    }
  }

  countVotes(): void {
    const ranked = [...this.votes.values()].sort((first, second) => second.weight - first.weight)
    for (const { a, b } of ranked) this.areSame(a, b)
    this.votes.clear()
  }

  /** Whether two ids are partners. If neither has a partner yet, they become partners. */
  areSame(a: number, b: number): boolean {
    if (this.areDifferent(a, b)) return false
    if (!this.names.a.has(a)) this.taken.add(this.partners.set(a, b).get(a) ?? b)
    return true
  }

  /** Whether two ids cannot become partners. */
  areDifferent(a: number, b: number): boolean {
    if (this.names.a.has(a) || this.names.b.has(b)) return this.names.a.get(a) !== this.names.b.get(b)
    return this.partners.has(a) ? this.partners.get(a) !== b : this.taken.has(b)
  }

  /** A hash that is equal on both sides if the ids are partners. */
  hash(which: Which, ids: readonly FoundId[]): number {
    let hash = 0
    for (const { id } of ids) hash = combine(hash, this.names[which].get(id) ?? this.inTermsOfB(which, id))
    return hash
  }

  /** A hash that tells ids apart within one side. */
  ownHash(which: Which, ids: readonly FoundId[]): number {
    return ids.reduce((hash, { id }) => combine(hash, this.names[which].get(id) ?? id), 0)
  }

  /** Ends the voting. Until then all unmatched ids have one hash, so that packets can align. Afterwards each has its own. */
  close(): void {
    this.isOpen = false
  }

  private inTermsOfB(which: Which, id: number): number {
    if (which === 'a') return this.partners.get(id) ?? (this.isOpen ? 0 : combine(id, 0))
    return this.isOpen && !this.taken.has(id) ? 0 : id
  }
}
