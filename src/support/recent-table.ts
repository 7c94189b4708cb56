interface RecencyNode<Key, Value> {
  readonly key: Key
  value: Value
  older: RecencyNode<Key, Value> | null
  newer: RecencyNode<Key, Value> | null
}

/** A map in least-recently-set order. A plain Map takes linear time to find its oldest entry after many deletions. */
export class RecentTable<Key, Value> {
  private readonly entries = new Map<Key, RecencyNode<Key, Value>>()
  private first: RecencyNode<Key, Value> | null = null
  private last: RecencyNode<Key, Value> | null = null

  get size(): number {
    return this.entries.size
  }

  get oldest(): Value | undefined {
    return this.first?.value
  }

  get(key: Key): Value | undefined {
    return this.entries.get(key)?.value
  }

  /** Makes the entry the newest. */
  set(key: Key, value: Value): void {
    if (this.last?.key === key && this.last.value === value) return
    let entry = this.entries.get(key)
    if (entry === undefined) this.entries.set(key, (entry = { key, value, older: null, newer: null }))
    else this.unlink(entry)
    entry.value = value
    entry.older = this.last
    entry.newer = null
    if (this.last === null) this.first = entry
    else this.last.newer = entry
    this.last = entry
  }

  delete(key: Key): void {
    const entry = this.entries.get(key)
    if (entry === undefined) return
    this.unlink(entry)
    this.entries.delete(key)
  }

  /** Evicts the oldest entries, until no more than `size` are left. */
  trim(size: number, onEvicted?: (value: Value) => void): void {
    while (this.first !== null && this.entries.size > size) {
      const { key, value } = this.first
      this.delete(key)
      onEvicted?.(value)
    }
  }

  values(): Value[] {
    return Array.from(this.entries.values(), ({ value }) => value)
  }

  private unlink({ older, newer }: RecencyNode<Key, Value>): void {
    if (older === null) this.first = newer
    else older.newer = newer
    if (newer === null) this.last = older
    else newer.older = older
  }
}
