import { expect } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { Connection } from '../../../src/model/connection.ts'
import type { Gap } from '../../../src/model/handover.ts'
import { Recorder, type TransportContext } from '../../../src/records/recorder.ts'
import { jsonRecord } from '../../../src/records/json-record.ts'
import type { JsonRecord } from '../../../src/model/json.ts'
import { NO_ORIGIN } from '../../../src/model/origin.ts'
import { createSummariser } from '../../../src/output/text/summary.ts'
import { UnreadableLog } from '../../../src/protocols/flows/loss.ts'
import { KeyStore } from '../../../src/protocols/keys/key-store.ts'
import { NetworkDissector } from '../../../src/protocols/net/network-dissector.ts'
import { NETHERNET_TYPES, NetherNetDissector } from '../../../src/protocols/nethernet/nethernet-dissector.ts'
import { adviceFor } from '../../../src/protocols/registry.ts'
import { MemoryBudget } from '../../../src/support/memory-budget.ts'
import { pcapFile, type TestFrame } from '../../helpers/frames.ts'

type Seen = JsonRecord & { fields: any; summary: string }
type Delivered = { connection: number; direction: string | null; channel: string | null; frame: number }

interface Options {
  reveal?: boolean
  /** The key log arrives just before this frame. */
  keysAt?: number
  /** The input is live, so records may wait for the key log. */
  isLive?: boolean
}

/** Runs NetherNet alone, and collects its records and what it hands to the batch layer. */
export function dissect(
  capture: Buffer | TestFrame[],
  keyLog = '',
  { reveal = false, keysAt = 1, isLive = false }: Options = {},
) {
  const records: Seen[] = []
  const batches: (Delivered & { bytes: Buffer; frames: readonly number[] })[] = []
  const gaps: (Delivered & Pick<Gap, 'reason' | 'byLimit'>)[] = []
  const connections: Connection[] = []
  const fromStart: boolean[] = []
  const unclaimed: number[] = []
  const undeclared = new Set<string>()
  const summaryOf = createSummariser()
  const held = new MemoryBudget()
  const keys = new KeyStore()
  keys.mayGrow = isLive

  const recorder = new Recorder((record) => {
    const { type } = record
    if (type.layer === 'udp') return
    const plain = jsonRecord(record)
    records.push({ ...plain, summary: summaryOf(record) })
    if (!NETHERNET_TYPES.includes(type)) undeclared.add(type.name)
    for (const name in plain.fields) if (!type.fields.some((field) => field.name === name)) undeclared.add(name)
  }, reveal)
  const where = ({ side, channel, origin }: Pick<Gap, 'side' | 'channel' | 'origin'>): Delivered => ({
    connection: side.connection.number,
    direction: side.direction,
    channel,
    frame: origin.stamp.number,
  })
  const context: TransportContext = {
    recorder,
    held,
    connect(transport, first, second) {
      connections.push(new Connection(connections.length + 1, transport, first, second))
      return connections.at(-1)!
    },
    receiverFor(_connection, isFromStart) {
      fromStart.push(isFromStart)
      return {
        batch: (batch) => batches.push({ ...where(batch), bytes: Buffer.from(batch.bytes), frames: batch.frames }),
        gap: (gap) => gaps.push({ ...where(gap), reason: gap.reason, byLimit: gap.byLimit }),
        missedStart() {},
        end() {},
      }
    },
  }

  const unreadable = new UnreadableLog()
  const netherNet = new NetherNetDissector(context, keys, unreadable)
  const network = new NetworkDissector(recorder, held, unreadable, {
    datagram: (datagram) => netherNet.datagram(datagram) || unclaimed.push(datagram.stamp.number),
    segment: (segment) => netherNet.segment(segment),
  })
  let last = NO_ORIGIN.stamp
  const reader = new CaptureReader({
    secrets: (text) => keys.addText(text),
    frame(frame) {
      if (frame.stamp.number === keysAt) keys.addText(keyLog)
      netherNet.retry(frame.stamp.elapsed)
      const bytes = Buffer.from(frame.bytes)
      last = frame.stamp
      network.frame({ ...frame, bytes })
      // Whoever keeps borrowed bytes finds them changed.
      bytes.fill(0xaa)
    },
  })
  reader.push(Buffer.isBuffer(capture) ? capture : pcapFile(capture))
  reader.end()
  network.end()
  netherNet.end(last)

  expect([...undeclared]).toEqual([])
  expect(held, 'all held bytes are released').toEqual(new MemoryBudget())
  return {
    records,
    batches,
    gaps,
    connections,
    fromStart,
    unclaimed,
    texts: batches.map(({ bytes }) => bytes.toString()),
    codes: records.flatMap(({ problems }) => problems.map(({ code }) => code)),
    advice: adviceFor(recorder.problems.all()),
    named: (name: string) => records.filter((record) => record.name === name),
  }
}
