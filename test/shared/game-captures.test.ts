import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { describe, expect, test } from 'vitest'
import { bedshark, records, scratch, shared } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'
import { MISLOGGED, truthOf } from '../helpers/truth.ts'

const { exceptions, fieldDifference, isComparable } = createRequire(import.meta.url)(shared('tools/truth-fields.cjs'))

const capture = (name: string) => shared(`captures/raknet/${name}`)
const packets = (path: string, ...flags: string[]) => records(path, '--layer', 'game', ...flags)
/** A scripted recording is no session that the game would accept, and its chunks are filler. */
const errors = (list: any[]) =>
  list.flatMap(({ name, problems }) =>
    problems
      .filter((each: any) => each.severity === 'error' && !/^(payload|session)\./.test(each.code))
      .map((each: any) => ({ name, ...each })),
  )

describe('o-jsprismarine', () => {
  const path = capture('o-jsprismarine.pcap')

  test('has two broken packets, and each names its place', () => {
    // The library reads 6 of the first one's 10 bytes, and wants byte 804 of the second's 718: 706 + 1 + 97.
    expect(errors(packets(path))).toMatchObject([
      { name: 'resource_packs_info', code: 'game.spare', offset: 6 },
      { name: 'update_attributes', code: 'game.short', field: 'attributes[2].modifiers[2].name', offset: 706 },
    ])
  })

  test('with a Disconnect planted whose string is too long, names the field and reads on', () => {
    const frames = framesOf(readFileSync(path))
    const before = packets(path)
    const isAlone = (frame: number) => before.filter((each) => each.frame === frame).length === 1
    const index = before.findIndex(({ name, frame }) => name === 'move_player' && isAlone(frame))
    const { frame } = before[index]
    const [batch] = records(path, '--layer', 'batch').filter((each) => each.frame === frame)
    // The packet's batch gives way to an uncompressed one of the same size.
    const length = batch.length - 3
    const { bytes } = frames[frame - 1]
    bytes.set([0xfe, 0xff, length, 0x05, 0x00, 0x00, 0x7f], bytes.length - batch.length)

    const after = packets(scratch('planted.pcap', pcapFile(frames)))
    const problems = after[index].problems.filter(({ severity }) => severity !== 'note')
    expect({ ...after[index], problems }).toMatchObject({
      fields: { reason: 'unknown', hide_disconnect_reason: false },
      problems: [
        { field: 'message', offset: 3, message: `disconnect.message needs 127 bytes, ${length - 4} left (byte 3)` },
      ],
    })
    const others = (list: any[]) => list.toSpliced(index, 1).map(({ name, fields }) => [name, fields])
    expect(others(after)).toEqual(others(before))
  })
})

describe('m-mid-stream', () => {
  const path = capture('m-mid-stream.pcap')
  const byDirection = (list: any[]) => list.toSorted((a, b) => a.direction.localeCompare(b.direction))
  const truth = byDirection(truthOf(path))
  const isMislogged = exceptions(MISLOGGED)
  const differences = (list: any[]) =>
    list.flatMap((ours, index) => {
      const isCompared = ours.fields && isComparable(truth[index], 2193) && !isMislogged(ours.name)
      return (isCompared && fieldDifference(truth[index], ours, isMislogged)) || []
    })

  test('with its version given, shows all fields', () => {
    const stated = byDirection(packets(path, '--reveal', '--game-version', '1.26.51'))
    expect(stated).toHaveLength(truth.length)
    expect(stated.filter(({ fields }) => fields === null)).toEqual([])
    expect(differences(stated)).toEqual([])
  })

  test('with no version, shows most fields and no wrong one', () => {
    const found = byDirection(packets(path, '--reveal'))
    const hidden = found.filter(({ fields }) => fields === null)
    expect(found).toHaveLength(truth.length)
    expect(differences(found)).toEqual([])
    expect(hidden.length).toBeLessThan(truth.length / 10)
    for (const { problems } of hidden) expect(JSON.stringify(problems)).toContain('--game-version')
  })
})

describe('no signature of a token shows without --reveal', () => {
  // One for each envelope of Login, and another server's.
  const withLogin = ['d-1.21.50.pcap', 'c-plain-snappy.pcap', 'j-split-screen.pcap', 'o-jsprismarine.pcap']

  test.each(withLogin)('%s', (name) => {
    const signatures = packets(capture(name), '-x', '--reveal')
      .filter(({ id }) => [1, 3, 94].includes(id))
      .flatMap(({ hex }) => [
        ...Buffer.from(hex, 'hex')
          .toString('latin1')
          .matchAll(/\.([\w-]{64})[\w-]{64}(?![\w.-])/g),
      ])
      .map((match) => match[1])
    expect(signatures.length).toBeGreaterThan(1)
    const forms = signatures.flatMap((signature) => [signature, Buffer.from(signature).toString('hex')])
    for (const flags of [[], ['-V'], ['--json'], ['--ndjson']]) {
      const { status, stdout, stderr } = bedshark([capture(name), ...flags])
      expect([status, forms.filter((form) => (stdout + stderr).includes(form))]).toEqual([0, []])
    }
    expect(bedshark([capture(name), '--ndjson', '--reveal']).stdout.includes(signatures[0])).toBe(true)
  })
})
