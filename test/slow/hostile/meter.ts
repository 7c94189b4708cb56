// This needs the V8 flags that vitest.config.js gives the slow tier.
import { HELD_MEGABYTES } from '../../hostile/bounds.ts'

/** CPU time, which other load on the machine changes far less than it does the clock. */
function secondsOf(step: () => void) {
  const start = process.cpuUsage()
  step()
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1e6
}

function allocatedMegabytes() {
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return (heapUsed + arrayBuffers) / 1e6
}

function liveMegabytes() {
  globalThis.gc!()
  return allocatedMegabytes()
}

let baseline = liveMegabytes()

/**
 * Measures the CPU time of both steps, and at most how much memory is held between them. Collecting garbage is slow, so
 * it is done only where the garbage could decide the verdict.
 */
export function meter(read: () => void, finish: () => void) {
  if (allocatedMegabytes() - baseline > HELD_MEGABYTES / 4) baseline = liveMegabytes()
  const seconds = secondsOf(read)
  const allocated = allocatedMegabytes() - baseline
  const megabytes = allocated < HELD_MEGABYTES ? allocated : liveMegabytes() - baseline
  return { seconds: seconds + secondsOf(finish), megabytes }
}
