// The property: however a packet is broken, --anonymize leaves no four planted bytes in a row, and keeps its problems.
import { readFileSync, rmSync } from 'node:fs'
import { expect } from 'vitest'
import { bundledReleases } from '../../../src/protocols/game/layout/releases.ts'
import { bedshark, parseLines, records, scratch } from '../../helpers/cli.ts'
import { packet } from '../../helpers/packet.ts'
import { PlantedPackets, PLAYER } from './planted-packets.ts'

export const DAMAGE = ['none', 'insert', 'delete', 'cut', 'other version'] as const

function damaged(random: PlantedPackets, damage: string, whole: Buffer): Buffer {
  const header = whole[0] < 0x80 ? 1 : 2
  const at = header + random.below(whole.length - header)
  const [start, length] = [whole.subarray(0, at), 1 + random.below(3)]
  const added = Buffer.from(Array.from({ length }, () => random.below(256)))
  if (damage === 'insert') return Buffer.concat([start, added, whole.subarray(at)])
  if (damage === 'delete') return Buffer.concat([start, whole.subarray(at + length)])
  return damage === 'cut' ? start : whole
}

function survivingRun(secrets: readonly Buffer[], packet: Buffer): string | undefined {
  for (const secret of new Set(secrets)) {
    for (let at = 0; at + 4 <= secret.length; at++)
      if (packet.includes(secret.subarray(at, at + 4))) return secret.toString('hex', at, at + 4)
  }
}

/** A planted NBT name is replaced in a path too, so paths are compared up to the first such name of the original. */
function problemsOf({ name, problems }: any, original: any = { problems }) {
  return problems.map(({ code, field = '', offset, message }: any, at: number) => {
    const [declared] = /^(?:[a-z_]+(?:_\d)?(?:\[\d+])*(?:\.|$))*/.exec(original.problems[at]?.field ?? '')!
    const path = declared === original.problems[at]?.field ? field : field.slice(0, declared.length)
    return [name, code, path, offset, /it reads exactly as [^;]*/.exec(message)?.[0]].join(' ')
  })
}

/** Returns how many packets there were, and how many of them were malformed. */
export function expectNoLeak(protocol: number, damage: (typeof DAMAGE)[number], seed: number, rounds: number) {
  const random = new PlantedPackets(seed)
  const others = bundledReleases().filter((release) => release.protocol !== protocol)
  const planted = Array.from({ length: rounds }, () =>
    random.ofEveryType(damage === 'other version' ? random.pick(others).protocol : protocol),
  )
    .flat()
    .map(({ bytes, secrets }) => ({ bytes: damaged(random, damage, bytes), secrets }))
  const introduction = packet('add_player', { username: PLAYER }, protocol)
  const lines = [introduction, ...planted.map(({ bytes }) => bytes)].map((bytes, connection) =>
    JSON.stringify({ connection, direction: 's2c', protocol, hex: bytes.toString('hex') }),
  )
  const [log, written] = [scratch('planted.ndjson', lines.join('\n')), scratch('anonymized.ndjson')]
  rmSync(written, { force: true })
  const { status, stderr } = bedshark([log, '--anonymize', '-w', written])
  expect([status, stderr.includes('left out')], stderr).toEqual([0, false])

  const [before, after] = [log, written].map((path) => records(path, '-g').slice(1))
  const stored = parseLines(readFileSync(written, 'utf8')).filter(({ hex }) => hex !== undefined)
  expect([before.length, stored.length - 1]).toEqual([planted.length, planted.length])
  const isMalformed = (at: number) => before[at].problems.some(({ code }: any) => /^(game|payload)\./.test(code))
  // Damage that leaves a packet fitting its layout exactly cannot be noticed, so only a bound holds for those packets.
  const isUnnoticed = (at: number) => damage !== 'none' && !isMalformed(at)
  const failures = planted.map(({ bytes, secrets }, at) => {
    const { hex } = stored[at + 1]
    const run = survivingRun(secrets, Buffer.from(hex, 'hex'))
    const [old, fresh] = [before, after].map((all) => problemsOf(all[at], before[at]).join(', '))
    if (run === undefined && old === fresh) return null
    return `${before[at].name}: kept ${run}; problems [${old}] > [${fresh}]; ${bytes.toString('hex')} > ${hex}`
  })
  expect(failures.filter((failure, at) => failure !== null && !isUnnoticed(at))).toEqual([])
  expect(stored.filter(({ hex }) => survivingRun([Buffer.from(PLAYER)], Buffer.from(hex, 'hex')))).toEqual([])
  const unnoticed = failures.filter((_, at) => isUnnoticed(at))
  expect(unnoticed.filter(Boolean).length, unnoticed.filter(Boolean).join('\n')).toBeLessThanOrEqual(
    unnoticed.length / 50,
  )
  return { packets: planted.length, malformed: planted.filter((_, at) => isMalformed(at)).length }
}
