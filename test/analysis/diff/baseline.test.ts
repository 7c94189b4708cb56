import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { bedshark, parseLines, sample, scratch } from '../../helpers/cli.ts'
import { packet as encoded } from '../../helpers/packet.ts'
import { baseline, diff, ndjson, packet, recordsOf } from './harness.ts'

const [JOIN, AGAIN, CHANGED] = ['join', 'join-again', 'join-changed'].map((name) => sample(`${name}.pcap`))
const list = (...flags: string[]) => bedshark([JOIN, ...flags]).stdout
const GAME = list('--ndjson', '--layer', 'game')
const TOKEN = 'eyJhbGciOiJFUzM4NCJ9.eyJuYW1lIjoiU3RldmUifQ.c2lnbmF0dXJl'

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')
const sortKeys = (_: string, value: any) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value

describe('a baseline', () => {
  const expected = diff(JOIN, CHANGED).found

  it.each([
    ['of game packets', GAME],
    ['of all layers, with bytes and credentials', list('--ndjson', '-x', '--reveal')],
    ['as a JSON array', list('--json')],
    ['in UTF-16, as PowerShell writes it', utf16(GAME.replaceAll('\n', '\r\n'))],
    ['in big-endian UTF-16', utf16(GAME).swap16()],
    ['gzipped', gzipSync(GAME)],
    ['with a byte order mark, CRLF and blank lines', `\ufeff\r\n${GAME.replaceAll('\n', '\r\n\r\n')}`],
    [
      'with sorted keys and no times',
      ndjson(parseLines(GAME).map((record) => JSON.parse(JSON.stringify({ ...record, time: undefined }, sortKeys)))),
    ],
  ])('%s stands for its capture', (_, content) => {
    const path = scratch('baseline', content)
    expect(diff(path, AGAIN)).toEqual({ status: 0, found: [], stderr: '' })
    expect(diff(path, CHANGED)).toEqual({ status: 1, found: expected, stderr: '' })
  })

  it('takes rules in UTF-16 too', () => {
    const rules = scratch('rules', utf16('{"ignore": ["command_request", "update_block"]}'))
    expect(diff(JOIN, CHANGED, '--rules', rules).found).toEqual([expected[1]])
  })

  it('can be piped in, and filtered', () => {
    const run = bedshark(['diff', '-', CHANGED, '--ndjson', '-Y', 'move_player'], { input: gzipSync(GAME) })
    expect(parseLines(run.stdout)).toEqual([expected[1]])
  })

  it('that release 0.1.0 wrote is still read', () => {
    const [stored, same, other] = ['format-1.ndjson.gz', 'ids-other.pcap', 'ids-misaimed.pcap'].map(
      (name) => `test/analysis/diff/recordings/${name}`,
    )
    expect(diff(stored, same).status).toBe(0)
    expect(diff(stored, other).found.map(({ name }) => name)).toEqual(['entity_event'])
  })

  it('may have lost the sign of -0', () => {
    const withPitch = (pitch: string) => scratch(pitch, GAME.replaceAll('"pitch":3.5', `"pitch":${pitch}`))
    expect(diff(withPitch('-0'), withPitch('0'), '--strict').status).toBe(0)
  })

  const lines = GAME.split('\n')
  const deep = `"fields":${'{"a":'.repeat(9000)}1${'}'.repeat(9000)},"old":`
  it.each([
    ['is cut', `${lines[0]}\n${lines[1].slice(0, 60)}`, 'line 2 is not whole JSON'],
    ['is a cut array', `[\n${lines[0]},\n`, 'the file ends before its array does'],
    [
      'has a record on many lines',
      JSON.stringify(JSON.parse(lines[0]), null, 2),
      'one record to a line, as jq -c does',
    ],
    ['is foreign', '\n{"name":"package"}\n', 'no line of it is a packet'],
    [
      'is of a later format',
      lines[0].replace('"format":2', '"format":3'),
      'line 1 is of format 3, and this release reads only up to format 2',
    ],
    ['is nested without end', lines[0].replace('"fields":', deep), 'line 1 cannot be encoded'],
  ])('that %s is refused with the cause', (_, content, message) => {
    const { status, stderr } = diff(scratch('bad', content), JOIN)
    expect([status, stderr.split('\n')[0]]).toEqual([2, expect.stringContaining(message)])
  })

  it.each([
    ['game', 'batch.no_key'],
    ['game,batch', 'batch.no_key'],
  ])('of --layer %s that was written without the key never passes', (layers, reason) => {
    const keyless = scratch('keyless.pcap', readFileSync(JOIN))
    const path = scratch('keyless.ndjson', bedshark([keyless, '--ndjson', '--layer', layers]).stdout)
    expect(diff(path, path)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) })
  })
})

describe('a baseline that is not whole', () => {
  const cut = readFileSync(JOIN).subarray(0, -3000)
  const keys = ['--keys', sample('join.keys')]
  const game = ['--ndjson', '--layer', 'game']

  it.each([
    ['a filter', () => list('--ndjson', '-Y', '!text'), 'a filter chose the records'],
    ['-c', () => list(...game, '-c', '150'), '-c stopped the reading after 150 frames'],
    ['a cut file', () => bedshark([scratch('cut.pcap', cut), ...keys, ...game]).stdout, 'cut short'],
    ['a cut file, as an array', () => bedshark([scratch('cut.pcap', cut), ...keys, '--json']).stdout, 'cut short'],
    ['a cut pipe', () => bedshark(['-', ...keys, ...game], { input: cut }).stdout, 'cut short'],
  ])('says so after %s, and never passes', (_, write, reason) => {
    const path = scratch('partial', write())
    expect(diff(path, path)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) })
  })

  it('has no line but those of the layers that were asked for', () => {
    const lines = parseLines(bedshark([scratch('cut.pcap', cut), ...keys, ...game]).stdout)
    expect(new Set(lines.map(({ layer }) => layer))).toEqual(new Set(['game']))
    expect(lines.filter(({ incomplete }) => incomplete)).toEqual([lines.at(-1)])
  })

  it('of format 1 is caught where a connection ends at its handshake', () => {
    const path = scratch(
      'old',
      ndjson(recordsOf([packet('server_to_client_handshake', { token: '' }, { format: undefined })])),
    )
    expect(diff(path, path)).toMatchObject({ status: 2, stderr: expect.stringContaining('where encryption starts') })
  })
})

describe('credentials in a baseline that was written with --reveal', () => {
  const revealed = scratch('revealed', list('--ndjson', '--reveal'))

  it('are masked as those of a capture are', () => {
    expect(diff(revealed, JOIN, '--strict')).toMatchObject({ status: 0, found: [] })
    expect(JSON.stringify(diff(revealed, AGAIN, '--strict').found)).toBe(
      JSON.stringify(diff(JOIN, AGAIN, '--strict').found),
    )
  })

  it('are compared with --reveal, where both sides have them', () => {
    expect(JSON.stringify(diff(revealed, AGAIN, '--strict', '--reveal').found)).toContain(
      '"path":"tokens.client","a":"eyJ',
    )
    expect(diff(scratch('masked', GAME), JOIN, '--strict', '--reveal').status).toBe(0)
  })

  it.each(['text', 'json', 'markdown', 'junit'])('do not reach a %s report', (format) => {
    const secrets = [
      encoded('resource_packs_info', { texture_packs: [{ content_key: 'SECRET' }] }),
      Buffer.concat([encoded('resource_packs_info', { texture_packs: [{ version: 'SECRET' }] }), Buffer.of(0)]),
      encoded('text', { message: `see ${TOKEN}` }),
      encoded('client_cache_miss_response', { blobs: [{ payload: Buffer.from(TOKEN) }] }),
    ]
    const log = scratch(
      'log',
      ndjson(secrets.map((sent) => ({ direction: 's2c', protocol: 766, hex: sent.toString('hex') }))),
    )
    // Without its bytes, the malformed packet is read from its fields.
    const written = parseLines(bedshark([log, '--ndjson', '--reveal']).stdout)
    const a = scratch('secrets', ndjson(written.map((record) => ({ ...record, hex: undefined }))))
    const packs = packet('resource_packs_info', { texture_packs: [{}] })
    const b = baseline('none', [packs, packs, packet('text'), packet('client_cache_miss_response', { blobs: [{}] })])
    const { stdout } = bedshark(['diff', a, b, '-T', format])
    // The key, the token twice, and the malformed packet's version and two UUIDs.
    // A report for people has three of them in its opening lines too.
    expect(stdout.match(/\[masked\]/g)).toHaveLength(format === 'json' ? 6 : 9)
    expect(stdout).not.toMatch(/SECRET|eyJ|65794a/)
  })
})
