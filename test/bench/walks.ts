// The benchmark's jobs on real play: a minute of three players on a Dragonfly server, and that minute ten times over.
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { dissect } from '../../src/index.ts'
import { appendToPcap, framesOf, pcapFile } from '../helpers/frames.ts'

const WALKS = fileURLToPath(new URL('../../../shared/servers/dragonfly', import.meta.url))
const GAME_VERSION = '1.26.45'
const SECONDS_APART = 100

/** A job's name, bedshark's arguments or another whole command, and the name and command of what it is compared with. */
export type Job = [job: string, ours: string[] | { command: string[] }, peerName: string, peer: string[]]

const script = (name: string, ...args: string[]) => [process.execPath, join(import.meta.dirname, name), ...args]

/** With the same ports, a later round would be taken for copies of the first. The frames are Ethernet, IPv4 and UDP. */
function withOtherClientPort(frame: Buffer, round: number): Buffer {
  const copy = Buffer.from(frame)
  for (const at of [34, 36]) if (copy.readUInt16BE(at) !== 19132) copy.writeUInt16BE(copy.readUInt16BE(at) + round, at)
  return copy
}

function writeWalk(folder: string, name: string, times: number): string {
  const stem = join(folder, `${name}-${times}`)
  const frames = framesOf(readFileSync(join(WALKS, `${name}.pcap`)))
  copyFileSync(join(WALKS, `${name}.keys`), `${stem}.keys`)
  writeFileSync(`${stem}.pcap`, pcapFile([]))
  for (let round = 0; round < times; round++) {
    appendToPcap(
      `${stem}.pcap`,
      frames.map(({ bytes, time }) => ({
        bytes: withOtherClientPort(bytes, round),
        time: time + round * SECONDS_APART,
      })),
    )
  }
  return `${stem}.pcap`
}

async function writeClearPackets(folder: string, times: number): Promise<string> {
  const parts: Buffer[] = []
  for await (const { hex } of dissect(join(WALKS, 'walk-1.pcap'), { filter: 'game', hex: true, reveal: true })) {
    const packet = Buffer.from(`00000000${hex}`, 'hex')
    packet.writeUInt32LE(packet.length - 4)
    parts.push(packet)
  }
  const path = join(folder, `packets-${times}`)
  for (let round = 0; round < times; round++) appendFileSync(path, Buffer.concat(parts))
  return path
}

export async function walkJobs(folder: string, times: number, bedshark: (args: string[]) => string[]): Promise<Job[]> {
  const [walk, other, third] = ['walk-1', 'walk-2', 'walk-3'].map((name) => writeWalk(folder, name, times))
  const peer = script('peer-ndjson.js', GAME_VERSION, await writeClearPackets(folder, times))
  const ndjson = [walk, '-g', '--ndjson']
  const write = (name: string) => [walk, '--force', '-w', join(folder, name)]
  const besideNdjson = (job: string, ours: Job[1]): Job => [job, ours, 'Its NDJSON', bedshark(ndjson)]
  const besideLog = (job: string, ours: Job[1]): Job => [job, ours, '-w as NDJSON', bedshark(write('copy.ndjson'))]
  const jobs: Job[] = [
    ['NDJSON', ndjson, 'bedrock-protocol', peer],
    besideNdjson('list', [walk]),
    besideNdjson('list with -g', [walk, '-g']),
    besideNdjson('list with -V', [walk, '-V']),
    besideNdjson('list with -x', [walk, '-x']),
    ...['check', 'stats', 'blocks', 'inventory'].map((command) => besideNdjson(command, [command, walk])),
    besideNdjson('diff', ['diff', walk, other]),
    ['diff --learn', ['diff', '--learn', walk, other, third], 'diff', bedshark(['diff', walk, other])],
    besideNdjson('-w as NDJSON', write('copy.ndjson')),
    besideLog('-w as gzipped NDJSON', write('copy.ndjson.gz')),
    besideLog('-w as pcapng', write('copy.pcapng')),
    besideLog('--anonymize -w', [...write('anonymous.ndjson'), '--anonymize']),
    ...Object.entries({
      dissect: 'dissect()',
      encode: 'dissect() and encode()',
      decode: 'dissect(), encode() and decode()',
      check: 'check()',
      diff: 'diff()',
    }).map(([call, job]) => besideNdjson(job, { command: script('library-call.js', call, walk, other) })),
  ]
  return jobs.map(([job, ...rest]) => [`${times === 1 ? 'Walk' : `${times} walks`}: ${job}`, ...rest])
}
