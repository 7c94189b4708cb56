import { describe, expect, it } from 'vitest'
import { learnRules } from '../../../src/analysis/diff/learn.ts'
import { bedshark, sample } from '../../helpers/cli.ts'
import { baseline, briefs, differences, packet, type Packet } from './harness.ts'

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
  const learnt = async (a: Packet[], b: Packet[]) => {
    const { ignore = [], unordered = [], repeated = [] } = await learnRules({}, (options) => differences(a, b, options))
    return [...ignore, ...unordered.map((name) => `unordered ${name}`), ...repeated.map((name) => `repeated ${name}`)]
  }
  const nbt = (tags: unknown) => [packet('block_entity_data', { nbt: tags })]

  it.each([
    ['nothing', [text('x')], [text('x')], []],
    ['a field', [text('x'), text('y')], [text('p'), text('q')], ['text.message']],
    ['an order', [text('x'), text('y')], [text('y'), text('x')], ['unordered text']],
    ['a count', [text('x')], [text('x'), text('x')], ['repeated text']],
    ['a packet of one run', [status('a')], [status('a'), text('x')], ['text']],
    ['a tag', nbt({ a: [{ b: 1 }] }), nbt({ a: [{ b: 2 }] }), ['block_entity_data.nbt.a.b']],
    ['a tag that no rule can name', nbt({ a: { 'b.c': 1 } }), nbt({ a: { 'b.c': 2 } }), ['block_entity_data.nbt.a']],
  ])('gives the narrowest rule where runs differ in %s', async (_, a, b, rules) => {
    expect(await learnt(a, b)).toEqual(rules)
  })

  it('refuses a run that is not whole, and a third file without --learn', () => {
    const partial = baseline('partial', [packet('text', {}, { incomplete: 'cut' })])
    const join = sample('join.pcap')
    expect(bedshark(['diff', '--learn', join, partial])).toMatchObject({ status: 2, stdout: '' })
    expect(bedshark(['diff', join, join, join]).stderr).toContain('is a third')
  })
})
