import { describe, expect, test } from 'vitest'
import { createVocabulary } from '../../src/api/filter.ts'
import { compileFilter } from '../../src/filter/filter.ts'
import { createRegistry } from '../../src/protocols/registry.ts'
import { bedshark, parseLines } from '../helpers/cli.ts'
import { stored } from '../helpers/stored.ts'

describe('fields', () => {
  test('lists names and types in every format', () => {
    const expected = ['x', 'y', 'z'].map((axis) => ({ name: `move_player.position.${axis}`, type: 'lf32' }))
    const run = (...flags: string[]) => bedshark(['fields', 'MOVE_PLAYER.position\\.', ...flags]).stdout
    expect(run()).toBe(expected.map(({ name, type }) => `${name}  ${type}\n`).join(''))
    expect(JSON.parse(run('--json'))).toEqual(expected)
    expect(parseLines(run('--ndjson'))).toEqual(expected)
  })

  test('says when nothing matches, and refuses a bad pattern', () => {
    expect(bedshark(['fields', 'disconect'])).toEqual({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('did you mean disconnect?'),
    })
    expect(bedshark(['fields', '(']).status).toBe(2)
  })

  test('lists each name once, and a filter takes them all', () => {
    const names = parseLines(bedshark(['fields', '--ndjson']).stdout).map(({ name }) => name)
    const vocabulary = createVocabulary({})
    expect(new Set(names).size).toBe(names.length)
    expect(names.length).toBeGreaterThan(3000)
    for (const name of names) compileFilter(name, vocabulary)
  })

  test("no key or alias hides a record's name", () => {
    const vocabulary = createVocabulary({})
    for (const name of createRegistry({}).names()) {
      const record: any = { name, layer: name === 'batch' ? 'batch' : 'game' }
      const filter = compileFilter(name, vocabulary)
      expect([name, filter.matches(stored(record)), filter.matches(stored({ name: '', layer: 'udp' }))]).toEqual([
        name,
        true,
        false,
      ])
    }
  })
})

describe('completion', () => {
  const env = { ...process.env, SHELL: '/bin/bash', ZSH_NAME: '' }
  const offers = (...words: string[]) =>
    bedshark(['--get-yargs-completions', 'bedshark', ...words], { env })
      .stdout.split('\n')
      .filter(Boolean)

  test('prints a script', () => {
    expect(bedshark(['completion'], { env })).toEqual({
      status: 0,
      stdout: expect.stringContaining('--get-yargs-completions'),
      stderr: '',
    })
  })

  test('offers commands, flags and names', () => {
    expect(offers('dec')).toEqual(['decode'])
    expect(offers('x.pcap', '--key')).toEqual(['--keys'])
    expect(offers('fields', '--')).not.toContain('--keys')
    expect(offers('x.pcap', '-Y', "'!noi")).toEqual(['!noise'])
    expect(offers('decode', '-e', 'move_player.p')).toContain('move_player.position.y')
  })

  test('leaves file names to the shell', () => {
    expect([...offers(''), ...offers('x.pcap', '--keys', 'd'), ...offers('samples/')]).toEqual([])
  })
})
