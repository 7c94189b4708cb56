import { describe, expect, test } from 'vitest'
import { parsePasted } from '../../src/input/paste/pasted-bytes.ts'
import { bedshark, parseLines, scratch } from '../helpers/cli.ts'

const SETTINGS_REQUEST = 'fe06c10100000891'
const MAGIC = '00ffff00fefefefefdfdfdfd12345678'

function decode(...args: string[]) {
  const { status, stdout, stderr } = bedshark(['decode', ...args, '--ndjson'])
  const records = parseLines(stdout)
  return { status, stderr, records, names: records.map(({ name }) => name) }
}

test.each([
  'fe06c10100000891',
  'FE 06 C1 01 00 00 08 91',
  'fe:06:c1:01:00:00:08:91',
  'FE-06-C1-01-00-00-08-91',
  '0xfe06c10100000891',
  '0xfe, 0x6, 0xc1, 0x1, 0x0, 0x0, 0x8, 0x91',
  '[0xFE, 0x06, 0xC1, 0x01, 0x00, 0x00, 0x08, 0x91]',
  'fe,6,c1,1,0,0,8,91',
  '\\xfe\\x06\\xc1\\x01\\x00\\x00\\x08\\x91',
  '  "fe06c10\r\n100000891"\n',
  '<Buffer fe 06 c1 01 00 00 08 91>',
  'Read error for undefined : <Buffer fe 06 c1 01\n 00 00 08 91>,',
  '{"type":"Buffer","data":[254,6,193,1,0,0,8,145]}',
  '[-2, 6, -63, 1, 0, 0, 8, -111]',
  '/gbBAQAACJE=',
  '[254 6 193 1 0 0 8 145]',
  '254, 6, 193, 1, 0, 0, 8, 145',
  '254 6 193 1 0 0 8 145',
  'Uint8Array(8) [\n  254, 6, 193, 1,\n  0, 0, 8, 145\n]',
  'vec![254, 6, 193, 1, 0, 0, 8, 145];',
  'new byte[] {(byte) 0xfe, 0x06, (byte) 0xc1, 0x01, 0x00, 0x00, 0x08, (byte) 0x91}',
  '[]byte{0xfe, 0x6, 0xc1, 0x1, 0x0, 0x0, 0x8, 0x91}',
  "bytearray(b'\\xfe\\x06\\xc1\\x01\\x00\\x00\\x08\\x91')",
  '0000   fe 06 c1 01 00 00 08 91                           ........',
  'Packet:\r\n\r\n\t0x0000:  FE06 C101\r\n\t0x0004:  0000 0891\r\n',
  '0000 fe 06 c1 01\n0004 00 00 08 91',
  '00000000  fe 06 c1 01 00 00 08 91  |........|\n00000008',
  'fe06 c101\n0000 0891',
  '_gbBAQAA\nCJE',
  'While decoding fe06c10100000891',
  '[12:00:00] [Server thread/DEBUG]: Unhandled packet 0xc1 received from Steve123: 0xfe06c10100000891',
  '[12:00:00.000] [Server thread/DEBUG]: [NetworkSession: Steve] Unhandled RequestNetworkSettingsPacket: /gbBAQAACJE=',
  '2026-01-31T18:30:00Z WARN 192.0.2.1:19132 sent fe 06 c1 01 00 00 08 91 (8 bytes) at tick 1234567890123456789',
  'level=error uuid=6b1f3c52-0000-4000-8000-0123456789ab data="fe06c10100000891" err="unexpected EOF"',
  'Error: bad packet fe:06:c1:01:00:00:08:91.\n    at read (file.js:10:20)',
])('%j is understood', (text) => {
  expect(parsePasted(text).bytes.toString('hex')).toBe(SETTINGS_REQUEST)
})

test('a column of text that looks like hex is not read as bytes', () => {
  expect(parsePasted('00000000: 6162 6364  abcd').bytes.toString()).toBe('abcd')
})

test("bedshark's own dump of a broken packet is read back", () => {
  const { stdout } = bedshark(['decode', '05 00 00 00 7f 61 62', '--as', 'packet', '--game-version', '1.21.50', '-x'])
  expect(parsePasted(stdout).bytes.toString('hex')).toBe('050000007f6162')
})

describe('with no version', () => {
  const notes = (hex: string) => decode(hex, '--as', 'packet').records[0].problems.map(({ message }) => message)

  test('the newest that fits is shown, with the range that fits', () => {
    // A disconnect with a reason and no filtered message.
    expect(decode('05 00 00 02 6869', '--as', 'packet').records[0].fields).toMatchObject({ message: 'hi' })
    expect(notes('05 00 00 02 6869')).toEqual(['shown as 1.21.2; it fits 1.20.40 to 1.21.2'])
  })

  test('versions that give different values are pointed out', () => {
    // An update_block whose y is 3 as a varint, and -2 as a zigzag.
    expect(notes('15 00 03 00 01 00 00')[0]).toContain('which give different values')
  })
})

test.each(['set_time', 'SetTimePacket', '10', '0x0a'])('--packet %s reads a body with no header', (name) => {
  expect(decode('f02e', '--packet', name).records).toMatchObject([{ name: 'set_time', fields: { time: 3000 } }])
})

test.each([
  ['05 00 00 02 6869', /filtered_message needs .*; it reads exactly as 1\.21\.2 \(it fits 1\.20\.40 to 1\.21\.2\)$/],
  ['05 00 07 02', /; the fault may begin at hide_disconnect_reason \(byte 2\), a bool of 7$/],
  ['05 fe7f 00 09', /; the fault may begin at reason \(byte 1\), an enum of the unknown value 8191$/],
  ['05 00 00 02 6801 09', /; the fault may begin at message \(byte 3\), a text with control bytes$/],
])('the broken packet %s says what would help', (hex, hint) => {
  expect(decode(hex, '--as', 'packet', '--game-version', '1.21.50').records[0].problems[0].message).toMatch(hint)
})

test('a file of hex is not taken for raw bytes', () => {
  expect(decode('--file', scratch('packet.hex', `${SETTINGS_REQUEST}\n`))).toMatchObject({ status: 2, records: [] })
})

describe('the reading is found', () => {
  test.each([
    ['a datagram', `010000000000000005${MAGIC}0000000000000007`, ['unconnected_ping']],
    [
      'a frame set',
      `84 000000 60 0040 000000 00000000 ${SETTINGS_REQUEST}`,
      ['frame_set', 'batch', 'request_network_settings'],
    ],
    [
      'a frame set from the middle of a connection',
      '84 200000 60 0040 110000 09000000 feff050200000003',
      ['frame_set', 'batch', 'play_status'],
    ],
    ["a frame's content", '00 0000000000001234', ['connected_ping']],
    ['a batch', SETTINGS_REQUEST, ['batch', 'request_network_settings']],
    ['a batch without 0xfe', 'ff 05 0200000003', ['batch', 'play_status']],
    ['a packet', '02 00000003', ['play_status']],
  ])('%s', (_, text, names) => {
    expect(decode(...text.split(' '))).toMatchObject({ status: 0, stderr: '', names })
  })

  test('where none fits, the one that gets furthest is shown', () => {
    // 0xc0 starts an ACK, and also the header of packet 320. The first category's name reads whole.
    const { names, stderr } = decode(`c002 01 40 ${'61'.repeat(64)} 00 08 11`, '--game-version', '1.21.50')
    expect([names, stderr]).toEqual([['camera_aim_assist_presets'], expect.stringContaining('no reading fits')])
    // 0x09 starts a Connection Request, which ends after 18 bytes, and also a text packet that is cut in its message.
    expect(decode(`09 01 00 28 ${'61'.repeat(40)} 7f 61`, '--game-version', '1.21.50').names).toEqual(['text'])
  })

  test('where two fit, it says so, and --as chooses', () => {
    // Either a batch of two packets, or a play_status with no name for its number.
    const args = ['02 0a02 01 04', '--game-version', '1.21.50']
    expect(decode(...args).stderr).toMatch(/more than one reading fits .*--as datagram\|message\|batch\|packet/)
    expect(decode(...args, '--as', 'packet')).toMatchObject({ stderr: '', names: ['play_status'] })
    expect(decode(...args, '--as', 'batch').names).toEqual(['batch', 'set_time', 'client_to_server_handshake'])
  })
})

test('a broken packet shows the fields so far, the field that broke and the unread bytes', () => {
  const { stdout } = bedshark(['decode', '05 00 00 00 7f 61 62', '--as', 'packet', '--game-version', '1.21.50', '-x'])
  expect(stdout).toContain('hide_disconnect_reason: false')
  expect(stdout).toMatch(/error game\.short: disconnect\.filtered_message needs 127 bytes, 2 left \(byte 4\)/)
  expect(stdout).toMatch(/3 unread bytes, from byte 4:\n {4}0000 +7f 61 62 /)
})

test('bytes come from a file or from standard input too', () => {
  const bytes = Buffer.from(SETTINGS_REQUEST, 'hex')
  expect(decode('--file', scratch('raw.bin', bytes)).records[1].fields).toEqual({ client_protocol: 2193 })
  expect(bedshark(['decode', '-'], { input: `${SETTINGS_REQUEST}\r\n` }).stdout).toContain('client_protocol: 2193')
})

test('a Buffer that Node printed in part is pointed out', () => {
  expect(decode('<Buffer 02 00 00 ... 2 more bytes>', '--as', 'packet').stderr).toContain('only 3 of 5 bytes')
})

test('ciphertext is not shown as packets', () => {
  const { names, records } = decode('fe74b4eb786d83d6df41f3a90fa14f11')
  expect(names).toEqual(['batch'])
  expect(records[0].problems[0].message).toContain('encrypted')
})

test.each([
  [['not hex!'], 'neither hex nor base64'],
  [['[12:00:00 INFO] Player joined: Steve123'], 'neither hex nor base64'],
  [['{"direction":"s2c","id":2,"body":"00000003"}'], 'a line of a packet log'],
  [['fe0'], 'odd number'],
  [['10 20 30'], 'hex or decimal'],
  [['[1, 300]'], '300 in the list'],
  [['0000 fe 06'], 'an offset or bytes'],
  [['0000  fe 06\n0010  c1 01'], 'do not follow on at offset 0010'],
  [['0000000 06fe 01c1\n0000004 0000 9108'], 'swapped'],
  [['00', '--packet', 'set_tim'], 'did you mean set_time'],
  [[], 'no bytes to decode: give hex, base64, --file FILE, or - for standard input'],
  [['00', '--as', 'frame'], '--as takes'],
  [['--file', 'missing.bin'], 'no such file'],
])('%j is trouble', (args, cause) => {
  expect(decode(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause), records: [] })
})

test('a full-width formula is guarded in a column, and other text is left alone', () => {
  const cell = (message: string) => {
    const packet = Buffer.concat([Buffer.of(5, 0, 0, Buffer.byteLength(message)), Buffer.from(message), Buffer.of(0)])
    const flags = ['--as', 'packet', '--game-version', '1.21.50', '-e', 'disconnect.message']
    return bedshark(['decode', packet.toString('hex'), ...flags]).stdout
  }
  expect([cell('＝1+1'), cell('¼A')]).toEqual(["'＝1+1\n", '¼A\n'])
})

test.each(['...', '…'])('a Buffer that Node cut with %s is read as far as it goes', (dots) => {
  const { stderr } = bedshark(['decode', `<Buffer 05 00 00 ${dots} 4 more bytes>`, '--as', 'packet'])
  expect(stderr).toContain('only 3 of 7 bytes')
})

test("a damaged token's signature is masked in any packet", () => {
  const signature = 'S1gnature'.repeat(6)
  const token = `e30.eyJ${'zYWx0Ijoi'.repeat(5)}\x02MHYw.${signature}`
  const packet = Buffer.concat([Buffer.of(5, 0, 0, token.length), Buffer.from(token), Buffer.of(0)]).toString('hex')
  const shown = (...flags: string[]) =>
    bedshark(['decode', packet, '--as', 'packet', '--game-version', '1.21.50', '--json', ...flags]).stdout
  expect([shown().includes(signature), shown('--reveal').includes(signature)]).toEqual([false, true])
})
