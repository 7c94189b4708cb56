// This needs the V8 flags that vitest.config.js gives the slow tier.
import { HELD_MEGABYTES } from './bounds.ts'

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

globalThis.gc!()
const AT_START = allocatedMegabytes()

/** Measures the CPU time of both steps, and at most how much memory is held between them, the capture included. */
export function meter(read: () => void, finish: () => void) {
  const seconds = secondsOf(read)
  // A collection is slow, and needless if the garbage too fits the bound.
  if (allocatedMegabytes() - AT_START >= HELD_MEGABYTES) globalThis.gc!()
  const megabytes = allocatedMegabytes() - AT_START
  return { seconds: seconds + secondsOf(finish), megabytes }
}
