/** First in, first out. An array's own `shift` takes linear time once the array is long. */
export class Queue<Item> {
  private front: Item[] = []
  private back: Item[] = []

  get first(): Item | undefined {
    if (this.front.length === 0) [this.front, this.back] = [this.back.reverse(), this.front]
    return this.front.at(-1)
  }

  push(item: Item): void {
    this.back.push(item)
  }

  shift(): Item | undefined {
    return this.first === undefined ? undefined : this.front.pop()
  }
}
