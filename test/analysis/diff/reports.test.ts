import { describe, expect, it } from 'vitest'
import { bedshark } from '../../helpers/cli.ts'
import { baseline, packet } from './harness.ts'

const HOSTILE = '\x1b[2J\x9b1m\u202e\n```\n# @all | [a](b) <img src=x> ]]> &x; "\0\uffff'
const report = (a: string, b: string, format: string, ...flags: string[]) =>
  bedshark(['diff', a, b, '-T', format, ...flags]).stdout

describe('hostile text', () => {
  const login = packet(
    'login',
    { client: { header: {}, claims: { ThirdPartyName: `\`<b>|\n${HOSTILE}` } } },
    { direction: 'c2s' },
  )
  const a = baseline('a', [login, packet('text', { message: 'hello' }), packet('block_entity_data')])
  const b = baseline('`b<i>', [
    login,
    packet('text', { message: HOSTILE }),
    packet('block_entity_data', { nbt: { [HOSTILE]: 1 } }),
    packet('toast_request', { title: HOSTILE }),
  ])

  it.each(['text', 'json', 'ndjson', 'markdown', 'junit'])('brings no control character into %s', (format) => {
    const text = report(a, b, format)
    expect(text).toContain('@all')
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
    expect(text).not.toMatch(/^# @all/m)
  })

  it('comes back whole from JSON', () => {
    expect(JSON.parse(report(a, b, 'json'))[0].fields[0]).toEqual({ path: 'message', a: 'hello', b: HOSTILE })
  })

  it('stays inside code in Markdown', () => {
    const text = report(a, b, 'markdown')
    const outsideCode = text.replace(/^```\w+\n[^`]*\n```$/gm, '').replace(/`[^`\n]+`/g, '')
    expect(outsideCode).not.toMatch(/[`<@[]/)
    const rows = text.split('\n').filter((line) => line.startsWith('|'))
    expect(rows.map((row) => row.split(/(?<!\\)\|/).length)).toEqual([7, 7, 7, 7, 7])
  })

  it('makes no element, attribute or entity in JUnit', () => {
    const tag = /<\/?(\?xml|testsuites|testsuite|testcase|failure|system-out)( \w+="[^"<>]*")*[/?]?>/g
    const text = report(a, b, 'junit')
    expect(text.replace(tag, '')).not.toMatch(/[<>"]/)
    expect(text).not.toMatch(/&(?!(amp|lt|gt|quot);)|\uffff/)
    expect(text).toContain('tests="3" failures="1" errors="0"')
  })
})

describe('the text report', () => {
  const moves = (pitch: number) => Array.from({ length: 80 }, (_, yaw) => packet('move_player', { pitch, yaw }))
  const [a, b] = [baseline('slow', moves(1)), baseline('fast', moves(2))]

  it('is cut with a count of the rest, and names the flag that learns rules for noise', () => {
    const text = report(a, b, 'text')
    expect(text.match(/^ +pitch: 1 → 2/gm)).toHaveLength(50)
    expect(text).toMatch(/move_player +80 +0 +0 +0\n[^]*Not shown: 30 more differences[^]*--learn/)
  })

  it('opens with what changed, and shows a rare difference that comes after many others', () => {
    const [first, second] = [1, 2].map((pitch) =>
      baseline(`kicked-${pitch}`, [...moves(pitch), packet('disconnect', { message: `${pitch}` })]),
    )
    const text = report(first, second, 'text')
    expect(text.split('\n').slice(3, 7)).toEqual([
      'What changed',
      '  1 kick changed: message: "1" → "2"',
      '  80 move_player packets changed, such as entity 0, pitch: 1 → 2',
      'Of the 162 game packets in both inputs, 162 were compared exactly, 0 by shape, and 0 not at all.',
    ])
    expect(text).toMatch(/disconnect\n +message: "1" → "2"/)
  })

  it('is coloured on request', () => {
    expect(report(a, b, 'text', '--color')).toContain('\x1b[1m!')
  })

  it('shows long values where they differ', () => {
    const long = (end: string) => baseline(end, [packet('text', { message: 'x'.repeat(500) + end })])
    expect(report(long('one'), long('two'), 'text')).toMatch(/message: …"x+one" → …"x+two"/)
  })
})
