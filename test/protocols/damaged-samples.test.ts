// Drops, repeats and reorders frames of the samples, and holds diff's exit code against what the frames' numbers prove.
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bedshark, sample, scratch } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'
import { dissect } from '../helpers/raknet.ts'
import { IS_FULL_SCALE } from '../helpers/scale.ts'

type Frame = ReturnType<typeof framesOf>[number]

const UDP_PAYLOAD = 14 + 20 + 8

/** A RakNet frame set's sender, number and message indexes, read with no code of the product's. */
function numbersIn({ bytes }: Frame) {
  const set = bytes.subarray(UDP_PAYLOAD, 34 + bytes.readUInt16BE(38))
  if (set[0] >> 5 !== 0b100) return []
  const indexes: number[] = []
  for (let at = 4; at < set.length;) {
    const reliability = set[at] >> 5
    if (reliability >= 2) indexes.push(set.readUIntLE(at + 3, 3))
    at += [3, 10, 6, 10, 13][reliability] + (set[at] & 0x10 ? 10 : 0) + Math.ceil(set.readUInt16BE(at + 1) / 8)
  }
  return [{ port: bytes.readUInt16BE(34), sequence: set.readUIntLE(1, 3), indexes }]
}

/** A message index is absent, or a datagram is absent after the last one that brought a new index. */
function leavesRoomInRakNet(all: Frame[], kept: Frame[]): boolean {
  const [sent, seen] = [all.flatMap(numbersIn), kept.flatMap(numbersIn)]
  return sent.some(({ port, sequence, indexes }) => {
    const own = seen.filter((set) => set.port === port)
    if (own.some((set) => set.sequence === sequence)) return false
    const before = new Set(own.flatMap((set) => (set.sequence < sequence ? set.indexes : [])))
    const goesOn = own.some((set) => set.indexes.some((index) => !before.has(index)))
    return !goesOn || indexes.some((index) => !own.some((set) => set.indexes.includes(index)))
  })
}

/** A DTLS record is absent. Its number does not tell what it held. */
const leavesRoomInDtls = (all: Frame[], kept: Frame[]) =>
  all.some((frame) => !kept.includes(frame) && frame.bytes[UDP_PAYLOAD] >= 20 && frame.bytes[UDP_PAYLOAD] < 64)

const damages = fc.array(
  fc.record({
    kind: fc.constantFrom('drop', 'repeat', 'delay'),
    place: fc.nat(9999),
    by: fc.integer({ min: 1, max: 6 }),
  }),
  { minLength: 1, maxLength: 4 },
)

test.each([
  ['join', leavesRoomInRakNet],
  ['lossy', leavesRoomInRakNet],
  ['old', leavesRoomInRakNet],
  ['nethernet', leavesRoomInDtls],
])(
  'diff of %s with a damaged copy never passes what differs, nor doubts what is proven',
  (name, leavesRoom) => {
    const [path, keyFile] = [sample(`${name}.pcap`), sample(`${name}.keys`)]
    const all = framesOf(readFileSync(path))
    const packetsIn = (frames: Frame[]) => {
      const { game } = dissect(frames, { keys: readFileSync(keyFile, 'utf8'), skim: true })
      const sent = (way: string, isUnordered: boolean) =>
        game
          .filter(({ direction, channel }) => direction === way && (channel === 'unreliable') === isUnordered)
          .map(({ hex }) => hex)
      // NetherNet's unreliable channel has no order.
      return ['c2s', 's2c'].flatMap((way) => [sent(way, false), sent(way, true).sort()])
    }
    const original = packetsIn(all)
    const property = fc.property(damages, (changes) => {
      const kept = [...all]
      for (const { kind, place, by } of changes) {
        const at = Math.floor((place / 10_000) * kept.length)
        const frame = kind === 'repeat' ? kept[at] : kept.splice(at, 1)[0]
        if (kind !== 'drop') kept.splice(at + by, 0, frame)
      }
      const { status, stderr } = bedshark(['diff', path, scratch('damaged.pcap', pcapFile(kept)), '--keys', keyFile])
      if (status === 0) expect(packetsIn(kept)).toEqual(original)
      else expect(leavesRoom(all, kept), `exit ${status}: ${stderr}`).toBe(true)
    })
    fc.assert(property, { seed: 19132, numRuns: IS_FULL_SCALE ? 40 : 2 })
  },
  600_000,
)
