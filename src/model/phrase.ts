export const WORD_BYTES = 8

/**
 * Text that is printed again and again, encoded once. It is kept as doubles, which are copied eight bytes at a time.
 * No eight bytes of UTF-8 spell a NaN, the one double whose bits a copy may change.
 */
export interface Phrase {
  readonly text: string
  /** In bytes. The last word is padded. */
  readonly length: number
  readonly words: readonly number[]
}

/** The text is printed as it is, so it must already be escaped. */
export function phrase(text: string): Phrase {
  const padded = Buffer.from(`${text}${'\0'.repeat(WORD_BYTES)}`)
  const length = padded.length - WORD_BYTES
  const words: number[] = []
  for (let at = 0; at < length; at += WORD_BYTES) words.push(padded.readDoubleLE(at))
  return { text, length, words }
}
