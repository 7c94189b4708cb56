// Writes each hostile input at two sizes, runs the built command on it, and holds its CPU time and memory to the bound.
//   npm run hostile -- [PLAY.pcap] [--only PATTERN] [--command list|stats] [--scale N] [--keep FOLDER]
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { measure as measureCommand } from '../bench/measure.ts'
import { appendToPcap, pcapFile, type TestFrame } from '../helpers/frames.ts'
import { BOUND } from './bounds.ts'
import { HostileCapture } from './hostile-input.ts'
import { HOSTILE_INPUTS } from './inputs.ts'
import { LOG_INPUTS, type HostileLog } from './log-inputs.ts'
import { writeSampleInput } from './sample-play.ts'

/** Only the input that fills every table at once comes near this. */
const PEAK_MEGABYTES = 1000
/** The growth of the time, as a share of the growth of the size. More means that the cost is not linear. */
const MOST_GROWTH = 1.2
const PLAY_MEGABYTES = 20
const BIN = fileURLToPath(new URL('../../bin/bedshark.js', import.meta.url))
const COMMANDS: Record<string, string> = { list: '--ndjson', stats: 'stats' }
const FRAMES_PER_WRITE = 2000

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: '' },
    command: { type: 'string' },
    scale: { type: 'string', default: '10' },
    keep: { type: 'string' },
  },
})
const scale = Number(flags.scale)
const folder = flags.keep ?? mkdtempSync(join(tmpdir(), 'bedshark-hostile-'))

function writeCapture(stem: string, capture: HostileCapture): string {
  const frames: TestFrame[] = []
  const append = () => appendToPcap(`${stem}.pcap`, frames.splice(0))
  writeFileSync(`${stem}.keys`, capture.keys)
  writeFileSync(`${stem}.pcap`, pcapFile([]))
  for (const frame of capture.frames()) if (frames.push(frame) === FRAMES_PER_WRITE) append()
  append()
  return `${stem}.pcap`
}

function writeLog(stem: string, log: HostileLog, size: number): string {
  writeFileSync(`${stem}.log`, '')
  for (const part of log.parts(size)) appendFileSync(`${stem}.log`, part)
  return `${stem}.log`
}

const writers = [
  ...Object.entries(HOSTILE_INPUTS).map(([name, input]) => ({
    name,
    write: (stem: string, times: number) => writeCapture(stem, new HostileCapture(input, input.size * times)),
  })),
  ...Object.entries(LOG_INPUTS).map(([name, log]) => ({
    name,
    write: (stem: string, times: number) => writeLog(stem, log, log.size * times),
  })),
]

function measure(command: string, path: string) {
  const { cpu, megabytes } = measureCommand([process.execPath, BIN, COMMANDS[command], path])
  return { seconds: cpu, megabytes, bytes: statSync(path).size }
}

function print(name: string, ...cells: (string | number)[]): void {
  const shown = cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(1) : cell).padStart(10))
  console.log(name.padEnd(44) + shown.join(''))
}

const quiet = writeCapture(join(folder, 'quiet'), new HostileCapture({ frames: () => [] }, 0))
const play = positionals[0] ?? (await writeSampleInput(join(folder, 'play'), PLAY_MEGABYTES))
print(`input at ${scale}x`, 'command', 'file MB', 'peak MB', 'CPU s', 'bound s', 'x play', 'growth')
const references = (flags.command ? [flags.command] : Object.keys(COMMANDS)).map((command) => {
  const startUp = measure(command, quiet).seconds
  const { seconds, bytes, megabytes } = measure(command, play)
  const perByte = (seconds - startUp) / bytes
  print('ordinary play', command, bytes / 1e6, megabytes, seconds)
  return { command, perByte }
})

for (const { name, write } of writers) {
  if (!new RegExp(flags.only).test(name)) continue
  const paths = [1, scale].map((times) => write(join(folder, `${name} ${times}x`.replace(/\W+/g, '-')), times))
  for (const { command, perByte } of references) {
    const [small, large] = paths.map((path) => measure(command, path))
    const boundOf = ({ bytes }: typeof small) => BOUND.seconds + (BOUND.secondsPerMegabyte * bytes) / 1e6
    const ratio = (large.seconds - small.seconds) / (large.bytes - small.bytes) / perByte
    const megabytes = Math.max(small.megabytes, large.megabytes)
    const growth = large.seconds / small.seconds / scale
    const isOver =
      megabytes > PEAK_MEGABYTES || growth > MOST_GROWTH || [small, large].some((run) => run.seconds > boundOf(run))
    const figures = [megabytes, large.seconds, boundOf(large), ratio, growth]
    print(name, command, (large.bytes / 1e6).toFixed(2), ...figures, isOver ? 'OVER' : '')
    if (isOver) process.exitCode = 1
  }
  if (flags.keep === undefined) for (const path of paths) rmSync(path)
}
if (flags.keep === undefined) rmSync(folder, { recursive: true })
