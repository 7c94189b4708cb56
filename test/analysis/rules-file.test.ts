import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { parseRulesFile } from '../../src/analysis/rules-file/rules-file.ts'
import { createRegistry, PROBLEM_KINDS } from '../../src/protocols/registry.ts'
import { bedshark, sample, scratch } from '../helpers/cli.ts'

const known = { registry: createRegistry({}), problemKinds: PROBLEM_KINDS }
const read = (text: string, command: 'check' | 'diff' = 'diff') => parseRulesFile(text, 'r.json', command, known)

describe('a rules file', () => {
  const documented = /```jsonc\n([^`]*"fail_on"[^`]*)```/.exec(readFileSync('docs/diff.md', 'utf8'))![1]

  it('gives each command its own part of the example in the docs', () => {
    expect(read(documented)).toEqual({ ignore: ['start_game.seed'], tolerance: 0.001, filter: 'direction == "s2c"' })
    expect(read(documented, 'check')).toEqual({ ignore: ['raknet.spare'], fail_on: 'warning' })
  })

  it('is taken by both commands', () => {
    const rules = ['--rules', scratch('shared.jsonc', documented)]
    expect(bedshark(['diff', sample('join.pcap'), sample('join-again.pcap'), ...rules]).status).toBe(0)
    expect(bedshark(['check', sample('join.pcap'), ...rules]).status).toBe(1)
  })

  it('adds a section to the lists at the top, and lets it replace other values', () => {
    const text = '{"diff": {"ignore": ["SetTime"], "filter": "b"}, /* both */ "ignore": ["text"], "filter": "a"}'
    expect(read(text)).toEqual({ ignore: ['text', 'set_time'], filter: 'b' })
    expect(read(text, 'check')).toEqual({ ignore: ['text'], filter: 'a' })
  })

  it.each([
    ['{\n"ignore": [\n"text",\n"txt"\n]}', 'r.json: line 4: ignore: there is no game packet "txt"; did you mean text?'],
    ['{\r\n// note\r\n"failOn": "note"}', 'line 3: there is no rule "failOn"; did you mean fail_on?'],
    ['{\r"fail_on": "never"}', 'line 2: "fail_on" must be one of error, warning, note'],
    ['{"check": {\n"tolerance": 1}}', 'line 2: there is no rule "tolerance"'],
    ['{"diff": {"ignore": [\n"session"]}}', 'line 2: ignore: there is no game packet "session"'],
    ['{\n"diff": []}', 'line 2: "diff" must be an object'],
    ['{"__proto__": {}}', 'there is no rule "__proto__"'],
    ['{\n"strict": true\n"filter": ""}', 'it is not valid JSON (line 3): comma expected'],
    ['', 'it is not valid JSON (line 1)'],
    ['['.repeat(1e6), 'nested too deeply'],
  ])('names the line and the cause of fault %#', (text, message) => {
    expect(() => read(text)).toThrow(message)
  })
})
