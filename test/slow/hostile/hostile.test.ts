import { expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { BYSTANDERS, HostileCapture } from '../../hostile/hostile-input.ts'
import { HOSTILE_INPUTS } from '../../hostile/inputs.ts'
import { costBound, HELD_MEGABYTES, SMALLEST_CHARGE } from './bounds.ts'
import { meter } from './meter.ts'
import { ordinaryPlay } from './ordinary-play.ts'

/** The id of the packets that the bystanders play with. */
const PLAYED_ID = 100

function read(file: Buffer, keys: string) {
  const bystanders = new Map(Object.values(BYSTANDERS).map((client) => [client, [] as string[]]))
  const dissector = new Dissector((record) => {
    const { source, destination } = record.origin
    const seen = bystanders.get(destination.text) ?? bystanders.get(source.text)
    for (const { code } of record.problems()) seen?.push(code)
    if (record.header?.id === PLAYED_ID) seen?.push(record.bytes.toString('hex'))
  })
  dissector.keys.addText(keys)
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} })
  const cost = meter(
    () => (reader.push(file), reader.end()),
    () => dissector.end(),
  )
  return { ...cost, codes: dissector.problems.all().map(({ code }) => code), bystanders: [...bystanders.values()] }
}

const play = await ordinaryPlay()
// The first reading only warms the code up.
const [, { seconds: playSeconds }] = [1, 2].map(() => read(play.file, play.keys))

test.each(Object.entries(HOSTILE_INPUTS))(
  '%s: is reported at a bounded cost, and the connections around it are read whole',
  // The first reading also pays for compiling the code that only this input reaches.
  { retry: 1 },
  (name, input) => {
    const capture = new HostileCapture(input, input.testSize)
    const file = pcapFile([...capture.frames()])
    const { codes, bystanders, seconds, megabytes } = read(file, capture.keys)
    expect(bystanders).toEqual([capture.played, capture.played])
    expect(codes).toEqual(input.codes.length === 0 ? [] : expect.arrayContaining(input.codes))
    const ratio = seconds / Math.max(file.length, SMALLEST_CHARGE) / (playSeconds / play.file.length)
    expect(ratio, 'CPU time for each byte, against ordinary play').toBeLessThan(costBound(name))
    expect(megabytes, 'megabytes still held when the input ends').toBeLessThan(HELD_MEGABYTES)
  },
)
