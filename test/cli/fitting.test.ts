import { stripVTControlCharacters } from 'node:util'
import { describe, expect, test } from 'vitest'
import { main } from '../../src/cli/main.ts'
import { createPalette } from '../../src/output/palette.ts'
import { table } from '../../src/output/text/table.ts'
import { clip, wrap } from '../../src/output/text/width.ts'
import { bedshark, sample } from '../helpers/cli.ts'
import { chatLog, columnsOf } from '../helpers/chat-log.ts'
import { runInMemory } from '../helpers/memory-host.ts'

async function onTerminal(columns: number, ...args: string[]): Promise<string[]> {
  const { stdout } = await runInMemory(
    (all, host) => main(all, { ...host, stdout: { ...host.stdout, isTerminal: true, columns: () => columns } }),
    args,
  )
  return stripVTControlCharacters(stdout).trimEnd().split('\n')
}

const WIDE = '服务器已关闭，请稍后再试'.repeat(8)

describe('on a terminal', () => {
  test.each([
    ['the list', () => [sample('lossy.pcap')]],
    ['dates', () => [sample('nethernet.pcap'), '-t', 'ad', '-c', '60']],
    ['stats', () => ['stats', sample('lossy.pcap')]],
    ['check', () => ['check', sample('lossy.pcap'), '--keys', sample('join.keys')]],
    ['wide characters in the list', () => [chatLog('a', [WIDE])]],
    ['wide characters in the tree', () => [chatLog('a', [WIDE]), '-V', '-x']],
    ['wide characters in diff', () => ['diff', chatLog('a', [WIDE]), chatLog('b', [`!${WIDE}`])]],
  ])('%s fits 80 columns', async (_, args) => {
    expect(Math.max(...bedshark(args()).stdout.split('\n').map(columnsOf))).toBeGreaterThan(80)
    const lines = await onTerminal(80, ...args())
    expect(lines.length).toBeGreaterThan(1)
    expect(lines.filter((line) => columnsOf(line) > 80)).toEqual([])
  })

  test('the addresses give way to a number and an arrow, and are stated once', async () => {
    const lines = await onTerminal(80, sample('join.pcap'), '-Y', 'play_status || unconnected_ping', '-c', '48')
    expect(lines).toEqual([
      '  No.       Time   Conn.  Length  Info',
      '    1   0.000000  →19132      33  unconnected_ping',
      '      connection 1: C is 10.77.1.2:42672, S is 10.77.2.2:19132',
      '   48   0.776847   1 C←S       5      play_status  login_success',
    ])
  })

  test('what goes to standard error fits too', async () => {
    const { stderr } = await runInMemory(
      (all, host) => main(all, { ...host, stderr: { ...host.stderr, columns: () => 80 } }),
      [sample('join.pcap'), '--keys', sample('lossy.keys'), '-c', '60'],
    )
    expect(stderr).toMatch(/^bedshark: .{60,70}\n.{1,80}\n$/)
  })

  test('with room enough, the list is that of a pipe', async () => {
    const args = [sample('lossy.pcap'), '-c', '120']
    expect((await onTerminal(500, ...args)).join('\n')).toBe(bedshark(args).stdout.trimEnd())
  })

  test('a problem that does not fit is wrapped, not cut', async () => {
    const args = [sample('join.pcap'), '--keys', sample('lossy.keys'), '-Y', 'problems', '-c', '60']
    const tags = (text: string) => text.replace(/\s+/g, ' ').match(/\[warning: .*?\]/g)
    expect(tags(bedshark(args).stdout)?.length).toBeGreaterThan(0)
    expect(tags((await onTerminal(80, ...args)).join('\n'))).toEqual(tags(bedshark(args).stdout))
  })
})

test('a cut never splits a wide character', () => {
  expect([5, 6, 8].map((columns) => clip('日本語だ', columns))).toEqual(['日本…', '日本…', '日本語だ'])
})

test('a wrapped line goes on under its last column', () => {
  expect(wrap('  Note  one two three four five', 20)).toEqual(['  Note  one two', '        three four', '        five'])
})

test('a table that is too wide drops its bars, and then moves columns below', () => {
  const [head, rows] = [['Name', '', 'First', 'Second'], [['a', '████', 1, 2]]]
  expect(table(createPalette(false, 22), head, rows)).toBe('Name  First  Second\na         1       2')
  expect(table(createPalette(false, 16), head, rows)).toBe('Name  First\na         1\nName  Second\na          2')
})
