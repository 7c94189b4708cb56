import type { PacketLayer } from '../../model/clear-packet.ts'
import type { Connection } from '../../model/connection.ts'
import type { BatchReceiver } from '../../model/handover.ts'
import type { Stamp } from '../../model/origin.ts'
import type { Recorder } from '../../records/recorder.ts'
import { MemoryBudget } from '../../support/memory-budget.ts'
import { LIMITS } from '../../support/limits.ts'
import type { KeyStore } from '../keys/key-store.ts'
import { BatchStream, type BatchServices } from './batch-stream.ts'
import { Decompressor } from './decompressor.ts'
import { KeyIndex } from './key-index.ts'
import { KeystreamSearch } from './keystream-search.ts'
import { Lookahead } from './lookahead.ts'
import { SearchBudgets } from './position-search.ts'

/** Takes batches from either transport, and passes their game packets on in the clear. */
export class BatchDissector {
  private readonly services: BatchServices

  /** `givenProtocol` comes from --game-version, and applies to connections that state no protocol. */
  constructor(
    recorder: Recorder,
    keys: KeyStore,
    private readonly game: PacketLayer,
    givenProtocol: number | null,
    now: () => Stamp,
  ) {
    const decompressor = new Decompressor()
    this.services = {
      recorder,
      keys,
      decompressor,
      givenProtocol,
      now,
      keyIndex: new KeyIndex(keys),
      search: new KeystreamSearch(decompressor),
      budgets: new SearchBudgets(),
      held: new MemoryBudget(LIMITS.lookaheadBytes),
      waiting: new Set(),
    }
  }

  receiverFor(connection: Connection, fromStart: boolean): BatchReceiver {
    const { services } = this
    const stream = new BatchStream(connection, fromStart, this.game.receiverFor(connection, fromStart), services)
    if (fromStart || connection.transport !== 'raknet') return stream
    return new Lookahead(connection, stream, services)
  }

  /** Offers the waiting batches again, since keys may have been added or their time may be up. */
  retry(now: number): void {
    for (const queue of this.services.waiting) queue.retry(now)
  }
}
