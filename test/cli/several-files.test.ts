import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { bedshark, records, sample, scratch } from '../helpers/cli.ts'
import { framesOf, pcapFile } from '../helpers/frames.ts'

const frames = framesOf(readFileSync(sample('join.pcap')))
const KEYS = readFileSync(sample('join.keys'), 'utf8')
const list = (...args: string[]) => bedshark([...args, '--ndjson'])

function pieces() {
  scratch('piece.keys', KEYS)
  return {
    whole: list(scratch('piece.all', pcapFile(frames))),
    first: scratch('piece.pcap', pcapFile(frames.slice(0, 20))),
    second: scratch('piece.pcap1.gz', gzipSync(pcapFile(frames.slice(20, 100)))),
    third: scratch('piece.pcap2', pcapFile(frames.slice(100))),
  }
}

test('pieces are one capture, in whatever order and way they are named', () => {
  const { whole, first, second, third } = pieces()
  expect(whole.stdout).toContain('Server closed')
  expect(list(third, first, second)).toEqual(whole)
  expect(list('-r', first, '-r', third, '-r', second)).toEqual(whole)
  expect(bedshark([first, '-', third, '--ndjson'], { input: readFileSync(second) })).toEqual(whole)
  expect(JSON.parse(bedshark(['stats', first, second, third, '--json']).stdout).connections).toHaveLength(1)
})

test('files that overlap in time are interleaved', () => {
  const halves = [0, 1].map((half) => scratch(`piece.half${half}`, pcapFile(frames.filter((_, at) => at % 2 === half))))
  expect(list(...halves).stdout).toBe(pieces().whole.stdout)
})

test('a piece that is cut is trouble, after the others have been read', () => {
  const { first, second, third } = pieces()
  const cut = scratch('piece.cut', Buffer.concat([readFileSync(first), Buffer.alloc(5)]))
  const { status, stdout, stderr } = list(cut, second, third)
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^bedshark: \S+piece\.cut: frame 21 .* cut short/)])
  expect(stdout).toContain('Server closed')
})

test.each([
  [[sample('join.pcap')], 'named twice'],
  [['-c', '5', '-c', '6'], 'given twice: "5" and "6"'],
  [['-e', 'frame', '-E', 'header=y', '-E', 'header=n'], 'header= is given twice'],
])('%j is refused', (args, cause) => {
  expect(bedshark([sample('join.pcap'), ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) })
})

test('several filters must all hold', () => {
  const names = (...filters: string[]) =>
    bedshark([sample('join.pcap'), '-e', 'name', ...filters.flatMap((filter) => ['-Y', filter])]).stdout
  expect(names('login || disconnect', 'disconnect || play_status')).toBe('disconnect\n')
})

test.each(['utf16le', 'utf16be'])('a key file in %s is the same as in UTF-8', (encoding) => {
  const text = Buffer.from(`\ufeff${KEYS.replaceAll('\n', '\r\n')}`, 'utf16le')
  const keys = scratch('wide.keys', encoding === 'utf16be' ? text.swap16() : text)
  expect(list(sample('join.pcap'), '--keys', keys)).toEqual(list(sample('join.pcap')))
})

test('the key file beside a capture is found in any letter case', () => {
  scratch('UPPER.KEYS', readFileSync(sample('session.keys')))
  const capture = scratch('UPPER.PCAP', readFileSync(sample('session.pcap')))
  expect(records(capture, '-Y', 'start_game')).toHaveLength(1)
})
