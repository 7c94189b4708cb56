/** Keeps each distinct value once. */
export class Pool<Item> {
  readonly items: Item[] = []
  private readonly indexes = new Map<string, number>()

  /** Returns the index of the item, or of an equal item that was added before. */
  add(item: Item): number {
    const key = JSON.stringify(item)
    let index = this.indexes.get(key)
    if (index === undefined) this.indexes.set(key, (index = this.items.push(item) - 1))
    return index
  }
}
