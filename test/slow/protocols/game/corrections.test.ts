import { describe, expect, test } from 'vitest'
import { allCorrections, applyCorrections } from '../../../../src/protocols/game/schema/corrections/apply.ts'
import { container } from '../../../../src/protocols/game/schema/corrections/notation.ts'
import { readReleases } from '../../../../src/build/minecraft-data.ts'
import { suspects } from '../../../../src/build/suspects.ts'
import { bundledSchemas } from '../../../../src/protocols/game/schema/schema-file.ts'
import type { SchemaFile } from '../../../../src/protocols/game/schema/schema-file.ts'
import { correctUserSchema, packetDigests } from '../../../../src/protocols/game/schema/user-schema.ts'
import { bytes, connect } from '../../../protocols/game/harness.ts'
import { correctedPackets } from '../../../protocols/game/correction-reach.ts'

const releases = readReleases()
const release = (version: string) => releases.find((candidate) => candidate.version === version)!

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
    const corrections = allCorrections()
    for (const [index, correction] of corrections.entries()) {
      const { from = 0, version } = correction
      const first = version ? release(version) : releases.find(({ protocol }) => protocol >= from)!
      // Some corrections build on earlier ones.
      const before = applyCorrections(first, first.types, corrections.slice(0, index))
      const fixed = applyCorrections(first, before, [correction])
      const name = correction.at.split('.')[0]
      expect(fixed[name], correction.at).not.toEqual(before[name])
      expect(() => applyCorrections(first, fixed, [correction]), correction.at).toThrow(`${correction.at} is stale`)
    }
  })
})

describe('a --schema file', () => {
  const bundled = bundledSchemas()
  const packetsOf = (file: SchemaFile, version: string) => {
    const digests = packetDigests(file)
    const places = file.releases.find((candidate) => candidate.version === version)!.packets
    return places.map((place) => place && [file.packets[place][0], digests[place]])
  }

  // minecraft-data has no file for 1.26.44.
  test.each(releases.filter(({ version }) => version !== '1.26.44'))(
    'of $version is read as that release is',
    ({ version, types }) => {
      const file = correctUserSchema(types, bundled)
      expect(packetsOf(file, file.releases[0].version)).toEqual(packetsOf(bundled, version))
    },
  )

  test('keeps what it has in another form, and gets the other corrections', () => {
    const types = { ...release('1.21.50').types, packet_set_last_hurt_by: container({ entity_type: 'u8' }) }
    const { send } = connect({ schema: { types } })
    expect(send(bytes('60 06')).fields).toEqual({ entity_type: 6 })
    expect(send(bytes('15 00 c4ffffff0f 00 05 00 00')).fields.position.y).toBe(-60)
  })
})

describe('the suspect fields of a new release', () => {
  const { types } = release('1.26.51')

  test('include those that minecraft-data had wrong in 1.26.60, and no old ones', () => {
    const paths = suspects(types, release('1.26.60').types).map(({ path }) => path)
    expect(paths).toEqual(
      expect.arrayContaining([
        'dimension_data.definitions.cloud_height',
        'serverbound_stonecutter_set_recipe.recipe_index',
        'clientbound_play_audio_content.loop_count',
        'serverbound_diagnostics.memory_category_values.category',
      ]),
    )
    expect(paths).not.toContain('update_block.layer')
  })

  test('are big-endian numbers and an unsigned y, but no zigzag', () => {
    const packet_set_time = container({ a: 'u32', b: 'zigzag32', y: 'lu32', c: 'lu32' })
    expect(suspects(types, { ...types, packet_set_time }).map(({ path }) => path)).toEqual(['set_time.a', 'set_time.y'])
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
  expect([older.has('block_event'), newer.has('block_event')]).toEqual([true, false])
  expect([hotfix.has('set_score'), newer.has('set_score')]).toEqual([true, false])
  expect([newer.has('server_script_debug_drawer'), newer.has('text')]).toEqual([true, false])
})
