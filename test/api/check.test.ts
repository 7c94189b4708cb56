import { createReadStream, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { check } from '../../src/api/check.ts'
import { bedshark, sample, scratch } from '../helpers/cli.ts'

const LOSSY = sample('lossy.pcap')
const keys = [sample('lossy.keys')]

test('a path, bytes and a stream give the groups of the command', async () => {
  const groups = JSON.parse(bedshark(['check', LOSSY, '--json']).stdout)
  expect(groups).not.toEqual([])
  for (const source of [LOSSY, readFileSync(LOSSY), createReadStream(LOSSY)]) {
    expect(await check(source, { keys })).toMatchObject({ status: 'pass', unseen: null, groups })
  }
})

test('the rules decide the status, and the result is plain data', async () => {
  const failed = await check(LOSSY, { fail_on: 'warning' })
  expect([failed.status, JSON.parse(JSON.stringify(failed))]).toEqual(['fail', failed])
  expect(await check(LOSSY, { fail_on: 'warning', ignore: ['session'] })).toMatchObject({ status: 'pass' })
})

test('the options add to a rules file', async () => {
  const rules = scratch('rules.json', '{"fail_on": "warning"}')
  expect(await check(LOSSY, { rules })).toMatchObject({ status: 'fail', failing: ['error', 'warning'] })
  expect(await check(LOSSY, { rules, ignore: ['session'] })).toMatchObject({ status: 'pass' })
})

test('input that stays encrypted is incomplete, with advice', async () => {
  const result = await check(readFileSync(sample('session.pcap')))
  expect(result).toMatchObject({ status: 'incomplete', unseen: expect.stringContaining('no_key') })
  expect(result.notes.join()).toContain('--keys')
})

test('a filter that matches no record is incomplete, and exits with 2', async () => {
  const filter = 'player == "nobody"'
  expect(await check(LOSSY, { filter })).toMatchObject({ status: 'incomplete' })
  expect(bedshark(['check', LOSSY, '-Y', filter])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('matched no record'),
  })
})

test.each([
  [{ failOn: 'note' }, 'did you mean fail_on?'],
  [{ fail_on: 'fatal' }, 'must be one of'],
  [{ ignore: ['nonsense'] }, 'no problem code'],
  [{ filter: 'text &&' }, 'filter'],
])('%j is refused', async (options, reason) => {
  await expect(check(LOSSY, options as never)).rejects.toThrow(reason)
})

test("a signal stops the call with the signal's reason", async () => {
  const stopper = new AbortController()
  async function* chunks() {
    yield readFileSync(LOSSY)
    stopper.abort(new Error('enough'))
    yield Buffer.alloc(1)
  }
  await expect(check(chunks(), { signal: stopper.signal })).rejects.toThrow('enough')
})
