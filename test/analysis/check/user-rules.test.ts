import { expect, test } from 'vitest'
import { check } from '../../../src/api/check.ts'
import { bedshark, sample, scratch } from '../../helpers/cli.ts'

const SESSION = sample('session.pcap')
const run = (...flags: string[]) => {
  const { status, stdout, stderr } = bedshark(['check', SESSION, '--json', ...flags])
  return { status, stderr, groups: stdout && JSON.parse(stdout) }
}

test('--forbid fails on each record that matches, at any layer', () => {
  expect(run('--forbid', 'disconnect', '--forbid', 'ack')).toMatchObject({
    status: 1,
    groups: [
      { code: 'user.forbidden', name: 'ack' },
      { code: 'user.forbidden', name: 'disconnect', count: 1, message: expect.stringContaining('filter disconnect') },
    ],
  })
  expect(run('--forbid', 'transfer')).toMatchObject({ status: 0, groups: [] })
})

test('with --anonymize, each filter still has its own result, and the report does not repeat it', () => {
  const forbid = ['--forbid', 'transfer', '--forbid', 'disconnect.message contains "See you"', '--forbid', 'login']
  const { status, groups } = run('--anonymize', '-Y', 'direction == "s2c"', ...forbid, '--expect', 'start_game')
  expect({ status, groups }).toMatchObject({
    status: 1,
    groups: [{ name: 'disconnect', count: 1, message: 'this matches the forbidden filter number 2' }],
  })
})

test('--expect fails if no record matches', () => {
  expect(run('--expect', 'start_game', '--expect', 'transfer')).toMatchObject({
    status: 1,
    groups: [{ code: 'user.missing' }],
  })
  expect(run('--expect', 'transfer', '--ignore', 'user').status).toBe(0)
})

test('nothing is called missing from a capture that could not be read whole', async () => {
  const result = await check(SESSION, { expect: ['start_game'], keys: [sample('join.keys')] })
  expect([result.status, result.groups.filter(({ code }) => code === 'user.missing')]).toEqual(['incomplete', []])
})

test('a row has a name, a severity, protocols, a field, an effect and a source', () => {
  const row = {
    when: 'disconnect',
    name: 'kick',
    severity: 'warning',
    field: 'message',
    effect: 'players complain',
    source: 'our tracker',
  }
  const withRow = (protocols: string) =>
    run('--rules', scratch('rows.json', JSON.stringify({ forbid: [{ ...row, protocols }] })))
  expect(withRow('700..')).toMatchObject({
    status: 0,
    groups: [
      {
        code: 'user.kick',
        severity: 'warning',
        field: 'message',
        message: expect.stringContaining('players complain (our tracker)'),
      },
    ],
  })
  expect(withRow('..500').groups).toEqual([])
})

test.each([
  [{ forbid: [{ wen: 'text' }] }, '"when" must be a filter'],
  [{ forbid: [{ when: 'text', efect: 'x' }] }, 'did you mean effect?'],
  [{ expect: [{ when: 'text', protocols: '1.21.50' }] }, 'must be protocol numbers'],
  [{ forbid: ['txt.message'] }, 'did you mean'],
  [{ forbid: [' '] }, 'must be a filter'],
  [{ forbid: 'text' }, 'must be a list'],
])('%j is refused', (rules, reason) => {
  expect(run('--rules', scratch('bad-rows.json', JSON.stringify(rules)))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
  })
})
