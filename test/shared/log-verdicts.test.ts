import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bedshark, shared } from '../helpers/cli.ts'
import { verdictsOf } from '../helpers/log-verdicts.ts'

const FOLDERS = [
  'cases/sessions',
  'faults/planted',
  'faults/crashes',
  'captures/dragonfly',
  'servers/serenity',
  'servers/bds',
]
/** They hold no game packet, so they have no bare log. */
const BELOW_THE_GAME = /server-down|refused/
const CAPTURES = FOLDERS.flatMap((folder) =>
  readdirSync(shared(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.pcap(ng)?$/.test(name) && !BELOW_THE_GAME.test(name))
    .map((name) => `${folder}/${name}`),
)

/** Only the transport shows that the client gave up in these, and the game packets just stop. */
const SILENT_ENDS = ['faults/planted/bug-typo.pcapng', 'faults/crashes/other-values/pack-stack-version-empty.pcap']

test('a bare log that stops before the spawn has a warning of the step that never came', () => {
  expect(verdictsOf(shared(SILENT_ENDS[0]))[2].warnings).toContain('session.unfinished_join')
})

test.each(CAPTURES.filter((name) => !SILENT_ENDS.includes(name)))(
  '%s, its copy and its bare log get one verdict',
  (name) => {
    const [capture, ...logs] = verdictsOf(shared(name)).map(({ status, errors }) => ({ status, errors }))
    expect(logs).toEqual([capture, capture])
  },
)

test.each(['stalled-log', 'login-unanswered'])('%s is a stalled join', (name) => {
  const { status, stdout } = bedshark(['check', shared(`faults/defaults/${name}.ndjson`), '--json'])
  expect([status, JSON.parse(stdout)]).toMatchObject([1, [{ code: 'session.stalled_join' }]])
})
