// For tests that are dear only through their size. `npm test` runs them small. `npm run test:slow` runs every file that
// imports this module again, at full scale.
import { setLimits } from './limits.ts'

export const IS_FULL_SCALE = process.env['FULL_SCALE'] === '1'

/** How many random cases to try: all at full scale, and otherwise a tenth. */
export const trials = (full: number) => (IS_FULL_SCALE ? full : Math.ceil(full / 10))

/** The cases of a sweep: all at full scale, and otherwise every seventh. */
export const sweep = <Case>(cases: Case[]) => cases.filter((_, index) => IS_FULL_SCALE || index % 7 === 0)

/**
 * Lowers limits until the test ends, so that a small input reaches them. At full scale the real ones stay, so size the
 * input from LIMITS. It does not reach `bedshark()`, which runs the built command.
 */
export function lowerLimits(limits: Parameters<typeof setLimits>[0]): void {
  if (!IS_FULL_SCALE) setLimits(limits)
}
