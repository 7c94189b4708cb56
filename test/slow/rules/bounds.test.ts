// One test for each of the game's bounds, generated from its row: a packet at the bound, and a packet just beyond it.
import { expect, test } from 'vitest'
import { gameBounds, parseInterval, type GameBound } from '../../../src/protocols/game/schema/bounds.ts'
import { OLD_ENUMS } from '../../../src/rules/fields/bounds.ts'
import { firstSender, isList, placesOf, type Place } from '../../rules/fields/examples.ts'

const CODES = ['session.out_of_bounds', 'session.enum_range', 'session.published_bound', 'session.empty_text']
const INGREDIENT = { type: 'valid', descriptor_type: 'name' }
const MATCHING = ['a:b', 'linear', '00000000-0000-0000-0000-000000000000.jpeg']

/** What may stand at the path, and what may not. */
function examplesOf({ kind, allowed }: GameBound, { forms }: Place): [kept: unknown[], broken: unknown[]] {
  const item = forms.at(-1)!.at(-1)!
  if (kind === 'names') return [[allowed.split(',').at(-1)], ['no such name']]
  if (kind === 'pattern') return [[MATCHING.find((text) => new RegExp(allowed).test(text))], ['no such name']]
  const [least, most] = parseInterval(allowed.split(',').at(-1)!)
  const pair = Number.isFinite(most) ? [most, most + 1] : [least, least - 1]
  const valueOf = (amount: number): unknown[] => {
    if (kind === 'items')
      return Array(amount).fill(
        item.children.some(({ name }) => name === 'descriptor_type')
          ? INGREDIENT
          : ({ text: 'a', group: {}, list: [] }[item.kind] ?? 0),
      )
    if (kind === 'length') return [item.kind === 'bytes' ? Buffer.alloc(amount) : 'é'.repeat(amount)]
    return [amount]
  }
  if (allowed.endsWith(',65535')) return [[0], [7]]
  return [valueOf(pair[0]), valueOf(pair[1])]
}

/** No packet can break these: bedshark's own limit of values comes first, and an unsigned number is never below 0. */
const UNREACHABLE =
  /^(primitive_shapes|server_script_debug_drawer) shapes items|^resource_pack_chunk_request chunk_index/
const BOUNDS = [...gameBounds(), ...OLD_ENUMS].filter(
  ({ packet, path, kind }) => !UNREACHABLE.test(`${packet} ${path} ${kind}`),
)

test.each(BOUNDS.map((bound) => [bound.packet, bound.path, bound.kind, bound] as const))(
  '%s %s %s',
  (packet, path, _, bound) => {
    // Later protocols may have more members in an enum, so the bound is tried where it was first published.
    const places = [...placesOf(packet === '*' ? 'mob_equipment' : packet, path, bound.protocols)]
      .filter(({ forms }) => bound.kind !== 'items' || isList(forms.at(-1)!))
      .sort((a, b) => a.protocol - b.protocol)
    const sample = (place: Place) => examplesOf(bound, place)[1].slice(0, 2)
    const { place, send } = firstSender(places, sample)
    const breaks = (items: unknown[]) =>
      send(items).some(({ code, field }) => CODES.includes(code) && field?.replace(/\[\d+]/g, '') === place.path)
    expect(examplesOf(bound, place).map(breaks)).toEqual([false, true])
  },
)
