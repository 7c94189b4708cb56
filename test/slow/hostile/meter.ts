// This needs the V8 flags that vitest.config.js gives the slow tier.
import { HELD_MEGABYTES } from '../../hostile/bounds.ts'

function allocatedMegabytes() {
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return (heapUsed + arrayBuffers) / 1e6
}

function liveMegabytes() {
  globalThis.gc!()
  return allocatedMegabytes()
}

/** At most how much memory is held after the step. Garbage is collected only where it could decide the verdict. */
export function heldAfter(step: () => void): number {
  // A fresh baseline keeps what earlier tests left in the process out of the result.
  const baseline = liveMegabytes()
  step()
  const allocated = allocatedMegabytes() - baseline
  return allocated < HELD_MEGABYTES ? allocated : liveMegabytes() - baseline
}
