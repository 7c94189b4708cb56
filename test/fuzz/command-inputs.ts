// Damaged captures and baselines through the commands themselves, with diff among them.
import assert from 'node:assert/strict'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { constants, deflateRawSync } from 'node:zlib'
import { pcapFile } from '../helpers/frames.ts'
import { logOf, pcap2Header, pcap2Record } from '../helpers/log-files.ts'
import { Conversation } from '../helpers/raknet.ts'
import { CAPTURE_INPUTS } from './capture-inputs.ts'
import { SAMPLES } from './corpus.ts'
import { assertFitForTerminal, assertNoSecret } from './examiner.ts'
import { assertParses, runCommand } from './in-process.ts'
import { damagedLines, LOG_INPUTS } from './log-inputs.ts'
import { mutateBytes, mutateJson, mutateOrder, mutateSome, mutateText } from './mutations.ts'
import { PACKET_INPUTS } from './packet-inputs.ts'
import type { Random } from './random.ts'
import { anySession } from './session-inputs.ts'

const DIFF_FORMATS = [[], ['--json'], ['--ndjson'], ['-T', 'markdown'], ['-T', 'junit']]
const DIFF_RULES = [[], [], ['--strict'], ['--ignore', 'noise'], ['--tolerance', '0.5'], ['--unordered', 'text']]
const VIEWS = [
  ['-g', '--full'],
  ['--grep', 'a', '-C', '2'],
  ['stats', '--json'],
  ['check', '-T', 'junit'],
  ['check', '-T', 'markdown'],
  ['blocks'],
  ['blocks', '--at', '0,0,0', '--json'],
]

async function checked(args: string[]): Promise<string[]> {
  const run = await runCommand(args)
  assertParses(args, run)
  assertFitForTerminal(run.stdout + run.stderr)
  assertNoSecret(run.stdout + run.stderr, args[0])
  return run.stdout.split(/(?<=\n)/)
}

/** Writes the files, and removes them when `use` is done. */
async function withFiles(contents: (Buffer | string)[], use: (paths: string[]) => Promise<string[]>) {
  const folder = mkdtempSync(join(tmpdir(), 'bedshark-fuzz-'))
  try {
    const paths = contents.map((_, index) => join(folder, `${index}`))
    paths.forEach((path, index) => writeFileSync(path, contents[index]))
    return await use(paths)
  } finally {
    rmSync(folder, { recursive: true })
  }
}

function clearCapture(protocol: number, packets: Buffer[]): Buffer {
  const talk = new Conversation({ key: null, protocol }).open()
  return pcapFile(talk.send('s2c', ...packets).frames)
}

const diff = (random: Random, ...operands: string[]) =>
  checked(['diff', ...operands, ...random.pick(DIFF_FORMATS), ...random.pick(DIFF_RULES)])

function diffOfCaptures(random: Random) {
  const make = random.pick(Object.values(CAPTURE_INPUTS))
  const [a, b] = [make(random), make(random)]
  const keys = a.keys + b.keys + new Conversation().keyLog
  return withFiles([a.file, b.file, keys], ([first, second, third]) => diff(random, first, second, '--keys', third))
}

function diffOfPackets(random: Random) {
  const packets = random.pick(Object.values(PACKET_INPUTS))(random)
  const changed = mutateSome(random, mutateOrder(random, packets), (packet) => mutateBytes(random, packet, 1))
  const { protocol } = random.pick(SAMPLES)
  return withFiles([clearCapture(protocol, packets), clearCapture(protocol, changed)], (paths) =>
    diff(random, ...paths),
  )
}

function baselines(random: Random) {
  const { packets, protocol } = random.pick(SAMPLES)
  const capture = clearCapture(
    protocol,
    random.run(packets, 30).map(({ bytes }) => bytes),
  )
  return withFiles([capture, ''], async ([original, baseline]) => {
    const lines = await checked([original, '--ndjson', '--layer', 'game'])
    const damage = (line: string) => {
      const record = mutateJson(random, JSON.parse(line))
      return `${JSON.stringify(record)}\n`
    }
    const text = mutateSome(random, mutateOrder(random, lines), damage).join('')
    writeFileSync(baseline, random.oneIn(5) ? mutateText(random, text) : text)
    return [...lines, ...(await diff(random, baseline, original, ...random.pick([[], ['-Y', 'length > 9 && !text']])))]
  })
}

const anyLog = (random: Random) =>
  random.oneIn(3) ? random.pick(Object.values(LOG_INPUTS))(random) : logOf(anySession(random))

function otherCommands(random: Random) {
  return withFiles([anyLog(random), anyLog(random)], async ([path, other]) => [
    ...(await checked([...random.pick(VIEWS), path])),
    ...(await checked(['extract', path, '-o', `${path}-files`])),
    ...(await diff(random, path, other)),
  ])
}

/** Version 4 of bedrocktool's .pcap2 is inflated before the reader that the other targets start at. */
function deflatedLogs(random: Random) {
  const records = random.run(random.pick(SAMPLES).packets, 12).map((packet) => pcap2Record(packet))
  const inner = random.oneIn(2) ? mutateSome(random, records, (record) => mutateBytes(random, record)) : records
  const finishFlush = random.pick([constants.Z_FINISH, constants.Z_SYNC_FLUSH])
  const file = Buffer.concat([pcap2Header(4), deflateRawSync(Buffer.concat(inner), { finishFlush })])
  return withFiles([random.oneIn(2) ? mutateBytes(random, file) : file], ([path]) => checked([path, '--ndjson']))
}

/** What -w writes must give the same packets again, and is then damaged in its turn. */
function writtenLogs(random: Random) {
  const { file, keys } = random.oneIn(2)
    ? { file: anyLog(random), keys: '' }
    : random.pick(Object.values(CAPTURE_INPUTS))(random)
  return withFiles([file, keys + new Conversation().keyLog], async ([path, keyFile]) => {
    const log = path + random.pick(['.ndjson', '.ndjson', '.ndjson.gz', '.pcapng'])
    const packetsOf = async (...args: string[]) =>
      (
        await checked([...args, '-T', 'fields', '--layer', 'game', '-E', 'separator=,', '-e', 'id', '-e', 'length'])
      ).filter(Boolean)
    const packets = await packetsOf(path, '--keys', keyFile)
    if (packets.length === 0) return []
    await checked([path, '--keys', keyFile, '-w', log, '--force'])
    assert.deepEqual(await packetsOf(log), packets, '-w changes the packets')
    const written = readFileSync(log)
    if (!log.endsWith('.gz')) assertNoSecret(written.toString('latin1'), '-w')
    writeFileSync(log, log.endsWith('.ndjson') ? damagedLines(random, written) : mutateBytes(random, written))
    return checked([log, '--ndjson'])
  })
}

export const COMMAND_TARGETS = { diffOfCaptures, diffOfPackets, baselines, otherCommands, writtenLogs, deflatedLogs }
