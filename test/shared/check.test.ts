import { expect, test } from 'vitest'
import { bedshark, shared } from '../helpers/cli.ts'

const caseOf = (name: string) => shared(`cases/${name}.pcap`)

function check(path: string, ...flags: string[]) {
  const { status, stdout, stderr } = bedshark(['check', path, '--json', ...flags])
  return { status, stderr, groups: JSON.parse(stdout) }
}

test('a newer protocol whose packets do not fit is not passed', () => {
  expect(check(caseOf('verdicts/newer-broken'))).toMatchObject({ status: 2, stderr: expect.stringContaining('unread') })
})

test.each([
  ['server-down', 1, 'never answered'],
  ['refused', 2, 'refused the connection'],
])('nobody gets into %s', (name, frame, message) => {
  expect(check(caseOf(`sessions/${name}`))).toMatchObject({
    status: 1,
    groups: [{ code: 'session.no_join', frame, message: expect.stringContaining(message) }],
  })
})

test('stats takes a refusal for an answer', () => {
  const { stdout } = bedshark(['stats', caseOf('sessions/refused')])
  expect([stdout.includes('refused the connection'), stdout.includes('never answered')]).toEqual([true, false])
})
