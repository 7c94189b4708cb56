import { Checksums } from '../../protocols/batch/cipher.ts'
import { peerOf, type Connection, type Side } from '../../model/connection.ts'
import type { BatchReceiver, RemoteLayers } from '../../model/handover.ts'
import { NO_ORIGIN } from '../../model/origin.ts'
import { Precomputer } from './precomputer.ts'
import type { Call, PositionReport } from './slab.ts'
import type { SlabWriter } from './slab-writer.ts'

/** Stands in for the upper layers, and passes on all that they are given. */
export class Sender implements RemoteLayers {
  /** The other thread is behind, so this one should take on all the work that it can. */
  hasSpareTime = false
  private earned = 0
  private readonly checksums = new Checksums()
  private readonly precomputers = new Map<number, readonly Precomputer[]>()

  constructor(private readonly slabs: SlabWriter) {}

  earn(bytes: number): void {
    this.earned += bytes
  }

  addSecrets(text: string): void {
    this.slabs.addSecrets(text)
  }

  follow(report: PositionReport): void {
    this.precomputers.get(report.connection)?.[report.sideIndex].follow(report)
  }

  receiverFor(connection: Connection, fromStart: boolean): BatchReceiver {
    const { slabs } = this
    const precomputers = connection.sides.map(() => new Precomputer(this.checksums))
    this.precomputers.set(connection.number, precomputers)
    this.call(connection.sides[0], { kind: 'open', fromStart })
    return {
      batch: (batch) => {
        this.settle()
        slabs.batch(batch, precomputers[batch.side.index].precompute(batch.bytes, this.hasSpareTime))
      },
      gap: ({ origin, side, lastBytes, ...loss }) => {
        this.settle()
        slabs.call({ origin, side }, { kind: 'gap', loss, lastHex: lastBytes?.toString('hex') ?? null })
      },
      missedStart: (side, mostBatches, mostBytes) => this.call(side, { kind: 'missed_start', mostBatches, mostBytes }),
      positionOf: () => null,
      end: () => {
        this.precomputers.delete(connection.number)
        this.call(connection.sides[0], { kind: 'end' })
      },
    }
  }

  private call(side: Side, call: Call): void {
    const origin = { ...NO_ORIGIN, source: side.endpoint, destination: peerOf(side).endpoint }
    this.settle()
    this.slabs.call({ origin, side }, call)
  }

  private settle(): void {
    if (this.earned > 0) this.slabs.earn(this.earned)
    this.earned = 0
  }
}
