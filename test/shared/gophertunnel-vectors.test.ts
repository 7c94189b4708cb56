import { expect, test } from 'vitest'
import { differences, PROTOCOLS, vectorsOf, type Difference } from './vectors/gophertunnel.ts'
import { KNOWN_DIFFERENCES, type KnownDifference } from './vectors/known-differences.ts'

function explains({ value, layout }: KnownDifference, { theirs, ours }: Difference) {
  return ours === null ? layout?.test(theirs) : value?.test(ours)
}

test.each(PROTOCOLS)('in protocol %i, gophertunnel differs just where the table says', (protocol) => {
  const vectors = vectorsOf(protocol)
  const found = vectors.flatMap(differences)
  const known = KNOWN_DIFFERENCES.filter(({ from = 0, to = Infinity }) => from <= protocol && protocol <= to)
  const unexplained = found.filter((difference) => !known.some((row) => explains(row, difference)))
  const outdated = known.filter((row) => !found.some((difference) => explains(row, difference)))
  expect({
    unexplained: Object.fromEntries(unexplained.map(({ theirs, detail }) => [theirs, detail])),
    outdated: outdated.map(({ value, layout }) => String(value ?? layout)),
  }).toEqual({ unexplained: {}, outdated: [] })
  expect(vectors.length).toBeGreaterThan(500)
})

test('a wrong value and a wrong width are both noticed', () => {
  const vector = vectorsOf(766).find(({ name }) => name === 'SetTime')!
  const [offset, length, primitive, path, value] = vector.wire[0]
  expect(differences(vector)).toEqual([])
  expect(differences({ ...vector, wire: [[offset, length, primitive, path, value + 1]] })).toMatchObject([
    { ours: 'set_time.time' },
  ])
  expect(differences({ ...vector, wire: [[offset, length - 1, primitive, path, value]] })).toMatchObject([
    { theirs: 'SetTime.Time', ours: null },
  ])
})

test('there are vectors for 15 protocols, and no row lies outside them', () => {
  expect(PROTOCOLS).toHaveLength(15)
  const isChecked = ({ from = 0, to = Infinity }) => PROTOCOLS.some((protocol) => from <= protocol && protocol <= to)
  expect(KNOWN_DIFFERENCES.filter((row) => !isChecked(row))).toEqual([])
})
