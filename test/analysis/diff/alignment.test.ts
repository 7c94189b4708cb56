import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { briefs, differences, packet, type Packet } from './harness.ts'
import { trials } from '../../helpers/scale.ts'

const text = (message: string, rest = {}) => packet('text', { message }, rest)
const move = (x: number, y = 64) => packet('move_player', { position: { x, y, z: 0.5 }, pitch: 1, mode: 'normal' })
const range = (length: number) => Array.from({ length }, (_, index) => index)

describe('alignment', () => {
  it('reports just the changes, removals and insertions that were planted', async () => {
    const step = fc.record({
      name: fc.constantFrom('entity_event', 'mob_effect', 'add_entity', 'animate'),
      direction: fc.constantFrom('c2s' as const, 's2c' as const),
      connection: fc.integer({ min: 1, max: 2 }),
      entity: fc.integer({ min: 1, max: 6 }),
      edit: fc.constantFrom('none', 'none', 'none', 'none', 'change', 'remove', 'insert'),
    })
    const property = fc.asyncProperty(fc.array(step, { maxLength: 300, size: 'max' }), async (steps) => {
      // Every connection is there on both sides.
      const a: Packet[] = [1, 2].map((connection) => packet('login', { player: `${connection}` }, { connection }))
      const b = [...a]
      const planted: string[] = []
      steps.forEach(({ name, entity, edit, ...where }, index) => {
        const content = Object.fromEntries(range(12).map((field) => [`field_${field}`, `${field} of ${index}`]))
        const fields = { ...content, count: 1, runtime_entity_id: String(entity) }
        const twin = { ...fields, runtime_entity_id: String(900 - 7 * entity), count: edit === 'change' ? 2 : 1 }
        // An insertion has a name of its own: beside a removal of the same name it would rightly be a change.
        if (edit === 'insert') planted.push(`added respawn :${b.push(packet('respawn', twin, where)) - 1}`)
        if (edit === 'remove') planted.push(`removed ${name} ${a.length}:`)
        if (edit === 'change') planted.push(`changed ${name} ${a.length}:${b.length} count`)
        a.push(packet(name, fields, where))
        if (edit !== 'remove') b.push(packet(name, twin, where))
      })
      expect((await briefs(a, b)).sort()).toEqual(planted.sort())
    })
    await fc.assert(property, { seed: 4, numRuns: trials(150) })
  })

  it('finds no difference only if there is none, however much repeats', async () => {
    const messages = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 200, size: 'max' })
    const property = fc.asyncProperty(messages, messages, async (first, second) => {
      const found = await differences(
        first.map((one) => text(one)),
        second.map((one) => text(one)),
      )
      const kept = (side: 'a' | 'b', all: string[]) =>
        all.filter((_, at) => !found.some((one) => one[side]?.frame === at))
      expect(kept('a', first)).toEqual(kept('b', second))
    })
    await fc.assert(property, { seed: 5, numRuns: trials(100) })
  })

  it('calls changes in a run of equal packets changes', async () => {
    const a = range(300).map(() => move(1))
    const b = a.with(7, move(2)).with(150, move(3)).with(290, move(4))
    expect(await briefs(a, b)).toEqual([7, 150, 290].map((at) => `changed move_player ${at}:${at} position.x`))
  })

  it('stays exact with more edits than Myers is given', async () => {
    const a = range(20_000).map((index) => text(`${index}`))
    const found = await briefs(
      a,
      a.filter((_, index) => index % 4 !== 0),
    )
    expect(found).toEqual(range(5000).map((index) => `removed text ${index * 4}:`))
  })

  it('reports a packet that moved', async () => {
    const [first, ...rest] = ['a', 'b', 'c'].map((one) => text(one))
    expect(await briefs([first, ...rest], [...rest, first])).toEqual(['moved text 0:2'])
  })

  it('is not shifted by a missing packet when all the others differ within the tolerance', async () => {
    const a = range(500).map((index) => move(index / 4))
    const b = range(500).map((index) => move(index / 4 + 0.001))
    expect(await briefs(a, b.toSpliced(130, 1), { tolerance: 0.01 })).toEqual(['removed move_player 130:'])
  })

  it('does not pair exact floats out of turn under a tolerance', async () => {
    const [a, b] = [
      [1, 1.001, 1.002, 1.003],
      [1.002, 1.003, 1, 1.001],
    ].map((xs) => xs.map((x) => move(x)))
    expect(await briefs(a, b, { tolerance: 0.01 })).toEqual([])
  })

  it('lets unordered packets come in any order, and still sees a change among them', async () => {
    const a = [move(1), text('a'), move(20), move(30), text('b')]
    const b = [text('a'), move(30), text('b'), move(20, 65), move(1)]
    expect(await briefs(a, b, { unordered: ['noise'] })).toEqual(['changed move_player 2:3 position.y'])
  })

  it('gives the unreliable channel no order, also against RakNet, and keeps the order of the rest', async () => {
    const loose = (message: string) => text(message, { channel: 'unreliable' })
    const a = ['a', 'b', 'c', 'd'].map((one) => text(one))
    expect(await briefs(a, [loose('d'), text('a'), text('c'), loose('b')])).toEqual([])
    expect(await briefs(a, [loose('d'), text('a'), text('c'), loose('x')])).toEqual(['changed text 1:3 message'])
    expect(await briefs(a, [loose('d'), text('c'), text('a'), loose('b')])).toHaveLength(1)
  })

  it('pairs connections by player, then by order', async () => {
    const visit = (connection: number, player: string) => [
      packet('login', { player }, { connection, direction: 'c2s' }),
      text(player, { connection }),
    ]
    const a = [...visit(1, 'Steve'), ...visit(2, 'Alex')]
    expect(await briefs(a, [...visit(1, 'Alex'), ...visit(2, 'Steve')])).toEqual([])
    expect(await briefs(a, visit(1, 'Alex'))).toEqual(['removed login 0:', 'removed text 1:'])
    expect(await briefs(a, [...visit(1, 'Alex'), ...visit(2, 'Kai'), ...visit(3, 'Ari')])).toEqual([
      'changed login 0:2 player',
      'changed text 1:3 message',
      'added login :4',
      'added text :5',
    ])
  })
})
