import { describe, expect, test } from 'vitest'
import { bedshark, records, sample, scratch } from '../helpers/cli.ts'
import { pcapFile } from '../helpers/frames.ts'
import { textPacket } from '../helpers/raknet-wire.ts'
import { Conversation } from '../helpers/raknet.ts'

const JOIN = sample('join.pcap')

function lines(capture: string, filter: string, names: string[], ...settings: string[]): string[] {
  const flags = [...names.flatMap((name) => ['-e', name]), ...settings.flatMap((setting) => ['-E', setting])]
  const { status, stdout, stderr } = bedshark([capture, '-T', 'fields', '-Y', filter, ...flags])
  expect(status, stderr).toBe(0)
  return stdout.split('\n').slice(0, -1)
}

test('cells hold what JSON holds, and nothing for an absent field', () => {
  const names = [
    'frame',
    'move_player.position.z',
    'move_player.tick',
    'text.type',
    'move_player.on_ground',
    'fields.position',
  ]
  const expected = records(JOIN, '-Y', 'move_player').map(({ frame, fields }) =>
    [frame, fields.position.z, fields.tick, '', fields.on_ground, JSON.stringify(fields.position)].join('\t'),
  )
  expect(lines(JOIN, 'move_player', names)).toEqual(expected)
})

test('header, separator, quote, occurrence and aggregator', () => {
  const first = (...settings: string[]) => lines(JOIN, 'frame == 1', ['name', 'id', 'ip.addr'], ...settings)
  expect(first('header=y', 'separator=,', 'quote=d')).toEqual([
    'name,id,ip.addr',
    '"unconnected_ping",,"10.77.1.2,10.77.2.2"',
  ])
  expect(first('separator=/s', 'quote=s', 'aggregator=|')).toEqual(["'unconnected_ping'  '10.77.1.2|10.77.2.2'"])
  expect(first('separator=,')).toEqual(['unconnected_ping,,"10.77.1.2,10.77.2.2"'])
  expect(first('occurrence=f', 'separator=/t')).toEqual(['unconnected_ping\t\t10.77.1.2'])
  expect(first('occurrence=l', 'separator==')).toEqual(['unconnected_ping==10.77.2.2'])
  expect(lines(JOIN, 'transfer', ['frame'], 'header=y')).toEqual(['frame'])
})

test('the Info column is that of the list', () => {
  const [info] = lines(JOIN, 'disconnect', ['_ws.col.Info'])
  expect(info).toMatch(/^disconnect .*Server closed/)
  expect(bedshark([JOIN, '-Y', 'disconnect']).stdout).toContain(`${info}\n`)
})

test('credentials stay masked', () => {
  expect(lines(JOIN, 'login', ['login.tokens.client', 'login.tokens'])).toEqual([
    '[masked]\t{"identity":"[masked]","client":"[masked]"}',
  ])
  for (const payload of lines(JOIN, 'frame_set', ['udp.payload'])) expect(payload).toMatch(/^[0-9a-f]{14}\[masked\]$/)
})

test('-e needs no -T fields', () => {
  expect(bedshark([JOIN, '-c', '1', '-e', 'name']).stdout).toBe('unconnected_ping\n')
})

test.each([
  [['-T', 'fields'], 'needs a name'],
  [['--json', '-e', 'name'], 'are for -T fields'],
  [['-e', 'nam'], 'did you mean name?'],
  [['-e', 'name,id'], 'takes one name'],
  [['-e', 'name', '-E', 'quote=x'], 'takes d, s, n'],
  [['-e', 'name', '-E', 'separator="'], 'takes one mark'],
  [['-e', 'name', '-E', 'colour=y'], '-E takes header,'],
])('%j is refused', (flags, message) => {
  expect(bedshark([JOIN, ...flags])).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) })
})

describe('captured text', () => {
  const TEXTS = ['a,b', 'a\tb\nc\x1b[2J', '"a', "it's", '=1+1', ' @SUM(A1)', '-2+3', 'a,+b', '-2.5']
  const talk = new Conversation({ key: null }).open().send('c2s', ...TEXTS.map((text) => textPacket('c2s', text)))
  const capture = scratch('texts.pcap', pcapFile(talk.frames))
  const cells = (...settings: string[]) =>
    lines(capture, 'settings_command', ['settings_command.command_line'], ...settings)
  const CONTROLS = 'a\\tb\\nc\\u001b[2J'

  test('is quoted where a cell would fall apart', () => {
    const middle = [CONTROLS, '"""a"', "it's", "'=1+1", "' @SUM(A1)", "'-2+3"]
    expect(cells()).toEqual(['a,b', ...middle, 'a,+b', '-2.5'])
    expect(cells('separator=,')).toEqual(['"a,b"', ...middle, '"a,+b"', '-2.5'])
  })

  test('has its quotes doubled', () => {
    expect(cells('separator=,', 'quote=d').slice(0, 5)).toEqual([
      '"a,b"',
      `"${CONTROLS}"`,
      '"""a"',
      `"it's"`,
      `"'=1+1"`,
    ])
    expect(cells('separator=,', 'quote=s').slice(0, 4)).toEqual(["'a,b'", `'${CONTROLS}'`, `'"a'`, "'it''s'"])
  })

  test('is escaped where quotes are off, or unknown to a spreadsheet', () => {
    expect(cells('separator=,', 'quote=n').slice(0, 3)).toEqual(['a\\u002cb', CONTROLS, '\\u0022a'])
    expect(cells('separator=,', 'quote=s').at(-2)).toBe("'a\\u002c+b'")
  })
})
