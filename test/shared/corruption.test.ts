import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { assertParses, runCommand } from '../fuzz/in-process.ts'
import { Random } from '../fuzz/random.ts'
import { readCapture } from '../input/capture/files.ts'
import { corrupt } from '../fuzz/mutations.ts'
import { scratch, shared } from '../helpers/cli.ts'
import { lowerLimits } from '../helpers/scale.ts'

const SEEDS = 20
/** Otherwise the seeds share out the commands. */
const IS_EXHAUSTIVE = process.env['EXHAUSTIVE'] === '1'
/** The share of bytes that are changed. The lower it is, the deeper the layers that the damage reaches. */
const SHARES = [0.02, 0.002, 0.0005, 0.0001]
/** The last seeds damage the file's own structure too, which ends the reading. */
const FIRST_SEED_FOR_WHOLE_FILE = 16
const LIST_FORMATS = [['--json'], ['--ndjson'], [], ['--json', '-Y', 'problems || text'], ['-V', '--layer', 'game']]

const captures = readdirSync(shared('captures'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  /\.pcap(ng)?(\.gz)?$/.test(name),
)

function corrupted(file: Buffer, frames: readonly { bytes: Buffer }[], seed: number): Buffer {
  const [random, share] = [new Random(seed), SHARES[seed % SHARES.length]]
  if (seed >= FIRST_SEED_FOR_WHOLE_FILE || frames.length === 0) return corrupt(random, file, share)
  const copy = Buffer.from(file)
  let at = 0
  for (const { bytes } of frames)
    at = file.indexOf(bytes, at) + corrupt(random, bytes, share).copy(copy, file.indexOf(bytes, at))
  return copy
}

test('there are captures', () => expect(captures.length).toBeGreaterThan(100))

test.each(captures)('%s, corrupted, gives no stack trace and sound JSON in every command', async (name) => {
  // Using up the whole reserve on a damaged stream takes a second for each run.
  if (!IS_EXHAUSTIVE) lowerLimits({ searchBytes: 2 ** 23 })
  const original = shared(`captures/${name}`)
  const file = readFileSync(original)
  const { frames } = readCapture(file)
  const keyFile = original.replace(/\.pcap.*/, '.keys')
  const keys = existsSync(keyFile) ? ['--keys', keyFile] : []
  for (let seed = 0; seed < SEEDS; seed++) {
    const path = scratch('corrupted', corrupted(file, frames, seed))
    const format = seed % 3 === 0 ? [] : ['--json']
    const commands = [
      LIST_FORMATS[seed % LIST_FORMATS.length],
      ['stats', ...format],
      ['check', ...format],
      ['diff', ...format, original],
    ]
    for (const command of IS_EXHAUSTIVE ? commands : [commands[(seed + (seed >> 2)) % commands.length]]) {
      const run = await runCommand([...command, path, ...keys])
      assertParses(command, run)
      expect(run.status, `${command} with seed ${seed}`).toBeOneOf([0, 1, 2])
      expect(run.stderr, `${command} with seed ${seed}`).toMatch(
        run.status === 2 ? /^(bedshark: .*\n)+$/ : /^(bedshark: .*\n)*$/,
      )
    }
  }
})
