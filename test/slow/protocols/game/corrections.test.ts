import { describe, expect, test } from 'vitest'
import { applyCorrections, CORRECTIONS } from '../../../../src/protocols/game/schema/corrections/apply.ts'
import { container } from '../../../../src/protocols/game/schema/corrections/notation.ts'
import { readReleases } from '../../../../src/build/minecraft-data.ts'
import { CORRECTED_PACKETS } from '../../../protocols/game/corrected-packets.ts'
import { correctedPackets } from '../../../protocols/game/correction-reach.ts'
import { bytes, decode, varint } from '../../../protocols/game/harness.ts'

const releases = readReleases()
const release = (version: string) => releases.find((candidate) => candidate.version === version)!

describe('a corrected packet is read as its sources write it', () => {
  for (const { name, id, releases, body, fields } of CORRECTED_PACKETS) {
    test.each(releases)(`${name} in %s`, (version) => {
      const record = decode(String(version), bytes(varint(id), body))
      expect(record).toMatchObject({ name, fields, problems: [] })
    })
  }
})

describe('a stale correction fails the build', () => {
  const newest = release('1.26.60')

  /** The newest release, after minecraft-data has changed one type. */
  const correctWith = (name: string, type: unknown) => () => applyCorrections(newest, { ...newest.types, [name]: type })

  test('when the field has another type', () => {
    expect(correctWith('packet_set_last_hurt_by', container({ entity_type: 'li32' }))).toThrow(
      "The correction of packet_set_last_hurt_by.entity_type is stale: minecraft-data's 1.26.60 (2225)",
    )
  })

  test('when the field or its type is gone', () => {
    expect(correctWith('packet_set_last_hurt_by', container({ kind: 'varint' }))).toThrow('packet_set_last_hurt_by')
    expect(correctWith('MaterialReducer', undefined)).toThrow('MaterialReducer.items')
  })

  test('when the path fits two fields', () => {
    const twice = container({ entity_type: 'varint', owner: container({ entity_type: 'varint' }) })
    expect(correctWith('packet_set_last_hurt_by', twice)).toThrow('packet_set_last_hurt_by')
  })

  test('when minecraft-data has taken it in, whichever correction it is', () => {
    for (const correction of CORRECTIONS) {
      const { from = 0, version } = correction
      const first = version ? release(version) : releases.find(({ protocol }) => protocol >= from)!
      const name = correction.at.split('.')[0]
      const fixed = applyCorrections(first, { [name]: first.types[name] }, [correction])
      expect(fixed[name], correction.at).not.toEqual(first.types[name])
      expect(() => applyCorrections(first, fixed, [correction]), correction.at).toThrow(`${correction.at} is stale`)
    }
  })
})

test('the types that are passed in stay as they were', () => {
  const { types, ...older } = release('1.21.50')
  const before = JSON.stringify(types)
  applyCorrections(older, types)
  expect(JSON.stringify(types)).toBe(before)
})

test('a packet counts as corrected through a shared type or a new name, and only within the range', () => {
  const touched = (version: string) => correctedPackets(release(version), release(version).types)
  const [older, hotfix, newer] = ['1.21.2', '1.26.44', '1.26.45'].map(touched)
  expect([older.has('inventory_slot'), newer.has('inventory_slot')]).toEqual([false, true])
  expect([hotfix.has('set_score'), newer.has('set_score')]).toEqual([true, false])
  expect([newer.has('server_script_debug_drawer'), newer.has('text')]).toEqual([true, false])
})
