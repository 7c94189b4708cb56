import { count } from '../support/text.ts'

type FaultReason = 'short' | 'invalid' | 'limit'

/** Bytes that do not fit their layout. A read throws it, and the record catches it and makes it a problem. */
export class Fault extends Error {
  /**
   * @param name the field being read; empty for a list's item, and for bytes of the group that is open
   * @param message is appended to the field's path, as in "needs 4 bytes, 1 left". It never quotes a credential
   */
  constructor(
    readonly reason: FaultReason,
    override readonly name: string,
    readonly offset: number,
    message: string,
  ) {
    // Nobody reads a fault's stack, and collecting it costs more than decoding a packet.
    const { stackTraceLimit } = Error
    Error.stackTraceLimit = 0
    super(message)
    Error.stackTraceLimit = stackTraceLimit
  }
}

/** A message to append to a field's path. */
export function spareBytes(amount: number): string {
  return `has ${count(amount, 'spare byte')} at its end`
}
