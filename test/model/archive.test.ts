import { expect, test } from 'vitest'
import { entitiesIn } from '../../src/filter/ids.ts'
import { Records } from '../../src/cli/view/records.ts'
import { ByteSpool } from '../../src/input/files/byte-spool.ts'
import { CaptureReading } from '../../src/input/files/capture-reading.ts'
import { openInput } from '../../src/input/files/input.ts'
import { Packer, Unpacker } from '../../src/records/archive/packing.ts'
import { jsonRecord } from '../../src/records/json-record.ts'
import type { LayerRecord } from '../../src/model/record.ts'
import { createSummariser } from '../../src/output/text/summary.ts'
import { NumberList } from '../../src/support/number-list.ts'
import { sample } from '../helpers/cli.ts'

test.each(['lossy.pcap', 'nethernet.pcap'])('every record of %s comes back as it was', async (name) => {
  const summaryOf = createSummariser()
  const whole = (record: LayerRecord) => {
    const fields = record.fields()
    const spans = Array.from({ length: fields?.rows ?? 0 }, (_, row) => `${fields!.start(row)}-${fields!.end(row)}`)
    const { origin, frames } = record
    return JSON.stringify([
      jsonRecord(record, true),
      summaryOf(record),
      spans,
      origin.stamp,
      frames,
      entitiesIn(record),
    ])
  }
  const records = new Records(false)
  const expected: string[] = []
  const steps = new CaptureReading(openInput(sample(name)), {}, (record) => {
    records.add(record)
    expected.push(whole(record))
  }).steps()
  while (!(await steps.next()).done);
  expect(expected.length).toBeGreaterThan(500)
  expect(expected.findIndex((text, index) => text !== whole(records.archive.get(index)))).toBe(-1)
})

test('numbers and texts survive packing', () => {
  const numbers = [0, -0, 63, 64, 2 ** 30 - 1, 2 ** 30, 2 ** 53, -1, 0.1, NaN, Infinity]
  const texts = ['', '\ud800'.repeat(99), 'name', '服'.repeat(50_000), '服'.repeat(50_000)]
  const packer = new Packer()
  for (const number of numbers) packer.number(number)
  for (const text of texts) packer.text(text)
  const from = new Unpacker(packer.take(), packer.commonTexts)
  expect([numbers.map(() => from.number()), texts.map(() => from.text())]).toEqual([numbers, texts])
})

test('a list of numbers holds offsets past 4 GiB, across its blocks', () => {
  const list = new NumberList()
  for (let index = 0; index < 70_000; index++) list.push(index % 69_000 === 1 ? 2 ** 40 : index)
  expect([list.indexesOf(2 ** 40), list.indexesOf(0), list.at(69_999)]).toEqual([[1, 69_001], [0], 69_999])
})

test('a spool gives back what it has moved to its file', () => {
  const spool = new ByteSpool()
  const parts = [3, 2, 5, 1].map((megabytes) => Buffer.alloc(megabytes << 20, `part ${megabytes}`))
  const offsets = parts.map((part) => spool.append(part))
  expect(parts.map((part, at) => spool.read(offsets[at], part.length).equals(part))).not.toContain(false)
})
