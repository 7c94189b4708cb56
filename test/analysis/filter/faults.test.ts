import fc from 'fast-check'
import { expect, test } from 'vitest'
import { filterFrom } from '../../../src/api/filter.ts'
import { LIMITS } from '../../../src/support/limits.ts'
import { Trouble } from '../../../src/support/trouble.ts'
import { bedshark, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { textPacket } from '../../helpers/raknet-wire.ts'
import { eachRecord } from './select.ts'
import { trials } from '../../helpers/scale.ts'

function troubleOf(text: string): Trouble {
  try {
    filterFrom(text, {})
  } catch (error) {
    if (error instanceof Trouble) return error
    throw error
  }
  throw new Error(`${text} was accepted`)
}

// The fault is between « and ».
test.each([
  ['«move_playr»', 'did you mean move_player?'],
  ['text || «move_player.positon.y» > 70', 'did you mean move_player.position.y?'],
  ['«move_playr.position.y» > 70', 'did you mean move_player.position.y?'],
  ['«fields.positon» ', 'did you mean fields.position?'],
  ['«position.y» > 70', 'fields.position.y?'],
  ['«raknet.mtu» > 576', 'did you mean raknet.MTU?'],
  ['«problems.cod»', 'did you mean problems.code?'],
  ['«frame_set.flags.vald»', 'did you mean frame_set.flags.valid?'],
  ['«constructor»', 'nothing is called constructor'],
  ['udp.srcport == «udp.dstprot»', 'did you mean udp.dstport?'],
  ['«lenn»(name) > 1', 'did you mean len?'],
  ['length == «"long"»', 'length is a number'],
  ['text.message > «5»', 'in quotes: "5"'],
  ['ip.addr == «10.77.1»', 'an IPv4 address'],
  ['ip.addr == «10.77.1.0/33»', 'an IPv4 address'],
  ['ip.addr == «::1»', 'an IPv4 address'],
  ['move_player.position == «5»', 'a group of fields'],
  ['move_player.on_ground == «"yes"»', 'true or false'],
  ['«disconnect» == 1', 'picks records'],
  ['length == «name»', 'name is text, and length is a number'],
  ['«length» contains "1"', 'contains takes text or bytes'],
  ['«frame» contains "MCPE"', 'udp.payload'],
  ['len(«frame_set.frames») > 1', 'count()'],
  ['«name» & 1', '& takes whole numbers'],
  ['length & «1.5»', 'a whole number'],
  ['«length»[0:1] == 01', 'only text and bytes have slices'],
  ['«move_player.position[0].x»', 'only a list takes an index'],
  ['text.type == «"chatt"»', 'chat'],
  ['text.type > «"chat"»', 'no order'],
  ['frame_set.flags contains «"vald"»', 'it takes valid,'],
  ['name == «"disconect"»', 'did you mean disconnect?'],
  ['name in {"text", «"tex"»}', 'did you mean text?'],
  ['direction == «"up"»', 'it takes c2s, s2c'],
  ['problems.code == «"capture.cutt"»', 'did you mean capture.cut?'],
  ['name matches «"(a"»', 'not a regular expression'],
  ['text && «(»length > 5', 'this ( is never closed'],
  ['frame in «{»1, 2', 'this { is never closed'],
  ['udp.payload«[»', 'this [ is never closed'],
  ['udp.payload[«0:x»] == 84', 'a slice such as [0:4]'],
  ['name == «"»text', 'this " is never closed'],
  ['frame in {1 «2»}', 'expected a comma or }'],
  ['frame in «5»', 'expected a set'],
  ['text«)»', 'closes nothing'],
  ['length «=» 5', 'write =='],
  ['text «disconnect»', 'expected an operator'],
  ['text && «or» ack', 'expected a name or a value'],
  ['length > «»', 'the filter ends'],
  ['«5»', 'expected a name'],
  ['«all length»', 'needs a comparison'],
])('%s', (marked, message) => {
  const [before, fault, after] = marked.split(/[«»]/)
  const trouble = troubleOf(before + fault + after)
  expect(trouble.message).toContain(message)
  expect(trouble.lines).toEqual([before + fault + after, ' '.repeat(before.length) + '^'.padEnd(fault.length, '~')])
})

test('the command shows the fault before it opens the capture', () => {
  expect(bedshark(['no-such-file.pcap', '--json', '-Y', 'text ||\n\tdisconect'])).toEqual({
    status: 2,
    stdout: '',
    stderr: [
      'bedshark: nothing is called disconect; did you mean disconnect?',
      '    text ||  disconect',
      '             ^~~~~~~~~\n',
    ].join('\n'),
  })
})

test('size and nesting are limited', () => {
  const nested = (depth: number) => `${'('.repeat(depth)}text${')'.repeat(depth)}`
  expect(filterFrom(`${nested(LIMITS.filterNesting)} && ${nested(LIMITS.filterNesting)}`, {})).not.toBeNull()
  expect(filterFrom(Array(3000).fill('ack').join('||'), {})).not.toBeNull()
  expect(troubleOf('text'.padEnd(LIMITS.filterCharacters + 1)).message).toContain(`limit of ${LIMITS.filterCharacters}`)
  const tooDeep = [nested(LIMITS.filterNesting + 1), '!'.repeat(9000), 'len('.repeat(4000), 'id & len('.repeat(900)]
  for (const text of tooDeep) {
    const { message, lines } = troubleOf(text)
    expect(message).toContain(`limit of ${LIMITS.filterNesting}`)
    expect(lines[0].length).toBeLessThan(150)
  }
})

test('any mix of tokens is refused with a caret, or runs', async () => {
  const names = ['length', 'name', 'ip.src', 'udp.payload', 'frame_set.flags', 'text.type', 'block_entity_data.nbt.id']
  const others = ['text', 'problems', 'add_entity.metadata.value', 'raknet.system.message.id', 'move_player.pitch']
  const values = ['1', '-1.5', '1e999', '0xff', '"a"', '"chat"', 'true', '10.0.0.0/8', '0a:0b', '9'.repeat(400)]
  const shape = fc.constantFrom(
    '_',
    '_',
    '_',
    'len(_)',
    'count(_)',
    '_[0]',
    '_[-2:9]',
    '_ & 1',
    '_ & 1e30',
    '(_',
    '{_}',
    '{_.._}',
  )
  const operand = (atoms: string[]) =>
    fc.tuple(shape, fc.constantFrom(...atoms)).map(([around, inner]) => around.replaceAll('_', inner))
  const [left, right] = [operand([...names, ...others]), operand([...values, 'id', 'name'])]
  const operator = fc.constantFrom('==', '!=', '<', 'contains', 'matches', 'in', '&&', '&')
  const texts = fc
    .sample(fc.tuple(left, operator, right), { seed: 5, numRuns: trials(1500) })
    .map((parts) => parts.join(' '))
  const filters = texts.flatMap((text) => {
    try {
      return filterFrom(text, {})!
    } catch (error) {
      expect((error as Trouble).lines?.[1], `${text}: ${error}`).toContain('^')
      return []
    }
  })
  expect(filters.length).toBeGreaterThan(trials(50))
  await eachRecord(sample('join.pcap'), (record) => filters.forEach((filter) => filter.matches(record)))
})

test.each([
  ['thousands of steps', `fields${'.a'.repeat(8000)}`, /^bedshark: this name has more steps than the limit of 100$/],
  ['thousands of letters', 'text'.repeat(4000), /^bedshark: nothing is called (text)+…$/],
])('a name of %s is refused with no search for a near one', (_, name, message) => {
  const { status, stderr } = bedshark([sample('join.pcap'), '-Y', name])
  expect([status, stderr.split('\n')[0]]).toEqual([2, expect.stringMatching(message)])
})

test.each([
  ['any text', 'a?'.repeat(8000)],
  ['text beyond Latin-1 only', `Ā${'a?'.repeat(8000)}`],
])('a pattern that is too large to compile for %s is refused before reading', (_, pattern) => {
  const { message, lines } = troubleOf(`name matches "${pattern}"`)
  expect([message, lines[1].indexOf('^')]).toEqual(['this pattern is too large for JavaScript to compile', 13])
  expect(bedshark(['fields', pattern])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^bedshark: ".{200}…" is too large for JavaScript to compile\n$/),
  })
})

test('a pattern that cannot finish on a huge value ends the run with the cause, after what it picked', () => {
  const forms = ['abc', 'a'.repeat(10_000_000)].map((message) => textPacket('s2c', message))
  const { frames } = new Conversation({ key: null }).open().send('s2c', forms[0]).send('s2c', forms[1])
  const capture = scratch('huge-form.pcap', pcapFile(frames))
  const { status, stdout, stderr } = bedshark([capture, '--json', '-Y', 'modal_form_request.data matches "^(a|b)*c"'])
  expect([status, stderr.split('\n')[0]]).toEqual([
    2,
    `bedshark: ${capture}: this pattern runs out of memory for backtracking on a value of 10000000 characters`,
  ])
  expect(JSON.parse(stdout).map(({ fields }) => fields.data)).toEqual(['abc'])
})
