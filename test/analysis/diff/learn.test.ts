import { describe, expect, it } from 'vitest'
import { bedshark, sample, scratch } from '../../helpers/cli.ts'
import { baseline, briefs, learn, packet, type Packet } from './harness.ts'

const text = (message: string) => packet('text', { message })
const status = (value: string) => packet('play_status', { status: value })
const clock = (time: number) => packet('set_time', { time })

describe('a packet that moved', () => {
  it('is one difference, with both its frames', async () => {
    const rest = [status('a'), status('b'), status('c')]
    expect(await briefs([text('x'), ...rest], [...rest, text('x')])).toEqual(['moved text 0:3'])
  })

  it('is not taken for a change of the packet that has its old place', async () => {
    const middle = [status('a'), status('b')]
    const found = await briefs([text('x'), ...middle, text('y')], [text('y'), ...middle, text('x')])
    expect(found).toEqual(['moved text 0:3', 'moved text 3:0'])
  })
})

describe('the default rules', () => {
  it('cover how often a clock packet comes, but not whether it does', async () => {
    const [once, often] = [
      [clock(1), text('x')],
      [text('x'), clock(2), clock(3), clock(4)],
    ]
    expect(await briefs(once, often)).toEqual([])
    expect(await briefs([text('x')], often)).toEqual(['added set_time :1'])
    expect(await briefs([clock(1)], [clock(1), clock(1)], { strict: true })).toHaveLength(1)
  })

  it('cover an id that the server echoes from the Login, for as long as it does', async () => {
    const run = (sent: string, echoed: string) => [
      packet('login', { client: { claims: { PlayFabId: sent } } }, { direction: 'c2s' }),
      packet('player_skin', { skin: { play_fab_id: echoed } }),
    ]
    expect(await briefs(run('aaaaaaaa', 'aaaaaaaa'), run('bbbbbbbb', 'bbbbbbbb'))).toEqual([])
    expect(await briefs(run('aaaaaaaa', 'aaaaaaaa'), run('bbbbbbbb', 'cccccccc'))).toEqual([
      'changed player_skin 1:1 skin.play_fab_id',
    ])
  })
})

describe('learning', () => {
  const nbt = (tags: unknown) => [packet('block_entity_data', { nbt: tags })]
  const attributes = (hunger: number) => [
    packet('update_attributes', {
      attributes: [
        { name: 'minecraft:health', current: 20 },
        { name: 'minecraft:player.hunger', current: hunger },
      ],
    }),
  ]

  it.each([
    ['nothing', [text('x')], [text('x')], {}],
    ['a number in a text', [text('took 12 ms')], [text('took 9 ms')], { shape: ['text.message'] }],
    ['a whole text', [text('x'), text('y')], [text('p'), text('q')], { ignore: ['text.message'] }],
    ['an order', [text('x'), text('y')], [text('y'), text('x')], { unordered: ['text'] }],
    ['a count', [text('x')], [text('x'), text('x')], { repeated: ['text'], shape: ['text'] }],
    [
      'one entry',
      attributes(20),
      attributes(19),
      { shape: ['update_attributes.attributes[minecraft:player.hunger].current'] },
    ],
    ['a tag', nbt({ a: [{ b: 1 }] }), nbt({ a: [{ b: 2 }] }), { shape: ['block_entity_data.nbt.a.b'] }],
    [
      'a packet that never comes in one',
      [status('a')],
      [status('a'), ...Array(9).fill(text('x'))],
      { ignore: ['text'] },
    ],
  ])('takes the weakest step where runs differ in %s', async (_, a, b, rules) => {
    expect((await learn(a, b)).lessons.rules()).toEqual(rules)
  })

  it('covers a tag that no rule can name by its parent', async () => {
    const [a, b] = [1, 2].map((value) => nbt({ a: { 'b.c': value }, kept: 1 }))
    const rules = (await learn(a, b)).lessons.rules()
    expect(await briefs(a, b, rules)).toEqual([])
    expect(await briefs(a, nbt({ a: { 'b.c': 1 }, kept: 2 }), rules)).toEqual([
      'changed block_entity_data 0:0 nbt.kept',
    ])
  })

  it('does not give up a field that differs only because the wrong packets were paired', async () => {
    const mob = (entity_type: string, x: number) => packet('add_entity', { entity_type, position: { x } })
    const [a, b] = [
      [mob('cow', 1.5), mob('pig', 2.5)],
      [mob('pig', 1.75), mob('cow', 2.25)],
    ]
    const rules = (await learn(a, b)).lessons.rules()
    expect(rules).toEqual({ unordered: ['add_entity'], shape: ['add_entity.position.x'] })
    expect(await briefs(a, [mob('pig', 1), mob('bat', 2)], rules)).toEqual(['changed add_entity 0:1 entity_type'])
  })

  it('says which run the rules of the others would have failed on', async () => {
    const { lessons, leftOut } = await learn([text('x'), clock(1)], [text('x'), clock(2)], [text('x 1'), clock(3)])
    expect(leftOut).toEqual([[], [], ['1 chat line changed: message: "x" → "x 1"']])
    expect(lessons.rules()).toEqual({ ignore: ['text.message'] })
  })

  it('expects of a live server what two runs cannot show', async () => {
    const run = (moves: number, health: number, ...rest: Packet[]) => [
      ...Array.from({ length: moves }, (_, x) => packet('move_entity', { position: { x } })),
      packet('update_attributes', { attributes: [{ name: 'minecraft:health', max: 20, current: health }] }),
      ...rest,
    ]
    const rules = (
      await learn(run(40, 13, text('a'), status('a')), run(44, 13, text('a'), status('a')))
    ).lessons.rules()
    const first = run(40, 13, text('a'), status('a'))
    expect(await briefs(first, run(30, 10, status('a'), packet('entity_event'), text('a')), rules)).toEqual([])
    expect(await briefs(first, run(40, 13, text('b'), status('a')), rules)).toEqual(['changed text 41:41 message'])
  })

  it('gives up the speed of a live server only if it changes during a run', async () => {
    const run = (moves: number, ...speeds: number[]) => [
      ...Array.from({ length: moves }, (_, x) => packet('move_entity', { position: { x } })),
      ...speeds.map((current) =>
        packet('update_attributes', { attributes: [{ name: 'minecraft:movement', current }] }),
      ),
    ]
    const differencesAfter = async (...speeds: number[]) => {
      const { lessons } = await learn(run(40, ...speeds), run(44, ...speeds))
      return briefs(run(40, ...speeds), run(42, ...speeds, 0.5), lessons.rules())
    }
    expect(await differencesAfter(0.125)).toEqual([expect.stringContaining('update_attributes')])
    expect(await differencesAfter(0.125, 0.25)).toEqual([])
  })

  it('prints a file that has a reason for each rule, and that diff reads', () => {
    const runs = ['join', 'join-again', 'join-changed'].map((name) => sample(`${name}.pcap`))
    const { stdout, stderr } = bedshark(['diff', '--learn', ...runs, '--tolerance', '0.5'])
    const lines = stdout.split('\n').filter((line) => /^ +"/.test(line) && !line.endsWith('['))
    expect([lines.length > 3, lines.filter((line) => !line.includes(' // '))]).toEqual([true, []])
    expect(stderr).toMatch(/held on that run 2 times of 3[^]*without \S*join-changed.pcap would have failed/)
    expect(bedshark(['diff', runs[0], runs[2], '--rules', scratch('learnt.json', stdout)]).status).toBe(0)
    expect(JSON.parse(bedshark(['diff', '--learn', ...runs, '--json']).stdout).shape).toContain(
      'move_player.position.y',
    )
  })

  it('refuses a run that is not whole, and a third file without --learn', () => {
    const partial = baseline('partial', [packet('text', {}, { incomplete: 'cut' })])
    const join = sample('join.pcap')
    expect(bedshark(['diff', '--learn', join, partial])).toMatchObject({ status: 2, stdout: '' })
    expect(bedshark(['diff', join, join, join]).stderr).toContain('is a third')
  })
})
