/** The same function, but it remembers up to `most` results, and then starts afresh. */
export function memoised<Key, Result>(most: number, compute: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>()
  return (key) => {
    let result = known.get(key)
    if (result === undefined) {
      if (known.size === most) known.clear()
      known.set(key, (result = compute(key)))
    }
    return result
  }
}
