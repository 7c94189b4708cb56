import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { pcapng } from '../../input/capture/files.ts'
import { bedshark, parseLines, sample, scratch } from '../../helpers/cli.ts'
import { framesOf, pcapFile } from '../../helpers/frames.ts'
import { Join } from '../../helpers/nethernet.ts'
import { batchPayload, textPacket } from '../../helpers/raknet-wire.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { SAMPLES } from '../../fuzz/corpus.ts'
import { Examiner } from '../../fuzz/examiner.ts'
import { corrupt } from '../../fuzz/mutations.ts'
import { Random } from '../../fuzz/random.ts'

function read(file: Buffer, keys: string, sizes?: number[]) {
  const examiner = new Examiner()
  const trouble = examiner.capture(file, keys, sizes)
  return { lines: examiner.lines, trouble: trouble?.message ?? null }
}

const talk = new Conversation().connect().negotiate().logIn().secure()
const link = new Join().open().send('s2c', batchPayload([textPacket('s2c', 'hello')], 'none', true))
const blocks = pcapng('LE')

/** Each with the lengths at which it ends between two of its parts. */
const SMALL_CAPTURES = [
  {
    name: 'RakNet in pcap',
    keys: talk.keyLog,
    parts: [pcapFile([]), ...talk.frames.map((frame) => pcapFile([frame]).subarray(24))],
  },
  {
    name: 'NetherNet in pcapng',
    keys: link.keyLog,
    parts: [blocks.section(), blocks.interface(1), ...link.frames.map((frame) => blocks.enhanced(0, 0n, frame))],
  },
].map(({ parts, ...capture }) => ({
  ...capture,
  file: Buffer.concat(parts),
  ends: parts.map((_, index) => Buffer.concat(parts.slice(0, index + 1)).length),
}))

describe.each(SMALL_CAPTURES)('$name', ({ file, keys, ends }) => {
  test('cut at every length gives the records of its whole frames, and trouble if it ends inside one', () => {
    const whole = read(file, keys).lines
    expect(whole.at(-1)).toMatch(/"layer":"(game|raknet)"/)
    let expected: string[] = []
    for (let length = 0; length <= file.length; length++) {
      const { lines, trouble } = read(file.subarray(0, length), keys)
      if (ends.includes(length)) expected = whole.slice(0, lines.length)
      expect(lines.join(''), `${length} bytes`).toBe(expected.join(''))
      expect(trouble === null, `${length} bytes`).toBe(ends.includes(length))
    }
    expect(expected).toEqual(whole)
  })

  test.each([0, 10, ends[8] + 3, file.length - 1])(
    'cut to %i bytes is one line of trouble in every command',
    (length) => {
      const path = scratch('cut.pcap', file.subarray(0, length))
      for (const command of [[], ['stats'], ['check'], ['diff', path]]) {
        const { status, stdout, stderr } = bedshark([...command, path, '--json', '--keys', scratch('cut.keys', keys)])
        expect([status, stderr], command[0]).toEqual([2, expect.stringMatching(/^bedshark: .*cut\.pcap.*\n$/)])
        if (stdout !== '' || length > ends[1]) JSON.parse(stdout)
      }
    },
  )
})

test('any chunking of the input gives the same output', () => {
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 5000 })), { minLength: 1 })
  const property = fc.property(
    fc.constantFrom(...SAMPLES.keys()),
    fc.nat(30_000),
    fc.nat(),
    sizes,
    (index, length, seed, chunks) => {
      const { file, keys } = SAMPLES[index]
      const damaged = corrupt(new Random(seed), file.subarray(0, length), 0.0001)
      expect(read(damaged, keys, chunks)).toEqual(read(damaged, keys))
    },
  )
  fc.assert(property, { seed: 8, numRuns: 30 })
})

test('all formats agree on the records and problems of a damaged capture', () => {
  const frames = framesOf(readFileSync(sample('join.pcap')))
  const property = fc.property(fc.nat(), (seed) => {
    const random = new Random(seed)
    const path = scratch('damaged.pcap', pcapFile(frames.map(({ bytes }) => corrupt(random, bytes, 0.002))))
    const run = (...flags: string[]) => bedshark([path, '--keys', sample('join.keys'), ...flags]).stdout
    const records = JSON.parse(run('--json'))
    const problems = records.flatMap((record: any) => record.problems)
    const rows = records.map(({ frame, length, name }: any) => `${frame} ${length} ${name}`)
    const rowsOf = (text: string) =>
      [...text.matchAll(/^ *(\d+) +\d+\.\d{6} +\S+ +\S+ +\w+ +(\d+) +(\w+)/gm)].map((row) => row.slice(1).join(' '))
    const [list, tree] = [run(), run('-V')]
    expect(problems.length).toBeGreaterThan(0)
    expect(parseLines(run('--ndjson'))).toEqual(records)
    expect([rowsOf(list), rowsOf(tree)]).toEqual([rows, rows])
    expect(list.match(/(?<= {2}\[)(note|warning|error)(?=: )/g)).toEqual(problems.map(({ severity }: any) => severity))
    expect(tree.match(/(?<=^ {4}(note|warning|error) )[\w.]+(?=: )/gm)).toEqual(problems.map(({ code }: any) => code))
  })
  fc.assert(property, { seed: 8, numRuns: 3 })
})
