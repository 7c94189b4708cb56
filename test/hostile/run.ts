// Writes each hostile input at two sizes, runs the built command on it, and compares the cost with an ordinary capture's.
//   npm run hostile -- BENCHMARK.pcap [--only PATTERN] [--command list|stats] [--keep FOLDER]
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { measure as measureCommand } from '../bench/measure.ts'
import { appendToPcap, pcapFile, type TestFrame } from '../helpers/frames.ts'
import { HostileCapture } from './hostile-input.ts'
import { HOSTILE_INPUTS } from './inputs.ts'

const BOUNDS = { megabytes: 512, ratio: 10, growth: 12 }
const BIN = fileURLToPath(new URL('../../bin/bedshark.js', import.meta.url))
const COMMANDS: Record<string, string> = { list: '--ndjson', stats: 'stats' }
const FRAMES_PER_WRITE = 2000

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' }, command: { type: 'string' }, keep: { type: 'string' } },
})
if (positionals.length !== 1) throw new Error('name a large capture of ordinary traffic to compare with')
const folder = flags.keep ?? mkdtempSync(join(tmpdir(), 'bedshark-hostile-'))

function write(name: string, capture: HostileCapture): string {
  const stem = join(folder, name.replace(/\W+/g, '-'))
  const frames: TestFrame[] = []
  const append = () => appendToPcap(`${stem}.pcap`, frames.splice(0))
  writeFileSync(`${stem}.keys`, capture.keys)
  writeFileSync(`${stem}.pcap`, pcapFile([]))
  for (const frame of capture.frames()) if (frames.push(frame) === FRAMES_PER_WRITE) append()
  append()
  return `${stem}.pcap`
}

function measure(command: string, path: string) {
  const { cpu, megabytes } = measureCommand([process.execPath, BIN, COMMANDS[command], path])
  return { seconds: cpu, megabytes, bytes: statSync(path).size }
}

function print(name: string, ...cells: (string | number)[]): void {
  const shown = cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(1) : cell).padStart(10))
  console.log(name.padEnd(44) + shown.join(''))
}

const quiet = write('quiet', new HostileCapture({ frames: () => [] }, 0))
print('input at 10x', 'command', 'file MB', 'peak MB', 'ns/byte', 'ratio', 'growth')
const references = (flags.command ? [flags.command] : Object.keys(COMMANDS)).map((command) => {
  const startUp = measure(command, quiet).seconds
  const { seconds, bytes, megabytes } = measure(command, positionals[0])
  const perByte = (seconds - startUp) / bytes
  print('benchmark', command, bytes / 1e6, megabytes, perByte * 1e9)
  return { command, startUp, perByte }
})

for (const [name, input] of Object.entries(HOSTILE_INPUTS)) {
  if (!new RegExp(flags.only).test(name)) continue
  const paths = [1, 10].map((scale) => write(`${name} ${scale}x`, new HostileCapture(input, input.size * scale)))
  for (const { command, startUp, perByte } of references) {
    const [small, large] = paths.map((path) => measure(command, path))
    const cost = (large.seconds - startUp) / large.bytes
    const [megabytes, ratio, growth] = [
      Math.max(small.megabytes, large.megabytes),
      cost / perByte,
      large.seconds / small.seconds,
    ]
    const isOver = megabytes > BOUNDS.megabytes || ratio > BOUNDS.ratio || growth > BOUNDS.growth
    print(name, command, large.bytes / 1e6, megabytes, cost * 1e9, ratio, growth, isOver ? 'OVER' : '')
    if (isOver) process.exitCode = 1
  }
  if (flags.keep === undefined) for (const path of paths) rmSync(path)
}
if (flags.keep === undefined) rmSync(folder, { recursive: true })
