import { createReadStream, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { dissect, Trouble } from '../../src/index.ts'
import { records, sample, scratch } from '../helpers/cli.ts'

const JOIN = sample('join.pcap')

async function collect(...args: Parameters<typeof dissect>) {
  const all = []
  for await (const record of dissect(...args)) all.push(record)
  return all
}

test.each(['join.pcap', 'lossy.pcap', 'old.pcap', 'plain.pcapng', 'nethernet.pcap'])(
  'the records of %s, kept to the end, are those that the command prints',
  async (name) => {
    expect(await collect(sample(name), { hex: true })).toEqual(records(sample(name), '-x'))
  },
)

test('it takes a stream, keys, layers and reveal', async () => {
  const stream = createReadStream(JOIN, { highWaterMark: 1000 })
  const got = await collect(stream, { keys: [sample('join.keys')], layers: ['game'], reveal: true })
  expect(got).toEqual(records(JOIN, '--layer', 'game', '--reveal'))
})

test('leaving the loop closes the stream', async () => {
  const stream = createReadStream(JOIN, { highWaterMark: 1000 })
  for await (const record of dissect(stream)) if (record.layer === 'game') break
  expect(stream.destroyed).toBe(true)
})

test('a cut file yields what could be read, and then throws Trouble', async () => {
  const names = []
  const read = async () => {
    for await (const { name } of dissect(scratch('cut.pcap', readFileSync(JOIN).subarray(0, 400)))) names.push(name)
  }
  await expect(read()).rejects.toThrow(Trouble)
  expect(names).toEqual(['unconnected_ping', 'unconnected_pong'])
})
