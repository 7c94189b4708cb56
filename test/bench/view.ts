// The three figures of `view` for the capture that bench.ts names. It runs at 200×50 in a terminal emulator.
import { fileURLToPath } from 'node:url'
import { EmulatedTerminal } from '../helpers/emulated-terminal.ts'
import { setTimeout as sleep } from 'node:timers/promises'

const BIN = fileURLToPath(new URL('../../bin/bedshark.js', import.meta.url))
const PAUSE_MS = 50
const [DOWN, UP, PAGE_DOWN] = ['\x1b[B', '\x1b[A', '\x1b[6~']

const [capture] = process.argv.slice(2)
if (capture === undefined) throw new Error('name a capture, with its keys beside it')

const command = `command time -f 'peak %M kB' "$NODE" "$BIN" view "$CAPTURE"`
const terminal = new EmulatedTerminal(command, 200, 50, { NODE: process.execPath, BIN, CAPTURE: capture })
const start = performance.now()
const status = () => terminal.lines.findLast((line) => /^ \d+\/\d+ /.test(line)) ?? ''
const row = () => parseInt(status())

/** Milliseconds from a key to the screen on which the selected row has changed. */
async function answerTime(key: string): Promise<number> {
  await sleep(PAUSE_MS)
  const [before, pressed] = [row(), performance.now()]
  terminal.type(key)
  await terminal.until(() => row() !== before && !Number.isNaN(row()))
  return performance.now() - pressed
}

function report(label: string, times: number[]): void {
  const sorted = times.toSorted((a, b) => a - b)
  const at = (share: number) => sorted[Math.floor(share * (sorted.length - 1))]?.toFixed(0) ?? '-'
  console.log(`${label}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms, of ${times.length}`)
}

await terminal.until(() => row() > 0)
console.log(`first screen: ${((performance.now() - start) / 1000).toFixed(2)} s`)

await terminal.until(/ 1\/\d\d+ /)
const whileLoading: number[] = []
while (status().includes('loading')) for (const key of [DOWN, DOWN, UP]) whileLoading.push(await answerTime(key))
console.log(`loaded: ${((performance.now() - start) / 1000).toFixed(1)} s`)
report('a key while loading', whileLoading)

const afterwards: number[] = []
for (let round = 0; round < 20; round++) {
  for (const key of ['G', UP, 'g', PAGE_DOWN, DOWN]) afterwards.push(await answerTime(key))
}
report('a key afterwards', afterwards)

// Every record of every layer in the list takes the most memory.
terminal.type('L')
await terminal.until(() => status().includes('all layers'))
terminal.type('G')
await terminal.until(() => /^ (\d+)\/\1 /.test(status()))
await sleep(2000)
console.log(`records: ${/\/(\d+)/.exec(status())?.[1]}`)
terminal.type('q')
await terminal.until(/peak \d+ kB/)
console.log(`peak memory: ${((Number(/peak (\d+)/.exec(terminal.text)![1]) * 1024) / 1e6).toFixed(0)} MB`)
