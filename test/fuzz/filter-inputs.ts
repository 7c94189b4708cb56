// Display filters, damaged, and tried on the records of a sample.
import assert from 'node:assert/strict'
import { createVocabulary } from '../../src/api/filter.ts'
import { Dissector } from '../../src/protocols/stack.ts'
import { compileFilter, type Filter } from '../../src/filter/filter.ts'
import { SAMPLES } from './corpus.ts'
import { registry, troubleOf } from './examiner.ts'
import { mutateText } from './mutations.ts'
import type { Random } from './random.ts'

const FILTERS_PER_INPUT = 20
const FILTERS = [
  'disconnect || text',
  'move_player.position.y > 70',
  'direction == "c2s" && length > 1000',
  'problems.severity == "error" or not (frame in {1, 5..9})',
  'layer == "game" && !noise',
  'frame.number in {10..20} && ip.addr == 10.77.1.0/24',
  'ipv6.addr == fd00::/16 or udp.port != 19132',
  'len(name) >= 4 and name matches "^a.\\x6b$"',
  'all frame_set.frames[0].length & 0x0f === 1',
  'udp.payload[0:2] == 84:00 or frame.time_relative < 1.5e0',
]
const WORDS =
  `== != < >= === && || ! ( ) { } [ ] .. [0] [-1] [1:2] ["a"] len( count( lower( any all contains matches in &
  1 -1 0.5 0xff true "a" 10.0.0.1 ::1 fields name`.split(/\s+/)
const VALUES = ['1', '-1', '0.5', '"a"', 'true', '00:01', '{1..9}', '18446744073709551615', '"NaN"', '10.0.0.0/8']
const RELATIONS = ['==', '!=', '<', '>=', 'contains', 'matches', 'in', '&']

const vocabulary = createVocabulary({})

function anyRelation(random: Random, name: string): string {
  return `${name}.${random.pick([...registry.paths(name).keys()])} ${random.pick(RELATIONS)} ${random.pick(VALUES)}`
}

/** A filter that compiles must give an answer for every record. Returns the names of the records that were tried. */
export function filterText(random: Random): string[] {
  const { frames, keys, pieces } = random.pick(SAMPLES)
  const filters = new Map<string, Filter>()
  for (let left = FILTERS_PER_INPUT; left > 0; left--) {
    const sound = random.oneIn(2) ? random.pick(FILTERS) : anyRelation(random, random.pick(pieces).name)
    const text = random.oneIn(3) ? sound : mutateText(random, sound, WORDS)
    troubleOf(() => filters.set(text, compileFilter(text, vocabulary)))
  }
  const tried: string[] = []
  const dissector = new Dissector((record) => {
    for (const filter of filters.values()) assert.equal(typeof filter.matches(record), 'boolean')
    tried.push(`${record.type.name}\n`)
  })
  dissector.keys.addText(keys)
  for (const frame of frames.slice(0, 20 + random.small(frames.length))) dissector.frame(frame)
  return tried
}
