import { setFlagsFromString } from 'node:v8'

/**
 * Suits V8 to reading a capture, in all threads. It is called late, and by the worker if there is one: a changed flag
 * makes all cached code stale, Node's own too, and a thread's start undoes the first setting.
 */
export function tuneV8(): void {
  // Dead buffers are freed only when the young generation is full. At its usual size they take 40 MB and more.
  setFlagsFromString('--semi-space-growth-factor=1')
  // By default the heap grows to four times what is in use, which under a flood of connections is half a gigabyte.
  setFlagsFromString('--heap-growing-percent=20')
  // The optimizing compiler competes for the same cores, and less inlining shortens a run of a second by 7%.
  setFlagsFromString('--max-inlined-bytecode-size=100 --max-inlined-bytecode-size-cumulative=300')
}
