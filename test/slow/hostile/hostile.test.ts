import { expect, test } from 'vitest'
import { pcapFile } from '../../helpers/frames.ts'
import { withoutReserves } from '../../helpers/reserves.ts'
import { COST_BOUND, HELD_MEGABYTES } from '../../hostile/bounds.ts'
import { BYSTANDERS, HostileCapture } from '../../hostile/hostile-input.ts'
import { HOSTILE_INPUTS } from '../../hostile/inputs.ts'
import { LAST_PACKET, LOG_INPUTS } from '../../hostile/log-inputs.ts'
import { ordinaryPlay } from './ordinary-play.ts'
import { LISTENERS, read, type File } from './reading.ts'

/** The id of the packets that the bystanders play with. */
const PLAYED_ID = 100
/** In a smaller file, the bystanders and the first use of the code would be most of the cost. */
const SMALLEST_TIMED = 100_000
/** Readings on a shared machine vary twofold. This tier catches a blow-up, and `npm run hostile` measures the bound. */
const FAILING_RATIO = 2 * COST_BOUND

const play = await ordinaryPlay()
const timePlay = (mode: string) => read(play, LISTENERS[mode]()).perByte
// The first reading only warms the code up.
const playPerByte = new Map(Object.keys(LISTENERS).map((mode) => [mode, Math.min(timePlay(mode), timePlay(mode))]))

function expectBounded(input: { codes: string[] }, { codes, megabytes }: ReturnType<typeof read>) {
  expect(codes).toEqual(input.codes.length === 0 ? [] : expect.arrayContaining(input.codes))
  expect(megabytes, 'megabytes still held when the input ends').toBeLessThan(HELD_MEGABYTES)
}

/** A reading over the bound is repeated, with its code warm, and beside a reading of play under the same load. */
function expectCheap(timed: File) {
  for (const [mode, listen] of Object.entries(LISTENERS)) {
    const time = () => withoutReserves(() => read(timed, listen())).perByte
    let ratio = time() / playPerByte.get(mode)!
    for (let repeats = 0; repeats < 3 && ratio >= FAILING_RATIO; repeats++) ratio = time() / timePlay(mode)
    expect(ratio, `CPU time for each byte against ordinary play, printing ${mode}`).toBeLessThan(FAILING_RATIO)
  }
}

test.each(Object.entries(HOSTILE_INPUTS))(
  '%s: is reported at a bounded cost, and the connections around it are read whole',
  (_, input) => {
    const captureOf = (size: number) => {
      const capture = new HostileCapture(input, size)
      return { file: pcapFile([...capture.frames()]), keys: capture.keys, played: capture.played }
    }
    const capture = captureOf(input.testSize)
    const bystanders = new Map(Object.values(BYSTANDERS).map((client) => [client, [] as string[]]))
    const result = read(capture, (record) => {
      const { source, destination } = record.origin
      const seen = bystanders.get(destination.text) ?? bystanders.get(source.text)
      for (const { code } of record.problems()) seen?.push(code)
      if (record.header?.id === PLAYED_ID) seen?.push(record.bytes.toString('hex'))
    })
    expect([...bystanders.values()]).toEqual([capture.played, capture.played])
    expectCheap(capture.file.length < SMALLEST_TIMED ? captureOf(input.size) : capture)
    expectBounded(input, result)
  },
)

test.each(Object.entries(LOG_INPUTS))('%s: is reported at a bounded cost, and read to its end', (_, input) => {
  const logOf = (size: number) => ({
    file: Buffer.concat([...input.parts(size)].map((part) => Buffer.from(part))),
    keys: '',
  })
  const log = logOf(input.testSize)
  let isAtLastPacket = false
  const result = read(log, (record) => (isAtLastPacket = record.bytes.equals(LAST_PACKET)))
  expect(isAtLastPacket).toBe(true)
  expectCheap(log.file.length < SMALLEST_TIMED ? logOf(input.size) : log)
  expectBounded(input, result)
})
