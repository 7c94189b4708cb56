import { expect, test } from 'vitest'
import { CaptureReading } from '../../src/input/files/capture-reading.ts'
import { openInput } from '../../src/input/files/input.ts'
import { jsonRecord } from '../../src/records/json-record.ts'
import { LIMITS } from '../../src/support/limits.ts'
import { setLimits } from '../helpers/limits.ts'
import { Dissector } from '../../src/protocols/stack.ts'
import { sample } from '../helpers/cli.ts'
import { batchPayload } from '../helpers/raknet-wire.ts'
import { bytes } from '../protocols/game/harness.ts'

async function read(name: string, listener) {
  const steps = new CaptureReading(openInput(sample(name)), {}, listener).steps()
  while (!(await steps.next()).done);
}

test.each(['join.pcap', 'nethernet.pcap'])('the kept records of %s outlive the run, decoded or not', async (name) => {
  const [undecoded, decoded, copies] = [[], [], []]
  await read(name, (record) => {
    undecoded.push(record.keep())
    copies.push(jsonRecord(record, true))
    decoded.push(record.keep())
  })
  expect(undecoded.map((record) => jsonRecord(record, true))).toEqual(copies)
  expect(decoded.map((record) => jsonRecord(record, true))).toEqual(copies)
})

test("a game packet's parent is its batch, whose frames it shares", async () => {
  const records = []
  await read('join.pcap', (record) => records.push(record.keep()))
  expect(records.map(({ number }) => number)).toEqual(records.map((_, index) => index + 1))
  const login = records.find(({ type }) => type.name === 'login')
  const batch = records[login.parent - 1]
  expect(batch.type.name).toBe('batch')
  expect(login.frames.length).toBeGreaterThan(1)
  expect(login.frames).toEqual(batch.fields().object().frames)
})

test('a limit is reached at the same packet, whether or not the listener reads the others', () => {
  const items = 100_000
  setLimits({ decodedValues: 2_000_000, decodedValuesPerByte: 16 })
  // A network_chunk_publisher_update with a long list of saved chunks, each of three values.
  const bomb = bytes('79 000000 00', Buffer.from(new Uint32Array([items / 2]).buffer), Buffer.alloc(items))
  const batch = batchPayload([bomb], 'deflate', true)
  const batches = Math.ceil(LIMITS.decodedValues / (1.5 * items)) + 1
  const lastProblems = (isAsked: (place: number) => boolean) => {
    let [place, codes] = [0, []]
    const dissector = new Dissector(
      (record) => {
        if (record.type.layer === 'game' && isAsked(++place)) codes = record.problems().map(({ code }) => code)
      },
      { gameVersion: '766' },
    )
    for (let sent = 0; sent < batches; sent++) dissector.batch(batch)
    return codes
  }
  expect(lastProblems((place) => place === batches)).toEqual(['limit.record'])
})
