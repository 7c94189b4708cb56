/** Text that is written again and again, such as a JSON key, in a form that is copied eight bytes at a time. */
export interface Literal {
  /** Its UTF-8, padded with zeros. Only bytes that UTF-8 never has would make a NaN, whose bits a copy may change. */
  readonly words: Float64Array
  readonly length: number
}

export const WORD_BYTES = 8

export function literal(text: string): Literal {
  const length = Buffer.byteLength(text)
  const bytes = Buffer.alloc(length + WORD_BYTES)
  bytes.write(text)
  const words = Float64Array.from({ length: Math.ceil(length / WORD_BYTES) }, (_, at) =>
    bytes.readDoubleLE(at * WORD_BYTES),
  )
  return { words, length }
}
