import { onTestFinished } from 'vitest'
import { LIMITS } from '../../src/support/limits.ts'

/** Changes limits until the test ends. */
export function setLimits(limits: Partial<Record<keyof typeof LIMITS, number>>): void {
  const real = { ...LIMITS }
  Object.assign(LIMITS, limits)
  onTestFinished(() => void Object.assign(LIMITS, real))
}
