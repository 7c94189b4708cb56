import { describe, expect, test } from 'vitest'
import { chatLog, chatPacket } from '../helpers/chat-log.ts'
import { bedshark, records, sample } from '../helpers/cli.ts'

const JOIN = sample('join.pcap')
const lines = (...args: string[]) => bedshark(args).stdout.trimEnd().split('\n').slice(1)
const said = (...args: string[]) => lines(...args).map((line) => /"(.*)"/.exec(line)?.[1] ?? line)

describe('-g', () => {
  test('the folded counts add up to the game packets', () => {
    const folded = lines(sample('session.pcap'), '-g')
    const total = folded.reduce((sum, line) => sum + Number(/ ×(\d+)/.exec(line)?.[1] ?? 1), 0)
    expect(total).toBe(records(sample('session.pcap'), '--layer', 'game').length)
    expect(folded.join('\n')).toMatch(/level_chunk ×\d+ {2}\(-?\d+, -?\d+\) … \(-?\d+, -?\d+\)\n/)
  })

  test('a run shows what varies, also if its ends are alike, and a broken packet ends it', () => {
    const log = chatLog('runs', ['a, b', 'x', 'a, b', chatPacket('cut').subarray(0, 5), 'c', 'd'])
    expect(lines(log, '-g').map((line) => line.replace(/.*? text/, 'text'))).toEqual([
      'text ×3  raw, "a, b" … "a, b"',
      expect.stringContaining('[error: text.message needs 3 bytes, 1 left'),
      'text  raw, "c"',
      'text  raw, "d"',
    ])
  })

  test.each(['join', 'nethernet'])('an undecrypted stretch of %s is marked, whatever the filter', (name) => {
    const shown = lines(sample(`${name}.pcap`), '-g', '-Y', 'text', '--keys', sample('lossy.keys'))
    expect(shown.length).toBeLessThan(8)
    expect(shown.join('\n')).toMatch(/×\d\d+ {2}to frame \d+, both ways {2}\[warning: /)
  })

  test('JSON has every game packet', () => {
    expect(records(JOIN, '-g')).toEqual(records(JOIN, '--layer', 'game'))
  })
})

describe('--grep', () => {
  test('finds values in any case, as plain text', () => {
    const log = chatLog('grep', ['Ärger (1)', 'ärger 1', 'other'])
    expect(said(log, '--grep', 'äRGER')).toEqual(['Ärger (1)', 'ärger 1'])
    expect(said(log, '--grep', 'r (1')).toEqual(['Ärger (1)'])
  })

  test("finds a field's name, and text in the unread bytes of a broken packet", () => {
    expect(records(JOIN, '--grep', 'hide_disconnect').map(({ name }) => name)).toEqual(['disconnect'])
    expect(records(chatLog('cut', [chatPacket('needle and more').subarray(0, 12)]), '--grep', 'needle')).toHaveLength(1)
  })

  test('a masked value matches only with --reveal', () => {
    const [{ fields }] = records(JOIN, '-Y', 'server_to_client_handshake', '--reveal')
    const part = fields.token.slice(-30)
    expect(records(JOIN, '--grep', part)).toEqual([])
    expect(records(JOIN, '--grep', '[masked]')).toEqual([])
    expect(records(JOIN, '--grep', part, '--reveal').map(({ name }) => name)).toEqual(['server_to_client_handshake'])
  })

  test('an empty result says what could hide a match', () => {
    expect(bedshark([JOIN, '--grep', 'zzz', '--keys', sample('lossy.keys')]).stderr).toContain('matches may be hidden')
  })
})

describe('-A, -B and -C', () => {
  const chat = () => chatLog('around', ['1', '2', [2, 'other'], '3', 'hit', '4', 'hit', '5', '6', '7', '8', 'hit'])

  test('stay in the connection, show nothing twice, and mark what is left out', () => {
    expect(said(chat(), '--grep', 'hit', '-B2', '-A', '1').join(' ')).toBe('2 3 hit 4 hit 5 -- 7 8 hit')
    expect(said(chat(), '--grep', 'hit', '-C', '2').join(' ')).toBe('2 3 hit 4 hit 5 6 7 8 hit')
  })

  test('with -g, fold the neighbours but not the match', () => {
    const log = chatLog('folded', ['1', '2', '3', 'hit', '4'])
    expect(said(log, '-g', '--grep', 'hit', '-C', '3')).toEqual(['1" … "3', 'hit', '4'])
  })

  test('the records before a kick are those of the whole list', () => {
    const game = records(JOIN, '--layer', 'game')
    const kick = game.findIndex(({ name }) => name === 'disconnect')
    expect(records(JOIN, '-Y', 'disconnect', '-B', '5')).toMatchObject(game.slice(kick - 5, kick + 1))
  })

  test('around a lower record they are of all layers', () => {
    const names = records(JOIN, '-Y', 'connection_request', '-C', '1').map(({ name }) => name)
    expect(names).toEqual(['frame_set', 'connection_request', 'ack'])
  })

  test('need a match and a number', () => {
    expect(bedshark([JOIN, '-B', '2'])).toMatchObject({ status: 2, stderr: expect.stringContaining('--grep TEXT') })
    expect(bedshark([JOIN, '-Y', 'text', '-A', 'x']).stderr).toContain('-A takes a number of packets')
  })
})
