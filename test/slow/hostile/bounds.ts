// What a hostile input may cost at its test size. The bounds on time are about three times what was measured, which
// leaves room for a loaded machine.

/** A smaller capture is charged as this many bytes, since every run starts with reserves that no input has paid for. */
export const SMALLEST_CHARGE = 1e6

/** Twice what the fullest table of connections takes. */
export const HELD_MEGABYTES = 200

const USUAL_BOUND = 20
/** These spend a whole reserve, or make zlib refuse many batches in each datagram. */
const HIGHER_BOUNDS: Record<string, number> = {
  'bombs just under the limit': 80,
  'bombs of values': 70,
  'bombs of tiny packets': 30,
  'gaps in a stream of noise': 35,
  'broken batches, tightly packed': 30,
}

/** CPU time for each byte, as a multiple of what ordinary play takes in the same run. */
export const costBound = (input: string) => HIGHER_BOUNDS[input] ?? USUAL_BOUND
