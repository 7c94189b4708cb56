// Decodes a game packet that came without a connection. A program may do this for each packet of a session, so only
// the game layer is built, and not a whole Dissector.
import { NOWHERE } from '../model/address.ts'
import { Connection } from '../model/connection.ts'
import type { Cursor } from '../model/cursor.ts'
import { NO_ORIGIN } from '../model/origin.ts'
import type { RecordListener } from '../model/record.ts'
import { GameDissector, givenProtocolOf } from '../protocols/game/game-dissector.ts'
import { withSessionFacts } from '../protocols/login/session-facts.ts'
import type { DissectorOptions } from '../protocols/stack.ts'
import { Recorder } from '../records/recorder.ts'
import { RULES } from '../rules/rules.ts'

const spareCursors: Cursor[] = []

/** Making a cursor costs more than decoding most packets, so cursors are the one thing that the calls share. */
class PoolingRecorder extends Recorder {
  override borrowCursor(): Cursor {
    return spareCursors.pop() ?? super.borrowCursor()
  }

  override returnCursor(cursor: Cursor): void {
    spareCursors.push(cursor)
  }
}

/** `bytes` are the packet's header and body. With no version given, it is read as the newest version that it fits. */
export function dissectLonePacket(bytes: Buffer, options: DissectorOptions, listener: RecordListener): void {
  const recorder = new PoolingRecorder(listener, options.reveal)
  const game = new GameDissector(recorder, { takesNewestFit: true, ...options }, RULES)
  const connection = new Connection(1, 'nethernet', NOWHERE, NOWHERE)
  withSessionFacts(game, givenProtocolOf(options))
    .receiverFor(connection, false)
    .packet({
      origin: NO_ORIGIN,
      side: connection.sides[0],
      channel: null,
      number: recorder.nextNumber(),
      frames: [NO_ORIGIN.stamp.number],
      bytes,
      wireBytes: bytes.length,
    })
}
