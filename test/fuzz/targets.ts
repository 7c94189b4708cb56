// One seed makes one input, for one of these targets.
import assert from 'node:assert/strict'
import { logOf } from '../helpers/log-files.ts'
import { chooseReading, dissectAs, READINGS } from '../../src/input/paste/readings.ts'
import { parsePasted } from '../../src/input/paste/pasted-bytes.ts'
import { pcapFile } from '../helpers/frames.ts'
import { Conversation } from '../helpers/raknet.ts'
import { CAPTURE_INPUTS, type Capture } from './capture-inputs.ts'
import { COMMAND_TARGETS } from './command-inputs.ts'
import { KEY_FILES, PIECES, SAMPLES } from './corpus.ts'
import { Examiner, troubleOf } from './examiner.ts'
import { filterText } from './filter-inputs.ts'
import { LOG_INPUTS } from './log-inputs.ts'
import { mutateBytes, mutateText } from './mutations.ts'
import { PACKET_INPUTS } from './packet-inputs.ts'
import { Random } from './random.ts'
import { SESSION_INPUTS, type Sent } from './session-inputs.ts'

/** Examines one input, and gives a line for each record that it led to. */
type Target = (random: Random) => string[] | Promise<string[]>

function anyExaminer(random: Random): Examiner {
  return new Examiner({
    reveal: random.oneIn(8),
    gameVersion: random.oneIn(8) ? String(random.pick(SAMPLES).protocol) : undefined,
    raknetPorts: random.oneIn(8) ? [19132, 40000] : [],
  })
}

function examine(random: Random, { file, keys }: Capture): string[] {
  const examiner = anyExaminer(random)
  examiner.capture(file, keys, [100 + random.small(file.length)])
  examiner.conclude()
  return examiner.lines
}

/** The packets travel in the clear, in a connection that says nothing else of its version. */
function carrying(packets: Buffer[]): Capture {
  const talk = new Conversation({ key: null, compression: 'none', pieceSize: 8000 }).connect()
  return { file: pcapFile(talk.post('c2s', talk.batch('c2s', packets, 'none', false)).frames), keys: '' }
}

function examineSession(random: Random, session: Sent[]): string[] {
  const lines = examine(random, { file: logOf(session), keys: '' })
  assert.equal(
    lines.filter((line) => JSON.parse(line).layer === 'game').length,
    session.length,
    'a packet has no record',
  )
  return lines
}

function keyFile(random: Random): string[] {
  const keys = mutateText(random, random.run(KEY_FILES, 3).join(''), ['BEDROCK_KEY ', 'CLIENT_RANDOM ', '-----', '0x'])
  const key = Buffer.from(/[0-9a-f]{64}$/m.exec(random.pick(SAMPLES).keys)?.[0] ?? '00'.repeat(32), 'hex')
  return examine(random, { file: pcapFile(new Conversation({ key }).open().frames), keys })
}

function pastedText(random: Random): string[] {
  const examiner = anyExaminer(random)
  const bytes = mutateBytes(random, random.pick(PIECES).bytes)
  const spaced = bytes.toString('hex').replace(/../g, ' $&')
  const text = random.pick([
    spaced,
    `<Buffer${spaced} ... 3 more bytes>`,
    bytes.toString('base64'),
    `[${bytes.join()}]`,
  ])
  troubleOf(() => {
    const pasted = parsePasted(random.oneIn(3) ? mutateText(random, text) : text).bytes
    // The command refuses to decode nothing.
    if (pasted.length === 0) return
    chooseReading(pasted, examiner.options)
    for (const reading of READINGS) dissectAs(reading, pasted, examiner.options, examiner.record)
  })
  return examiner.lines
}

function targetsOf<Input>(inputs: Record<string, (random: Random) => Input>, wrap: (input: Input) => Capture) {
  return Object.entries(inputs).map(([name, make]): [string, Target] => [
    name,
    (random) => examine(random, wrap(make(random))),
  ])
}

export const TARGETS: [name: string, target: Target][] = [
  ...targetsOf(CAPTURE_INPUTS, (capture) => capture),
  ...targetsOf(PACKET_INPUTS, carrying),
  ...targetsOf(LOG_INPUTS, (file) => ({ file, keys: '' })),
  ...Object.entries(SESSION_INPUTS).map(([name, make]): [string, Target] => [
    name,
    (random) => examineSession(random, make(random)),
  ]),
  ...Object.entries({ keyFile, pastedText, filterText, ...COMMAND_TARGETS }),
]

export async function runTarget(name: string, seed: number): Promise<string[]> {
  return new Map(TARGETS).get(name)!(new Random(seed))
}
