import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { bedshark, BIN, records, sample, scratch } from '../../helpers/cli.ts'
import { netherNetCapture } from '../../helpers/nethernet.ts'
import { baseline, diff, packet } from './harness.ts'

const [JOIN, AGAIN, CHANGED] = ['join', 'join-again', 'join-changed'].map((name) => sample(`${name}.pcap`))
const recording = (name: string) => `test/analysis/diff/recordings/${name}`
const WRONG_KEY = `${'ab'.repeat(32)}\n`

describe('bedshark diff', () => {
  it('finds two runs of one script equal, and says what it left out', () => {
    const { status, stdout } = bedshark(['diff', JOIN, AGAIN])
    expect(status).toBe(0)
    expect(stdout).toMatch(/No differences in 132 game packets\.\n.* 264 were compared exactly.*\nLeft out: .*ticks.*/)
    expect(diff(JOIN, AGAIN, '--strict').found.map(({ name }) => name)).toEqual(['login', 'server_to_client_handshake'])
  })

  it('finds the three changes that the script made', () => {
    expect(diff(JOIN, CHANGED)).toMatchObject({
      status: 1,
      found: [
        { change: 'added', connection: 1, direction: 'c2s', name: 'command_request', a: null },
        {
          change: 'changed',
          direction: 's2c',
          name: 'move_player',
          fields: [{ path: 'position.y', a: 65.62, b: 70.5 }],
        },
        { change: 'removed', direction: 's2c', name: 'update_block', b: null },
      ],
    })
  })

  it('finds recordings with other entity ids equal, but not one with a packet aimed at another entity', () => {
    expect(diff(recording('ids-first.pcap'), recording('ids-other.pcap'))).toMatchObject({ status: 0, found: [] })
    expect(diff(recording('ids-other.pcap'), recording('ids-misaimed.pcap'))).toMatchObject({
      status: 1,
      found: [{ name: 'entity_event', fields: [{ path: 'runtime_entity_id', a: '5336', b: '700' }] }],
    })
  })

  it('finds the same game packets equal over RakNet and NetherNet', () => {
    const batches = records(JOIN, '--layer', 'batch', '-x', '--reveal').map(({ direction, hex, fields }) => ({
      direction,
      bytes: Buffer.from(`${fields.marker ? 'ff' : ''}${hex}`, 'hex'),
    }))
    const { pcap, keyLog } = netherNetCapture(batches)
    scratch('nethernet.keys', keyLog)
    const path = scratch('nethernet.pcap', pcap)
    expect(records(path, '--layer', 'game')[0].channel).toBe('reliable')
    expect(diff(JOIN, path, '--strict')).toMatchObject({ status: 0, found: [] })
    expect(diff(path, CHANGED).found).toHaveLength(3)
  })

  it('compares two game versions by field name', () => {
    const { found } = diff(sample('old.pcap'), JOIN, '-Y', 'request_chunk_radius')
    expect(found.map(({ fields }) => fields)).toEqual([[{ path: 'max_radius', b: 12 }]])
  })

  it('reads either side from a pipe', () => {
    const keys = ['--keys', sample('join.keys'), '--keys', sample('join-changed.keys')]
    const run = bedshark(['diff', JOIN, '-', '--json', ...keys], { input: readFileSync(CHANGED) })
    expect([run.status, JSON.parse(run.stdout)]).toEqual([1, diff(JOIN, CHANGED).found])
  })

  it('uses keys from a pipe for both sides and both passes', () => {
    const input = Buffer.concat(['join.keys', 'join-changed.keys'].map((name) => readFileSync(sample(name))))
    const run = bedshark(['diff', JOIN, CHANGED, '--json', '--keys', '-'], { input })
    expect([run.status, JSON.parse(run.stdout)]).toEqual([1, diff(JOIN, CHANGED).found])
    expect(bedshark(['diff', JOIN, '-', '--keys', '-'], { input }).stderr).toContain('can be read only once')
  })

  it('joins a rules file with the flags', () => {
    const rules = scratch('rules.json', '{"ignore": ["update_block"], "tolerance": 5, "filter": "!text"}')
    expect(diff(JOIN, CHANGED, '--rules', rules).found.map(({ name }) => name)).toEqual(['command_request'])
    expect(diff(JOIN, CHANGED, '--rules', rules, '--ignore', 'command_request').status).toBe(0)
  })

  it('takes names in any letter case', () => {
    expect(diff(JOIN, CHANGED, '--ignore', 'NOISE', '--ignore', 'Command_Request').found).toMatchObject([
      { name: 'update_block' },
    ])
  })

  it.each([
    [['--ignore', 'move_playr'], 'did you mean move_player?'],
    [['--ignore', 'move_player.pich'], 'did you mean move_player.pitch?'],
    [['--ignore', 'add_entity.metadata[2].value'], 'write add_entity.metadata.value'],
    [['--unordered', 'nois'], 'did you mean noise?'],
    [['--tolerance', 'some'], '--tolerance takes a number'],
    [
      ['--rules', scratch('key.json', '{"ignores": []}')],
      'key.json: line 1: there is no rule "ignores"; did you mean ignore?',
    ],
    [['--rules', scratch('form.json', '{"strict": "no"}')], 'form.json: line 1: "strict" must be true or false'],
    [
      ['--rules', scratch('name.json', '{"ignore": ["txt"]}')],
      'name.json: line 1: ignore: there is no game packet "txt"',
    ],
    [['--rules', scratch('word.json', '{\n"tolerance": 1.5e-3,\n"strict": yes\n}\n')], 'not valid JSON (line 3)'],
    [['--rules', scratch('joint.json', '{\n"strict": true\n"filter": "\\u0061"\n}\n')], 'not valid JSON (line 3)'],
    [['--rules', scratch('open.json', '{\n"ignore": [\n')], 'not valid JSON (line 2)'],
  ])('refuses %j', (flags, message) => {
    expect(diff(JOIN, AGAIN, ...flags)).toEqual({ status: 2, found: [], stderr: expect.stringContaining(message) })
  })

  it('keeps its exit code when the reader of a long report goes away', async () => {
    const many = (prefix: string) =>
      Array.from({ length: 3000 }, (_, at) => packet('text', { message: prefix.repeat(150) + at }))
    const child = spawn(process.execPath, [BIN, 'diff', baseline('a', many('a')), baseline('b', many('b')), '--ndjson'])
    const [first] = await once(child.stdout, 'data')
    child.stdout.destroy()
    expect(JSON.parse(String(first).split('\n')[0]).fields[0].b).toBe(`${'b'.repeat(150)}0`)
    expect(await once(child, 'exit')).toEqual([1, null])
  })
})

describe('what was not wholly seen', () => {
  const bytes = readFileSync(JOIN)
  const keyless = scratch('keyless.pcap', bytes)
  const cut = scratch('cut.pcap', bytes.subarray(0, -10))
  const empty = scratch('empty.pcap', bytes.subarray(0, 24))

  it.each([
    ['a missing key', [keyless, keyless], 'batch.no_key'],
    ['a wrong key', [JOIN, JOIN, '--keys', scratch('wrong.keys', WRONG_KEY)], 'the keys given are wrong'],
    ['a file that ends early', [cut, cut, '--keys', sample('join.keys')], 'cut.pcap: '],
    ['no game packet', [empty, empty], 'no game packet'],
    ['no such file', [JOIN, 'absent.pcap'], 'absent.pcap: no such file'],
    ['a filter that matches nothing', [JOIN, AGAIN, '-Y', 'transfer'], 'no game packet to compare'],
  ])('never passes: %s', (_, args, reason) => {
    const run = (format: string) => bedshark(['diff', ...args, '-T', format])
    expect(run('json')).toEqual({ status: 2, stdout: '[]\n', stderr: expect.stringContaining(reason) })
    expect(run('junit').stdout).toMatch(/errors="1"[^]*<error message=/)
    expect(run('markdown').stdout).toMatch(/^### bedshark diff: Not everything could be compared/)
  })
})
