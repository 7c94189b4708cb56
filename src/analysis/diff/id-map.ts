import type { Which } from './difference.ts'
import type { FoundId } from './fingerprint/fingerprinter.ts'
import { combine } from './fingerprint/hash.ts'

/**
 * Which id of B stands for which of A, one to one, in one pair of connections. Numbering each side by itself would
 * shift every later id after one missing packet. So aligned packets vote, and a tie goes to the first appearance.
 */
export class IdMap {
  private readonly votes = new Map<number, { readonly a: number; readonly b: number; weight: number }>()
  private readonly partners = new Map<number, number>()
  private readonly taken = new Set<number>()
  private isOpen = true

  /** The ids at the same places of two packets. */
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

  /** Two ids that have no partner yet are partners from now on. */
  areSame(a: number, b: number): boolean {
    if (!this.partners.has(a) && !this.taken.has(b)) {
      this.partners.set(a, b)
      this.taken.add(b)
    }
    return this.partners.get(a) === b
  }

  /** A hash that is equal on both sides if the ids are partners. */
  hash(which: Which, ids: readonly FoundId[]): number {
    let hash = 0
    for (const { id } of ids) hash = combine(hash, this.inTermsOfB(which, id))
    return hash
  }

  /** Ends the voting. During it all unmatched ids hash alike, so that packets can align. After it each is distinct. */
  close(): void {
    this.isOpen = false
  }

  private inTermsOfB(which: Which, id: number): number {
    if (which === 'a') return this.partners.get(id) ?? (this.isOpen ? 0 : combine(id, 0))
    return this.isOpen && !this.taken.has(id) ? 0 : id
  }
}
