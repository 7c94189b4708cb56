import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { describe, expect, test } from 'vitest'
import { createVocabulary } from '../../../src/api/filter.ts'
import { Browser } from '../../../src/cli/view/browser.ts'
import { Drawing } from '../../../src/cli/view/drawing.ts'
import { press } from '../../../src/cli/view/keys.ts'
import { Records } from '../../../src/cli/view/records.ts'
import { writePrompt } from '../../../src/cli/view/writing.ts'
import { CaptureReading } from '../../../src/input/files/capture-reading.ts'
import { openInput } from '../../../src/input/files/input.ts'
import { createPalette } from '../../../src/output/palette.ts'
import { chatLog, chatPacket, columnsOf } from '../../helpers/chat-log.ts'
import { bedshark, records as listed, sample, scratch } from '../../helpers/cli.ts'

const JOIN = sample('join.pcap')
const vocabulary = createVocabulary({})
const loaded = new Map<string, Records>()

async function open(path: string, timeFormat: 'r' | 'dd' = 'r') {
  if (!loaded.has(path)) {
    const records = new Records(false)
    const steps = new CaptureReading(openInput(path), {}, (record) => records.add(record)).steps()
    while (!(await steps.next()).done);
    loaded.set(path, records)
  }
  const browser = new Browser(loaded.get(path)!, vocabulary)
  browser.isLoading = false
  const drawing = new Drawing(browser, createPalette(true), timeFormat)
  const writing = writePrompt([path], {}, () => ({ name: path, frames: 1, problems: [], trouble: null }) as any)
  const screen = (columns = 80, rows = 24) =>
    drawing.draw(columns, rows, { name: 'a', state: '' }).map(stripVTControlCharacters)
  /** A name in capitals is one key, and any other text is typed. */
  const type = (...keys: string[]) => {
    for (const key of keys.flatMap((text) => (/^[A-Z_]{2,}$/.test(text) ? text : [...text]))) {
      press(browser, key, writing)
      while (browser.work());
    }
    return screen().join('\n')
  }
  while (browser.work());
  const numbers = () => browser.selection.listed.map((index) => browser.records.archive.get(index).number)
  return { browser, screen, type, numbers, writing, name: () => browser.details?.record.type.name }
}

describe('the list', () => {
  test('starts with the game packets, and L keeps the place', async () => {
    const { type, numbers, name } = await open(JOIN)
    expect(numbers()).toEqual(listed(JOIN, '--layer', 'game').map(({ number }) => number))
    type('jjL')
    expect([name(), numbers().length]).toEqual(['login', listed(JOIN).length])
  })

  test.each(['entity == "Steve"', 'level_chunk && content.sub_chunks', 'ack', 'udp.length > 1400'])(
    'the filter %s picks what -Y does',
    async (filter) => {
      const { type, numbers } = await open(JOIN)
      type(filter.startsWith('udp') ? 'Lf' : 'f', filter, 'ENTER')
      expect(numbers()).toEqual(listed(JOIN, '-Y', filter).map(({ number }) => number))
      expect(numbers()).not.toEqual([])
    },
  )

  test('a bad filter stays open with a caret under the fault, and Tab completes', async () => {
    const { type } = await open(JOIN)
    expect(type('f', 'text || disconect', 'ENTER')).toMatch(
      /\nfilter: text \|\| disconect \n {16}\^~{8}\nnothing is called/,
    )
    expect(type('CTRL_W', 'disconn', 'TAB')).toContain('filter: text || disconnect ')
    expect(type('TAB')).toContain('filter: text || disconnection_notification ')
  })

  test('u and d go through the layers, and b goes back', async () => {
    const { type, name } = await open(JOIN)
    const names = [...'uuudbbbb'].map((key) => (type(key), name()))
    expect(names.join(' ')).toBe('batch frame_set datagram frame_set datagram frame_set batch request_network_settings')
  })

  test('c and e follow the connection and the entity, and Esc stops that', async () => {
    const { type, browser, numbers } = await open(JOIN)
    const all = numbers()
    expect(type('e')).toContain('names no entity')
    type('/move_player', 'ENTER', 'e')
    expect(browser.filterText).toBe('connection == 1 && entity == 2')
    type('ESCAPE')
    expect(numbers()).toEqual(all)
    const two = await open(chatLog('two', ['a', [2, 'b'], 'c']))
    expect(two.type('jc')).toContain(' 1/1 │ filter: connection == 2')
  })

  test('p finds a problem, and o the packet that it blames', async () => {
    // packet_violation_warning: malformed, terminating, about packet 9, with no reason.
    const warning = JSON.stringify({ connection: 1, direction: 'c2s', protocol: 766, hex: '9c0100041200' })
    const log = scratch('blame.ndjson', `${readFileSync(chatLog('chat', ['a', 'blamed']), 'utf8')}${warning}\n`)
    const { type, name } = await open(log)
    type('p')
    expect(name()).toBe('packet_violation_warning')
    expect(type('o')).toContain('message: "blamed"')
  })
})

describe('search', () => {
  test('finds what only the Info column shows', async () => {
    const { type, name } = await open(JOIN)
    type('/entity 1 (Steve), 1 attribute', 'ENTER')
    expect(name()).toBe('update_attributes')
  })

  test('selects the field, and goes round the end', async () => {
    const { type, browser } = await open(chatLog('search', ['a', 'Needle', 'b', 'needle too']))
    type('/needle', 'ENTER')
    expect([browser.cursor, browser.details?.line?.text()]).toEqual([1, 'message: "Needle"'])
    expect(type('n')).toContain(' 4/4 ')
    expect(type('n')).toMatch(/went round[^]* 2\/4 /)
    expect(type('/zzz', 'ENTER')).toContain('no record in the list has that text')
  })
})

describe('runs', () => {
  const SESSION = sample('session.pcap')

  test.each(['r', 'dd'] as const)('are folded into the lines of -g -t %s', async (format) => {
    const { screen } = await open(SESSION, format)
    const words = (line: string) =>
      line
        .replace(/^!|\[.*?\]+/g, '')
        .trim()
        .split(/ +/)
        .join(' ')
    const printed = bedshark([SESSION, '-g', '-t', format]).stdout.trimEnd().split('\n').slice(1).map(words)
    expect(printed.filter((line) => line.includes('×')).length).toBeGreaterThan(0)
    expect(
      screen(2000, 2 * printed.length + 10)
        .slice(1, printed.length + 1)
        .map(words),
    ).toEqual(printed)
  })

  test('Enter opens one, z opens and folds all, and a search finds a packet inside', async () => {
    const { type, browser } = await open(chatLog('run', ['a', 'b', 'needle', 'd']))
    expect(type()).toMatch(/text ×4[^]* 1\/1 /)
    expect(type('ENTER')).toContain(' 1/4 ')
    expect(type('zjj')).toContain(' 3/4 ')
    expect(type('z')).toContain(' 1/1 ')
    expect(type('/needle', 'ENTER')).toContain(' 3/4 ')
    expect(browser.details?.line?.text()).toBe('message: "needle"')
  })
})

describe('shortcuts', () => {
  test(': goes to a frame, also one that the list hides', async () => {
    const { type, browser, name } = await open(JOIN)
    for (const wanted of ['disconnect', 'ack']) {
      const [{ frame }] = listed(JOIN, '-Y', wanted)
      type(`:${frame}`, 'ENTER')
      expect([browser.details?.record.origin.stamp.number, name()]).toEqual([frame, wanted])
    }
    expect(type(':99999', 'ENTER')).toContain('frame 99999 has no record')
    expect(type('CTRL_U', 'x', 'ENTER')).toContain("type a frame's number")
  })

  test('] passes over the problems of a kind that has been shown', async () => {
    const cut = chatPacket('some words').subarray(0, 8)
    const longer = Buffer.concat([chatPacket('a'), Buffer.of(1)])
    const { type, browser } = await open(chatLog('kinds', ['a', cut, 'b', cut, longer, cut]))
    const frames = [...']]]['].map((key) => (type(key), browser.details?.record.origin.stamp.number))
    expect(frames).toEqual([2, 5, 2, 5])
  })

  test('x hides a type, within the filter', async () => {
    const { type, numbers } = await open(JOIN)
    type('flogin || text || disconnect', 'ENTER', 'gx')
    expect(numbers()).toEqual(listed(JOIN, '-Y', 'text || disconnect').map(({ number }) => number))
  })

  test('= filters on the selected field', async () => {
    const { type, browser, numbers } = await open(chatLog('field', ['say "hi"', 'b', 'say "hi"']))
    expect(type('=')).toContain('select a field first')
    type('/say', 'ENTER', '=')
    expect([browser.filterText, numbers().length]).toEqual(['text.message == "say \\"hi\\""', 2])
  })

  test('y and Y copy what the list prints, with credentials masked', async () => {
    const { type, browser } = await open(JOIN)
    const [{ hex, ...json }] = listed(JOIN, '-Y', 'server_to_client_handshake', '-x')
    type('fserver_to_client_handshake', 'ENTER', 'y')
    expect(browser.clipboard).toBe(hex)
    expect(hex).toContain('2a2a2a2a')
    type('Y')
    expect(JSON.parse(browser.clipboard!)).toEqual({ ...json, incomplete: undefined })
  })
})

describe('the details', () => {
  test('a credential is masked in the tree and blanked in the bytes', async () => {
    const { type } = await open(JOIN)
    const screen = type('fserver_to_client_handshake', 'ENTER', 'ENTER')
    expect(screen).toContain('token: [masked]')
    expect(type('TAB', 'G')).toContain('********')
  })

  test('a long text opens to be read whole', async () => {
    const { type } = await open(chatLog('long', [`${'word '.repeat(30)}finally`]))
    expect(type('/word', 'ENTER', 'ENTER')).not.toContain('finally"')
    expect(type('l')).toMatch(/^ {4}(word )*finally$/m)
  })

  test.each([
    [80, 24],
    [200, 50],
    [73, 12],
    [20, 5],
  ])('every pane fits %i×%i, with wide characters too', async (columns, rows) => {
    const wide = '服务器已关闭'.repeat(30)
    const { type, screen } = await open(chatLog('wide', [wide, chatPacket(wide).subarray(0, 90)]))
    for (const keys of [
      [],
      ['/关', 'ENTER', 'ENTER', 'l'],
      ['p', 'TAB', 'TAB'],
      ['f', wide, 'ENTER'],
      ['ESCAPE', '?'],
    ]) {
      type(...keys)
      const lines = screen(columns, rows)
      expect([lines.length, lines.filter((line) => columnsOf(line) > columns)]).toEqual([rows, []])
    }
  })
})

describe('w', () => {
  test('writes what -w does, and asks before it replaces a file', async () => {
    const [viewed, written] = [scratch('viewed.ndjson', 'old'), scratch('written.ndjson')]
    const { type } = await open(JOIN)
    expect(type('flogin || text || disconnect', 'ENTER', 'w', viewed, 'ENTER')).toContain('press Enter again')
    expect(readFileSync(viewed, 'utf8')).toBe('old')
    expect(type('ENTER')).toMatch(/wrote \d+ game packets/)
    bedshark([JOIN, '-Y', 'login || text || disconnect', '-w', written])
    expect(readFileSync(viewed, 'utf8')).toBe(readFileSync(written, 'utf8'))
  })

  test('leaves nothing behind when it is stopped', async () => {
    const { type, browser, writing } = await open(JOIN)
    const path = scratch('stopped.ndjson')
    type('w', path)
    for (const key of ['ENTER', 'ESCAPE']) press(browser, key, writing)
    expect([existsSync(path), readdirSync(dirname(path)).filter((name) => name.endsWith('.part'))]).toEqual([false, []])
  })
})

test('without a terminal, view says what to use instead', () => {
  expect(bedshark(['view', JOIN])).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(' -g') })
})
