// Packet logs in each format that is read, damaged.
import { compress } from 'snappyjs'
import { logLine, pcap2Header, pcap2Record, SPYGLASS_HEADER, spyglassRecord } from '../helpers/log-files.ts'
import { CLIENT, SERVER } from '../helpers/raknet.ts'
import { SAMPLES } from './corpus.ts'
import { mutateBytes, mutateJson, mutateOrder, mutateSome, mutateText } from './mutations.ts'
import type { Random } from './random.ts'

/** The other keys that a line may have. */
const MORE_KEYS = [
  { time: 1_700_000_000.5, source: CLIENT, destination: SERVER },
  { time: '2024-01-01T00:00:00Z', connection: CLIENT },
  { protocol: 766, version: '1.21.50', protocols: [700, 800] },
  { hex: undefined, id: 9, body: '00', sender: 1, target: 2 },
  { hex: undefined, id: 9, body: null, rejected: true },
  { transport: 'nethernet', channel: 'unreliable', selective: true },
  { masked: true, digests: { message: 'ab' }, sha256: 'ab' },
  { log: 1, sequence: 1, last: true, incomplete: 'cut' },
  { log: 1, sequence: 2, problem: 'lost', code: 'batch.gap' },
  { gap: 'lost', code: 'batch.gap' },
  { layer: 'batch', problems: [{ code: 'batch.gap', message: 'lost' }] },
]

const somePackets = (random: Random) => random.run(random.pick(SAMPLES).packets, 12)

export function damagedLines(random: Random, log: Buffer): Buffer {
  const lines = mutateOrder(random, log.toString().split(/(?<=\n)/))
  const damaged = lines.map((line) =>
    random.oneIn(2) ? `${JSON.stringify(mutateJson(random, JSON.parse(line)))}\n` : line,
  )
  return Buffer.from(random.oneIn(3) ? mutateText(random, damaged.join('')) : damaged.join(''))
}

function logLines(random: Random): Buffer {
  const lines = somePackets(random).map((packet) => logLine(packet, random.pick(MORE_KEYS)))
  return damagedLines(random, Buffer.from(lines.join('')))
}

function damagedParts(random: Random, parts: Buffer[]): Buffer {
  return Buffer.concat(mutateSome(random, parts, (part) => mutateBytes(random, part)))
}

function bedrocktoolFiles(random: Random): Buffer {
  const records = somePackets(random).map(({ direction, bytes }) => {
    const block = compress(bytes)
    const time = random.oneIn(4) ? random.pick([-1, 1]) * 2 ** random.below(63) : undefined
    return pcap2Record({ direction, bytes: random.oneIn(2) ? mutateBytes(random, block) : block }, time)
  })
  const parts = [pcap2Header(5), ...records]
  return random.oneIn(3) ? damagedParts(random, parts) : Buffer.concat(parts)
}

function spyglassFiles(random: Random): Buffer {
  const records = somePackets(random).map(({ direction, bytes }, at) => {
    const id = bytes[0] < 0x80 ? bytes[0] : (bytes[0] & 0x7f) | (bytes[1] << 7)
    const body = bytes.subarray(direction === 'c2s' ? bytes.length : id < 0x80 ? 1 : 2)
    return spyglassRecord(at + 1, id, direction === 'c2s', body, random.oneIn(8))
  })
  return damagedParts(random, [SPYGLASS_HEADER, ...mutateOrder(random, records)])
}

export const LOG_INPUTS = { logLines, bedrocktoolFiles, spyglassFiles }
