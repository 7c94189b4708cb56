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

async function open(path: string) {
  if (!loaded.has(path)) {
    const records = new Records(false)
    const steps = new CaptureReading(openInput(path), {}, (record) => records.add(record)).steps()
    while (!(await steps.next()).done);
    loaded.set(path, records)
  }
  const browser = new Browser(loaded.get(path)!, vocabulary)
  browser.isLoading = false
  const drawing = new Drawing(browser, createPalette(true), 'r')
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
  const numbers = () => browser.selection.rows.map((index) => browser.records.archive.get(index).number)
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
  test('selects the field, and goes round the end', async () => {
    const { type, browser } = await open(chatLog('search', ['a', 'Needle', 'b', 'needle too']))
    type('/needle', 'ENTER')
    expect([browser.cursor, browser.details?.line?.text()]).toEqual([1, 'message: "Needle"'])
    expect(type('n')).toContain(' 4/4 ')
    expect(type('n')).toMatch(/went round[^]* 2\/4 /)
    expect(type('/zzz', 'ENTER')).toContain('no record in the list has that text')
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
