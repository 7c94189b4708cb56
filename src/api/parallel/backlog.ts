import { FULL_BYTES, MOST_BLOCKS } from './block.ts'

const MOST_BYTES = MOST_BLOCKS * FULL_BYTES

/**
 * Counts what the worker has sent and the main thread has not yet printed. Each thread has its own Backlog, over the
 * same shared memory.
 */
export class Backlog {
  private readonly bytes: Int32Array

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(4)) {
    this.bytes = new Int32Array(memory)
  }

  /** Blocks until there is room, so that a slow reader of the output holds up both threads. */
  add(length: number): void {
    for (let bytes; (bytes = Atomics.load(this.bytes, 0)) > MOST_BYTES - FULL_BYTES;) Atomics.wait(this.bytes, 0, bytes)
    Atomics.add(this.bytes, 0, weightOf(length))
  }

  remove(length: number): void {
    const left = Atomics.sub(this.bytes, 0, weightOf(length)) - weightOf(length)
    // Waking the worker is a system call, so it sleeps until there is room for many blocks.
    if (left <= MOST_BYTES / 2) Atomics.notify(this.bytes, 0)
  }
}

/** A block of few bytes counts as a full one, so that there are never more than MOST_BLOCKS. */
function weightOf(length: number): number {
  return Math.max(length, FULL_BYTES)
}
