import { existsSync, linkSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bedshark, records, ROOT, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { noise } from '../../helpers/nethernet-wire.ts'
import { MAGIC } from '../../helpers/raknet-wire.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { bytes, string } from '../../protocols/game/harness.ts'

const JOIN = sample('join.pcap')
const FOLDER = dirname(scratch('marker'))
const essence = ({ time, source, destination, connection, direction, channel, fields, hex }: any) => ({
  time,
  source,
  destination,
  connection,
  direction,
  channel,
  fields,
  hex,
})
const packets = (path: string, ...flags: string[]) => records(path, '--layer', 'game', '-x', ...flags).map(essence)

function write(name: string, ...args: string[]) {
  const path = join(FOLDER, name)
  return { path, ...bedshark([...args, '-w', path]) }
}

/** A join of 1.21.50 with a password, a pack's key, and a packet that no frame of Wireshark's holds. */
function recording(name: string, packKey: string) {
  const talk = new Conversation({ key: null, client: '[fd00::2]:50000', server: '[fd00::1]:19133' }).open()
  const pack = bytes('11'.repeat(16), string('1.0.0'), '00'.repeat(8), string(packKey), '00 00 000000 00')
  talk.send('s2c', bytes('06 000000', '00'.repeat(16), '00 0100', pack))
  talk.send('c2s', bytes('4d', string('/login hunter2'), '00', '00'.repeat(16), '00 00 00'))
  talk.send('s2c', bytes('ff07', noise('large', 300_000)))
  return scratch(name, pcapFile(talk.frames))
}

describe.each(['ndjson.gz', 'pcapng'])('-w to .%s', (ending) => {
  const capture = recording('secrets.pcap', 'first-key')

  test('gives back every packet, with no key', () => {
    const { path, stdout } = write(`join.${ending}`, JOIN)
    expect(stdout).toBe('')
    // These two hold the player's ids, which are left out.
    const withoutIds = (file: string) => packets(file, '-Y', 'not (login or player_list)')
    expect(withoutIds(path)).toEqual(withoutIds(JOIN))
    expect(bedshark(['diff', '--strict', path, JOIN]).status).toBe(0)
    expect(statSync(path).mode & 0o777).toBe(0o600)
  })

  test('leaves credentials out, and still compares a pack key', () => {
    const { path } = write(`masked.${ending}`, capture)
    expect(
      Buffer.from(
        packets(path, '--reveal')
          .map(({ hex }) => hex)
          .join(''),
        'hex',
      ).toString(),
    ).not.toMatch(/hunter2|first-key/)
    expect(bedshark(['diff', path, capture]).status).toBe(0)
    expect(bedshark(['diff', path, recording('other.pcap', 'other-key')]).status).toBe(1)
  })

  test('is byte for byte with --reveal', () => {
    expect(packets(write(`revealed.${ending}`, capture, '--reveal').path, '--reveal')).toEqual(
      packets(capture, '--reveal'),
    )
  })

  test.each([
    [['-Y', 'text'], 'a filter chose the packets'],
    [['-Y', '!disconnect'], 'a filter chose the packets'],
    [['-Y', 'id == 999'], 'a filter chose the packets'],
    [['-c', '60'], '-c stopped the reading'],
    [['--keys', sample('old.keys')], '(batch.'],
  ])('never passes for the whole after %j', (flags, why) => {
    const { path } = write(`part.${ending}`, JOIN, '--force', ...flags)
    const { status, stderr } = bedshark(['diff', path, path])
    expect(stderr).toContain(why)
    expect(status).toBe(2)
  })

  test('of format 1 opens whole', () => {
    const stored = join(ROOT, `test/output/log/recordings/format-1.${ending.replace('pcapng', 'pcapng.gz')}`)
    const all = records(stored, '-x')
    expect(all.map(({ name, time, direction }) => `${time} ${direction} ${name}`)).toEqual([
      '1700000000.5 c2s request_network_settings',
      '1700000001.5 s2c resource_packs_info',
      '1700000002.5 s2c unknown',
      '1700000003.5 s2c gap',
      '1700000004.5 s2c set_time',
    ])
    expect(all[1]).toMatchObject({
      source: '192.0.2.10:19132',
      fields: { texture_packs: [{ content_key: '[masked]' }] },
    })
    expect(Object.keys(all[1].digests)).toEqual(['texture_packs[0].content_key'])
    expect(all[2].hex).toBe(`ff07${'00'.repeat(130_000)}`)
    expect(all.flatMap(({ problems }) => problems.map(({ code }: any) => code))).toEqual([
      'game.unknown_id',
      'batch.gap',
      'game.after_gap',
    ])
  })
})

test('a log that has lost lines says so', () => {
  const lines = readFileSync(write('lines.ndjson', JOIN).path, 'utf8').trimEnd().split('\n')
  const check = (kept: string[]) => bedshark(['check', '-', '--ignore', 'session'], { input: kept.join('\n') })
  expect(check(lines).status).toBe(0)
  expect(check(lines.toSpliced(20, 2)).stderr).toContain('line 21 comes after 2 entries that the file has lost')
  expect(check(lines.slice(0, -1)).stderr).toContain('its last packets are cut off')
})

test.each(['ndjson', 'pcapng', 'ndjson.gz'])('-w replaces a .%s only with --force', (ending) => {
  const { path } = write(`own.${ending}`, JOIN)
  const first = readFileSync(path)
  const again = [JOIN, '-Y', 'disconnect']
  expect(write(`own.${ending}`, ...again)).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') })
  expect(readFileSync(path).equals(first)).toBe(true)
  expect(write(`own.${ending}`, ...again, '--force').status).toBe(0)
  expect(records(path, '--layer', 'game').map(({ name }) => name)).toEqual(['disconnect'])
})

test('-w says how many bodies it left out', () => {
  const line = (body: string | null) => JSON.stringify({ connection: 1, direction: 's2c', protocol: 766, id: 10, body })
  const log = scratch('bodies.ndjson', [line('02'), line(null), line(null)].join('\n'))
  expect(write('no-bodies.ndjson', log).stderr).toMatch(/wrote 3 game packets .*; left out 2 packet bodies/)
})

describe('a copy has the findings of the original', () => {
  const findings = (...args: string[]) => {
    const { status, stdout } = bedshark(['check', ...args, '--json'])
    return [
      status,
      ...JSON.parse(stdout).map(({ code, message }: any) => `${code} ${message.replace(/frame \d+/g, '')}`),
    ]
  }
  const refusal = new Conversation({ key: null, client: '192.0.2.77:50001' })
  refusal.datagram('c2s', bytes('05', MAGIC, '0a', '00'.repeat(500)))
  refusal.datagram('s2c', bytes('19 0b', MAGIC, '11'.repeat(8)))
  const refused = scratch('refused.pcap', pcapFile(refusal.frames))

  test.each([[[]], [['-Y', 'connection == 1']], [['-Y', 'connection == 1', '--anonymize']]])('with %j', (flags) => {
    for (const capture of [JOIN, refused]) {
      const { path } = write('whole.pcapng', capture, '--force', ...flags)
      expect(findings(capture).length).toBeGreaterThan(1)
      expect(findings(path)).toEqual(findings(capture))
      expect(findings(write('second.ndjson', path, '--force', ...flags.slice(2)).path)).toEqual(findings(capture))
    }
  })

  test('and nothing of another connection', () => {
    const [first, second] = ['192.0.2.1:50000', '192.0.2.77:50001'].map((client) =>
      new Conversation({ client, key: null }).open(),
    )
    const lost = second.frames.length
    second.send('s2c', bytes('0a02'))
    second.frames.splice(lost, 1)
    second.send('s2c', bytes('0a04'))
    const both = scratch('both.pcap', pcapFile([...first.frames, ...second.frames]))
    expect(bedshark(['check', both]).status).toBe(2)
    const { path } = write('first.ndjson', both, '-Y', 'connection == 1')
    expect(readFileSync(path, 'utf8')).not.toMatch(/192\.0\.2\.77|"connection":2|gap|incomplete/)
    expect(bedshark(['check', path]).status).toBe(0)
    expect(bedshark(['check', write('other.ndjson', both, '-Y', 'connection == 2').path]).status).toBe(2)
  })
})

test('-w refuses to replace an input, and leaves no file after trouble', () => {
  const { path } = write('input.ndjson', JOIN)
  linkSync(path, join(FOLDER, 'link.ndjson'))
  expect(write('link.ndjson', path, '--force').stderr).toContain('it is an input of this run')
  expect(write('x.pcap', JOIN).stderr).toContain('ends in .ndjson or .pcapng, with or without .gz')
  expect(write('x.ndjson', JOIN, '-V').stderr).toContain('-V is for printed output')
  const failed = write('x.ndjson', sample('join.keys'))
  expect([failed.status, existsSync(failed.path)]).toEqual([2, false])
  expect(readdirSync(FOLDER).filter((name) => name.endsWith('.part'))).toEqual([])
})
