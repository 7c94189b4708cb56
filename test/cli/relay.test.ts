// Both halves of a threaded list, in one thread, against the plain dissector.
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CaptureReader } from '../../src/input/capture/capture-reader.ts'
import { Recorder } from '../../src/model/recorder.ts'
import { Dissector } from '../../src/protocols/dissector.ts'
import { KeyStore } from '../../src/protocols/keys/key-store.ts'
import { ByteWriter } from '../../src/output/byte-writer.ts'
import { JsonPrinter } from '../../src/output/json-printer.ts'
import { print } from '../../src/output/printer.ts'
import { Replayer } from '../../src/cli/parallel/replayer.ts'
import { Sender } from '../../src/cli/parallel/sender.ts'
import { MOST_SLABS } from '../../src/cli/parallel/slab.ts'
import { SlabWriter } from '../../src/cli/parallel/slab-writer.ts'
import { UpperLayers } from '../../src/protocols/upper-layers.ts'
import { sample } from '../helpers/cli.ts'
import { framesOf, pcapFile, udpFrame } from '../helpers/frames.ts'
import { ping } from '../helpers/raknet-wire.ts'
import { SERVER } from '../helpers/raknet.ts'

const SAMPLES = ['join', 'lossy', 'old', 'nethernet']
const KEYS = SAMPLES.map((name) => readFileSync(sample(`${name}.keys`), 'utf8')).join('')
const JSON_ARRAY = { isArray: true, withHex: false }

function output() {
  const pieces: Buffer[] = []
  const out = new ByteWriter((bytes) => pieces.push(Buffer.from(bytes)))
  const printer = new JsonPrinter(out, JSON_ARRAY)
  const lines = () => (out.flush(), Buffer.concat(pieces).toString().split('\n'))
  return { out, printer, lines }
}

function feed(dissector: Dissector, file: Buffer, afterFrame = (number: number) => void number) {
  dissector.secrets(KEYS)
  const frame = (frame) => (dissector.frame(frame), afterFrame(frame.stamp.number))
  new CaptureReader({ frame, secrets: () => {} }).push(file)
  dissector.end()
}

function plainly(file: Buffer) {
  const { printer, lines } = output()
  feed(new Dissector((record) => print(printer, record)), file)
  return lines()
}

/** The replies to a slab arrive only after the next, as they do between threads, and `lag` slabs stay unread. */
function relayed(file: Buffer, framesPerSlab: number, lag = 0) {
  const { out, printer, lines } = output()
  const keys = new KeyStore()
  const layers = new UpperLayers(new Recorder((record) => print(printer, record), false), keys, {})
  const replayer = new Replayer(layers, {
    lead: (provenance) => printer.lead(provenance),
    body: (bytes, start, end) => out.copy(bytes, start, end),
    secrets: (text) => keys.addText(text),
  })
  let replies = []
  const unread = []
  const slabs = new SlabWriter((slab) => {
    for (const reply of replies) sender.follow(reply)
    replies = unread.push(structuredClone(slab)) > lag ? structuredClone(replayer.replay(unread.shift())) : []
  })
  const ahead = { decrypted: 0, inflated: 0 }
  const addBatch = slabs.batch.bind(slabs)
  slabs.batch = (batch, precomputed) => {
    if (precomputed.decryption) ahead.decrypted++
    if (precomputed.inflation) ahead.inflated++
    addBatch(batch, precomputed)
  }
  const sender = Object.assign(new Sender(slabs), { hasSpareTime: true })
  const bodies = new JsonPrinter(slabs.out, JSON_ARRAY)
  const listener = (record) => (slabs.beginRecord(record), bodies.body(record), slabs.endRecord())
  feed(new Dissector(listener, { remote: sender }), file, (number) => {
    if (number % framesPerSlab === 0) slabs.flush()
  })
  slabs.flush()
  for (const slab of unread) replayer.replay(slab)
  return { lines: lines(), ahead }
}

test('most batches of an encrypted connection are opened ahead, and the output is the same', () => {
  const file = readFileSync(sample('lossy.pcap'))
  const { lines, ahead } = relayed(file, 5)
  expect(lines).toEqual(plainly(file))
  expect(ahead.decrypted).toBeGreaterThan(0.8 * lines.filter((line) => line.includes('"encrypted":true')).length)
  expect(ahead.inflated).toBeGreaterThan(5)
})

test('the output is the same when there are more routes than are kept', () => {
  const frames = framesOf(readFileSync(sample('join.pcap'))).flatMap(({ bytes }, at) => {
    const pings = Array.from({ length: 20 }, (_, more) => udpFrame(`10.0.0.${more}:${1000 + at}`, SERVER, ping()))
    return [bytes, ...pings]
  })
  expect(frames.length).toBeGreaterThan(1500)
  expect(relayed(pcapFile(frames), 100, MOST_SLABS).lines).toEqual(plainly(pcapFile(frames)))
})

test('the output is the same for any start, loss, damage, size of slab and backlog', () => {
  const places = fc.array(fc.nat(), { maxLength: 4 })
  const starts = fc.oneof(fc.constant(0), fc.nat(120))
  const lags = fc.constantFrom(0, 1, MOST_SLABS)
  const inputs = [fc.constantFrom(...SAMPLES), starts, places, places, fc.integer({ min: 1, max: 40 }), lags] as const
  const property = fc.property(...inputs, (name, start, lost, damaged, framesPerSlab, lag) => {
    const frames = framesOf(readFileSync(sample(`${name}.pcap`))).slice(start)
    for (const place of lost) frames.splice(place % frames.length, 1)
    for (const { bytes } of damaged.map((place) => frames[place % frames.length])) bytes[bytes.length - 3] ^= 0x55
    const file = pcapFile(frames)
    expect(relayed(file, framesPerSlab, lag).lines).toEqual(plainly(file))
  })
  fc.assert(property, { seed: 1, numRuns: 40 })
})
