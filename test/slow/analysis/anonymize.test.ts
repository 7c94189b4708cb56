import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readReleases } from '../../../src/build/minecraft-data.ts'
import { applyCorrections } from '../../../src/protocols/game/schema/corrections/apply.ts'
import { bedshark, records, scratch } from '../../helpers/cli.ts'
import { RandomPackets } from '../../protocols/game/random-packets.ts'

const OPENED = ['login', 'sub_client_login', 'server_to_client_handshake']
const releases = readReleases().filter(({ protocol }) => [422, 766, 2225].includes(protocol))
const MARK = 'Qzplanted'

/** Random packets of every type, with a text of its own in every string, NBT string and NBT name. */
function plantedPackets({ types, ...release }: (typeof releases)[number]): Buffer[] {
  const corrected: any = applyCorrections(release, types)
  const random = new RandomPackets(corrected, release.protocol)
  let planted = 0
  random.word = () => (planted++ % 2 ? `${MARK}${planted}` : `Said ${MARK}${planted} to all who were there`)
  const [names, bodies] = corrected.mcpe_packet[1].map(({ type }: any) => type[1])
  return Object.entries<string>(names.mappings)
    .filter(([, name]) => !OPENED.includes(name))
    .flatMap(([id, name]) => Array.from({ length: 4 }, () => random.packet(Number(id), bodies.fields[name])))
}

function anonymized(packets: Buffer[], protocol: number) {
  const lines = packets.map((packet) =>
    JSON.stringify({ connection: 1, direction: 's2c', protocol, hex: packet.toString('hex') }),
  )
  const [log, written] = [scratch('planted.ndjson', lines.join('\n')), scratch('anonymized.ndjson')]
  expect(bedshark([log, '--anonymize', '-w', written]).status).toBe(0)
  const [before, after] = [records(log), records(written, '-x')]
  const leaks = after.filter(
    (record) => Buffer.from(record.hex, 'hex').includes(MARK) || JSON.stringify(record).includes(MARK),
  )
  expect(leaks.map(({ name, hex }) => `${name} ${hex.slice(0, 300)}`)).toEqual([])
  expect(readFileSync(written, 'utf8')).not.toContain(MARK)
  const problems = (all: any[]) =>
    all.flatMap(({ frame, name, problems }) =>
      problems.map(({ code, offset }: any) => `${frame} ${name} ${code} ${offset}`),
    )
  expect(problems(after)).toEqual(problems(before))
  return { before, after }
}

describe.each(releases)('--anonymize in $version', (release) => {
  const packets = plantedPackets(release)

  test('replaces every text and every UUID of every packet', () => {
    const { before, after } = anonymized(packets, release.protocol)
    const uuids = (all: any[]) =>
      new Set(JSON.stringify(all.map(({ fields }) => fields)).match(/\w{8}(-\w{4}){3}-\w{12}/g))
    const [old, fresh] = [uuids(before), uuids(after)]
    expect(old.size).toBeGreaterThan(10)
    expect([...fresh].filter((uuid) => old.has(uuid))).toEqual([])
  })

  test('leaves a cut packet broken at the same byte', () => {
    anonymized(
      packets.map((packet, at) => packet.subarray(0, Math.max(2, Math.floor((packet.length * (1 + (at % 4))) / 5)))),
      release.protocol,
    )
  })
})
