import { BATCH_ID } from '../../model/bedrock.ts'
import { Cursor } from '../../model/cursor.ts'
import { Fault } from '../../model/problem.ts'
import { Tape } from '../../model/tape.ts'
import { IS_ACK, IS_NACK, readAcknowledgement, type DatagramRange } from './acknowledgement.ts'
import { CONTROL_LAYOUTS } from './control.ts'
import { readFrameSet, type FrameSet, type RakNetFrame } from './frame-set.ts'

/** The first bytes that real senders use. */
const USUAL_FLAGS: ReadonlySet<number> = new Set([0x80, 0x84, 0x88, 0x8c, 0x90, 0x94, 0x98, 0x9c, 0xa0, 0xc0, 0xe0])
const PLAUSIBLE_PIECES = 65_536

export function hasUsualFlags(bytes: Buffer): boolean {
  return USUAL_FLAGS.has(bytes[0])
}

/**
 * Tells RakNet from RTP, QUIC and the like on a flow whose handshake the capture lacks. No magic helps there, so
 * the datagram must fit its layout exactly, and hold what a connection would.
 */
export class Recogniser {
  private readonly cursor = new Cursor(new Tape())

  fits(bytes: Buffer, missing: number): boolean {
    if (!hasUsualFlags(bytes)) return false
    const isAcknowledgement = (bytes[0] & (IS_ACK | IS_NACK)) !== 0
    // A frame's low flag bits are unused, and its length is whole bytes. That rules out most other protocols cheaply.
    if (!isAcknowledgement && ((bytes[4] & 0x0f) | (bytes[6] & 0x07)) !== 0) return false
    const { cursor } = this
    const ranges: DatagramRange[] = []
    const set: FrameSet = { sequence: 0, frames: [] }
    cursor.reset(bytes, missing)
    try {
      if (isAcknowledgement) readAcknowledgement(cursor, ranges)
      else readFrameSet(cursor, set)
      if (cursor.left > 0) return false
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      if (missing === 0 || fault.reason !== 'short' || isAcknowledgement) return false
    }
    return ranges.length > 0 || set.frames.some(isPlausible)
  }
}

function isPlausible({ split, content }: RakNetFrame): boolean {
  if (split !== null) return split.count <= PLAUSIBLE_PIECES
  return content[0] === BATCH_ID || CONTROL_LAYOUTS.has(content[0])
}
