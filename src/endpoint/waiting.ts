import { setTimeout as sleep } from 'node:timers/promises'

const POLL_MS = 5
/** A longer gap between two polls means that this process was paused. */
export const PAUSE_MS = 1000

export interface Deferred<Value> {
  readonly promise: Promise<Value>
  resolve(value: Value): void
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value>(): Deferred<Value> {
  let resolve: (value: Value) => void = () => {}
  return { promise: new Promise((settle) => (resolve = settle)), resolve }
}

export async function waitUntil(isDone: () => boolean, mostMs: number = Infinity): Promise<void> {
  let deadline = performance.now() + mostMs
  while (!isDone() && performance.now() < deadline) {
    const sleptAt = performance.now()
    await sleep(POLL_MS)
    const sleptMs = performance.now() - sleptAt
    if (sleptMs > PAUSE_MS) deadline += sleptMs
  }
}
