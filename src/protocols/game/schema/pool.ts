/** Keeps each distinct value once. */
export class Pool<Item> {
  readonly items: Item[] = []
  private readonly places = new Map<string, number>()

  /** The place of the item, or of an equal one that came before it. */
  add(item: Item): number {
    const key = JSON.stringify(item)
    let place = this.places.get(key)
    if (place === undefined) this.places.set(key, (place = this.items.push(item) - 1))
    return place
  }
}
