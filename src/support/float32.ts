// The fewest digits that give a 32-bit float back: 65.62, not 65.62000274658203.
// Scaling by an exact power of ten is some ten times quicker than `toPrecision`, which only the extremes need.

export const POWERS_OF_TEN: readonly number[] = Array.from({ length: 13 }, (_, power) => Number(`1e${power}`))

export const NOT_PLAIN = -1

/** How many decimals a positive float needs, or NOT_PLAIN if it is very small, very large or no number. */
export function decimalsOf(size: number): number {
  if (!(size >= 1e-3 && size < 1e6)) return NOT_PLAIN
  if (size === (size | 0)) return 0
  // Six digits always survive a float, so anything shorter is found there too, with zeros at its end.
  let decimals = size < 1 ? 6 : size < 10 ? 5 : size < 100 ? 4 : size < 1000 ? 3 : size < 1e4 ? 2 : 1
  let digits = scaled(size, decimals)
  while (Math.fround(digits / POWERS_OF_TEN[decimals]) !== size) digits = scaled(size, ++decimals)
  for (let rest = digits; rest % 10 === 0; rest = (rest / 10) | 0) decimals--
  return decimals
}

/** The digits of a plain float. There are at most nine, so they fit an integer. */
export function scaled(size: number, decimals: number): number {
  return (size * POWERS_OF_TEN[decimals] + 0.5) | 0
}

export function shortestFloat32(value: number): number {
  const decimals = decimalsOf(Math.abs(value))
  if (decimals !== NOT_PLAIN) {
    return (Math.sign(value) * scaled(Math.abs(value), decimals)) / POWERS_OF_TEN[decimals]
  }
  if (value === 0 || !Number.isFinite(value)) return value
  for (let digits = Math.abs(value) < 2 ** -126 ? 1 : 6; ; digits++) {
    const rounded = Number(value.toPrecision(digits))
    if (Math.fround(rounded) === value) return rounded
  }
}
