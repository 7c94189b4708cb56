export type Which = 'a' | 'b'

/** One for each side of a comparison. */
export type Both<Part> = Readonly<Record<Which, Part>>
