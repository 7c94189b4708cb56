// The search, against a made-up peer that judges each trial's packets at once.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bisectLines } from '../../src/cli/replay-text.ts'
import { decode } from '../../src/index.ts'
import { releaseNamed } from '../../src/protocols/game/version/game-version.ts'
import { Bisector } from '../../src/replay/bisect.ts'
import { PacketCodec } from '../../src/replay/packet-codec.ts'
import type { JoinOutcome } from '../../src/replay/result.ts'

const codec = new PacketCodec(releaseNamed('1.21.50', ''))
/** Packets 0 and 20 belong to the join. */
const nameOf = (number: number) => (number === 0 ? 'network_settings' : number === 20 ? 'start_game' : 'set_time')
type Peer = (
  sent: Set<number>,
  lingerMs: number,
) => JoinOutcome | { outcome: JoinOutcome; reached?: number; message?: string }

async function search(length: number, peer: Peer, suspects: number[] = []) {
  const packets = Array.from({ length }, (_, number) => ({
    number,
    frame: number,
    at: number,
    from: 'server',
    name: nameOf(number),
  }))
  const result = await new Bisector({
    sessions: [{ packets, codec } as any],
    role: 'server',
    suspects,
    say() {},
    async trial([session], { extraLingerMs }) {
      const sent = new Set(session.packets.map(({ number }) => number))
      const judged = peer(sent, extraLingerMs)
      const join = typeof judged === 'string' ? { outcome: judged } : { ...judged, ending: judged }
      return { round: { joins: [{ reason: '', ...join } as any], clientStatus: null }, kept: [...sent] }
    },
  }).run()
  return { ...result, needed: result.needed.map(({ number }) => number) }
}

const diesOn =
  (...needed: number[]): Peer =>
  (sent) =>
    needed.every((number) => sent.has(number)) ? 'gone' : 'finished'

test('one packet among 5,000 takes at most 20 trials, also after a wrong suspect and a hang', () =>
  fc.assert(
    fc.asyncProperty(fc.integer({ min: 21, max: 4998 }), async (culprit) => {
      const peer: Peer = (sent) =>
        sent.has(20) && !sent.has(7) ? { outcome: 'stalled', reached: 20 } : diesOn(culprit)(sent, 0)
      const { status, needed, trials } = await search(5000, peer, [4999])
      expect({ status, needed }).toEqual({ status: 'found', needed: [culprit] })
      expect(trials).toBeLessThanOrEqual(20)
    }),
    { seed: 1, numRuns: 10 },
  ))

test('a failure that needs several packets gives them all, and keeps the trial of just those', () =>
  fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.integer({ min: 21, max: 199 }), { minLength: 2, maxLength: 4 }), async (set) => {
      const needed = set.toSorted((a, b) => a - b)
      expect(await search(200, diesOn(...set))).toMatchObject({ status: 'found', needed, kept: [0, 20, ...needed] })
    }),
    { seed: 1, numRuns: 30 },
  ))

test('a right suspect shortens the search', async () => {
  const { needed, trials } = await search(5000, diesOn(3000), [2000, 3000])
  expect(needed).toEqual([3000])
  expect(trials).toBeLessThanOrEqual(8)
})

test('a packet of the join is found, and named as such', async () => {
  expect(await search(100, diesOn(20))).toMatchObject({
    needed: [20],
    notes: [expect.stringMatching('The join alone fails')],
  })
})

test('another ending is not taken for the failure', async () => {
  const peer: Peer = (sent) => ({ outcome: 'kicked', message: sent.has(70) ? `Bad item ${sent.size}` : 'Idle' })
  expect((await search(100, peer)).needed).toEqual([70])
})

test('a second cause is told', async () => {
  const { needed, notes } = await search(100, (sent) => (sent.has(30) || sent.has(60) ? 'gone' : 'finished'))
  expect([needed, notes]).toEqual([[30], [expect.stringMatching('another cause')]])
})

test('a failure that comes late does not blame the packet that only passed the time', async () => {
  const peer: Peer = (sent, lingerMs) => (sent.has(30) && Math.max(...sent) + lingerMs >= 50 ? 'gone' : 'finished')
  expect((await search(100, peer)).needed).toEqual([30])
})

test('no failure, a hang and a failure that does not come again each get their own answer', async () => {
  let trials = 0
  expect(await search(100, () => 'finished')).toMatchObject({ status: 'not_repeated', trials: 1 })
  expect(await search(100, () => ({ outcome: 'stalled', reached: 20 }))).toMatchObject({ status: 'hang', trials: 1 })
  expect(await search(100, () => (trials++ === 0 ? 'gone' : 'finished'))).toMatchObject({
    status: 'unsteady',
    needed: [],
  })
})

test('one trial that fails by chance ends the search early, with no packet blamed', async () => {
  let trials = 0
  const result = await search(1000, (sent) => (++trials === 2 || sent.has(900) ? 'gone' : 'finished'))
  expect(result).toMatchObject({ status: 'unsteady', needed: [] })
  expect(result.trials).toBeLessThan(25)
})

test('a failure of volume stops the search, with a note', async () => {
  const { needed, trials, notes } = await search(5000, (sent) => (sent.size > 800 ? 'gone' : 'finished'))
  expect([needed.length, notes]).toEqual([799, [expect.stringMatching('The search stopped at 6 packets')]])
  expect(trials).toBeLessThanOrEqual(42)
})

test("a found packet's number is shown as the filter that selects it", () => {
  const packets = [{ ...decode(Buffer.of(10, 4), { gameVersion: 766 }), frame: 226, number: 816 }]
  expect(bisectLines({ status: 'found', failure: '', trials: 3, packets, notes: [] })).toContain(
    "set_time in frame 226, 2 bytes (-Y 'number == 816' selects it in the recording)",
  )
})
