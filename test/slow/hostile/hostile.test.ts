import { expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import type { LayerRecord } from '../../../src/model/record.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { LIMITS } from '../../../src/support/limits.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { HELD_MEGABYTES } from '../../hostile/bounds.ts'
import { BYSTANDERS, HostileCapture } from '../../hostile/hostile-input.ts'
import { HOSTILE_INPUTS } from '../../hostile/inputs.ts'
import { LAST_PACKET, LOG_INPUTS } from '../../hostile/log-inputs.ts'
import { heldAfter } from './meter.ts'

/** The id of the packets that the bystanders play with. */
const PLAYED_ID = 100
/** Those packets are forms whose text is filler. */
const isAboutFiller = (code: string) => code === 'session.bad_json'
const CHUNK_BYTES = 2 ** 16

/** Reads the file, and holds what that costs to the limits. It counts work: `npm run hostile` measures time. */
function readWithinLimits(file: Buffer, keys: string, codes: string[], listener: (record: LayerRecord) => void) {
  const work = { packets: 0, values: 0 }
  const dissector = new Dissector((record) => {
    if (record.type.layer === 'game') {
      work.packets++
      work.values += record.unmasked()?.rows ?? 0
    }
    listener(record)
  })
  dissector.keys.addText(keys)
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} })
  const megabytes = heldAfter(() => {
    for (let at = 0; at < file.length; at += CHUNK_BYTES) reader.push(file.subarray(at, at + CHUNK_BYTES))
    reader.end()
  })
  dissector.end()
  const found = dissector.problems
    .all()
    .map(({ code }) => code)
    .filter((code) => !isAboutFiller(code))
  expect(found).toEqual(codes.length === 0 ? [] : expect.arrayContaining(codes))
  expect(megabytes, 'megabytes still held when the input ends').toBeLessThan(HELD_MEGABYTES)
  expect(work.packets).toBeLessThanOrEqual(LIMITS.splitPackets + LIMITS.splitPacketsPerByte * file.length)
  expect(work.values).toBeLessThanOrEqual(LIMITS.decodedValues + LIMITS.decodedValuesPerByte * file.length)
}

test.each(Object.entries(HOSTILE_INPUTS))(
  '%s: is reported at a bounded cost, and the connections around it are read whole',
  (_, input) => {
    const capture = new HostileCapture(input, input.testSize)
    const bystanders = new Map(Object.values(BYSTANDERS).map((client) => [client, [] as string[]]))
    readWithinLimits(pcapFile([...capture.frames()]), capture.keys, input.codes, (record) => {
      const { source, destination } = record.origin
      const seen = bystanders.get(destination.text) ?? bystanders.get(source.text)
      for (const { code } of record.problems()) if (!isAboutFiller(code)) seen?.push(code)
      if (record.header?.id === PLAYED_ID) seen?.push(record.bytes.toString('hex'))
    })
    expect([...bystanders.values()]).toEqual([capture.played, capture.played])
  },
)

test.each(Object.entries(LOG_INPUTS))('%s: is reported at a bounded cost, and read to its end', (_, input) => {
  const file = Buffer.concat([...input.parts(input.testSize)].map((part) => Buffer.from(part)))
  let isAtLastPacket = false
  readWithinLimits(file, '', input.codes, (record) => (isAtLastPacket = record.bytes.equals(LAST_PACKET)))
  expect(isAtLastPacket).toBe(true)
})
