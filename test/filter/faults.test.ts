import fc from 'fast-check'
import { expect, test } from 'vitest'
import { filterFrom } from '../../src/api/filter.ts'
import { LIMITS } from '../../src/support/limits.ts'
import { Trouble } from '../../src/support/trouble.ts'
import { bedshark, records, sample, scratch } from '../helpers/cli.ts'
import { serverCapture } from '../helpers/game-capture.ts'
import { hashedStart, HASHES, updateBlock } from '../helpers/game-packets.ts'
import { pcapFile } from '../helpers/frames.ts'
import { Conversation } from '../helpers/raknet.ts'
import { textPacket } from '../helpers/raknet-wire.ts'
import { eachRecord } from './select.ts'
import { trials } from '../helpers/scale.ts'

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
  ['text.type == «256»', 'from 0 to 255'],
  ['move_player.runtime_id < «0»', 'never true'],
  ['move_player.on_ground == «2»', 'from 0 to 1'],
  ['length == «1.5»', 'a whole number'],
  ['id > «1023»', 'from 0 to 1023'],
  ['udp.port in {«65536», 70000..80000}', 'from 0 to 65535'],
  ['id in {«50»..40}', 'ends before it starts'],
  ['count(problems) < «0»', 'never true'],
  ['frame_set.flags & 0x08 == «1»', 'only the bits of its mask'],
  ['lower(player) == «"Alice"»', 'always in lower case'],
  ['udp.payload[0:2] == «84»', 'has 2 bytes'],
  ['name contains «"Text"»', 'no value of name contains this'],
  ['text.type matches «"^shout"»', 'no value of text.type matches this'],
  ['source == «"server"»', 'is an address'],
  ['add_player.uuid == «"Steve"»', 'is a UUID'],
  ['packet_violation_warning.packet_id == «"txet"»', 'did you mean text?'],
  ['set_time.time == «"noon"»', 'is a number'],
  ['frame_set && «text»', 'did you mean ||?'],
  ['game && «ack»', 'has one name'],
  ['(text || disconnect) && «move_player.pitch» > 0', 'has one name'],
  ['layer == "batch" && «name» == "text"', 'has one name'],
  ['direction == "c2s" && length > 5 && «direction» == s2c', 'has one direction'],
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

test.each([
  'text.type == 255',
  'text.type != 256',
  'id in {9, 5000}',
  'length > 1.5',
  'update_block.position.y == -64',
  'network_id == "my_pack:ruby"',
  'raknet && text && fields.message',
  'text && !disconnect',
  '(text || ack) && (ack || nack)',
  'block_entity_data.nbt.x == 1.5e30',
  'ip.addr == 10.0.0.1 && ip.addr == 10.0.0.2',
])('%s can match, and is accepted', (text) => {
  expect(filterFrom(text, {})).not.toBeNull()
})

test.each([
  ['network_id == "apple"', 'network_id == "minecraft:apple"'],
  ['network_id_name in {"apple"}', 'network_id == "minecraft:apple"'],
  ['content.sub_chunks.layers.palette.name == "dirt"', 'content.sub_chunks.layers.palette.name == "minecraft:dirt"'],
  ['entity == "pig"', 'entity == "minecraft:pig"'],
])('%s takes the name as diff prints it', (short, full) => {
  const [found, expected] = [short, full].map(
    (filter) => bedshark([sample('session.pcap'), '-Y', filter, '-e', 'frame']).stdout,
  )
  expect(found).toBe(expected)
  expect(found).not.toBe('')
})

test('a block may be named with its states', () => {
  const capture = serverCapture('states', [hashedStart(), updateBlock(0, 0, 0, HASHES.oakLog)])
  const count = (block: string) => records(capture, '-Y', `block_runtime_id == "${block}"`).length
  expect(['oak_log', 'oak_log[pillar_axis=y]', 'oak_log[pillar_axis=x]'].map(count)).toEqual([1, 1, 0])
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
    .sample(fc.tuple(left, operator, right), { seed: 5, numRuns: trials(2500) })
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
