// The wiring of what stands on any transport: the batch layer, and the game on that.
import { BatchStream, type BatchServices } from './batch/batch-stream.ts'
import { Decompressor } from './batch/decompressor.ts'
import { KeystreamSearch } from './batch/keystream-search.ts'
import { Lookahead } from './batch/lookahead.ts'
import { probe } from './batch/unpack.ts'
import type { Connection } from '../model/connection.ts'
import type { BatchReceiver, BatchReceivers, Delivery } from '../model/handover.ts'
import { HeldBytes } from '../support/held-bytes.ts'
import { LIMITS } from '../support/limits.ts'
import type { Recorder } from '../model/recorder.ts'
import { GameDissector, type GameOptions } from './game/game-dissector.ts'
import type { KeyStore } from './keys/key-store.ts'

export class UpperLayers implements BatchReceivers {
  private readonly held = new HeldBytes(LIMITS.lookaheadBytes)
  private readonly services: BatchServices
  private readonly game: GameDissector

  constructor(recorder: Recorder, keys: KeyStore, options: GameOptions) {
    const decompressor = new Decompressor()
    this.services = { recorder, keys, decompressor, search: new KeystreamSearch(decompressor) }
    this.game = new GameDissector(recorder, options)
  }

  earn(bytes: number): void {
    this.game.values.refill(bytes)
  }

  receiverFor(connection: Connection, fromStart: boolean): BatchReceiver {
    const packets = this.game.receiverFor(connection)
    const stream = new BatchStream(connection, fromStart, packets, this.services)
    if (fromStart || connection.transport !== 'raknet') return stream
    return new Lookahead(connection, stream, packets, this.services.decompressor, this.held)
  }

  isWholeBatch(bytes: Buffer): boolean {
    return probe(bytes, ['marker'], this.services.decompressor) !== null
  }

  /** One game packet that is in no batch. */
  packet(delivery: Delivery, bytes: Buffer): void {
    this.game.receiverFor(delivery.side.connection).packet(delivery, bytes, false)
  }
}
