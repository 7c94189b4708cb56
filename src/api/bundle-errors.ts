import { Trouble } from '../support/trouble.ts'

/**
 * The recorder and the replayer are separate bundles, and each has its own copy of the Trouble class. This throws such an
 * error again as the caller's Trouble, so that `instanceof` works. Other errors are thrown as they are.
 */
export function rethrowFromBundle(error: unknown): never {
  const { name, message, lines } = error as Trouble
  throw name === 'Trouble' ? new Trouble(message, lines) : error
}
