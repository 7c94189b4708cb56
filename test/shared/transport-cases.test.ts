import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bedshark, parseLines, records, shared } from '../helpers/cli.ts'

const verdict = (name: string) => shared(`cases/verdicts/${name}.pcap`)

test.each(['no-ping', 'resent', 'docker'])('%s is the same session as base, and hides nothing', (name) => {
  expect(bedshark(['diff', verdict('base'), verdict(name)]).status).toBe(0)
  expect(bedshark(['check', verdict(name)]).status).toBe(bedshark(['check', verdict('base')]).status)
  expect(records(verdict(name), '--layer', 'batch').filter((record) => record.name === 'gap')).toEqual([])
})

test('docker is one connection, seen twice', () => {
  expect(JSON.parse(bedshark(['stats', verdict('docker'), '--json']).stdout).connections).toMatchObject([
    { server: '10.0.0.1:19132', also_seen_as: { client: '10.0.0.2:50000', server: '172.17.0.2:19132' } },
  ])
})

test.each([
  ['wrong-cookie', 'session.wrong_cookie', 3],
  ['split-in-513', 'session.split_pieces', 10],
  ['over-mtu', 'session.over_mtu', 10],
])('%s is %s', (name, code, frame) => {
  const path = shared(`cases/receivers/${name}.pcap`)
  expect(records(path, '-Y', `problems.code == "${code}"`)).toMatchObject([{ frame }])
  expect(bedshark(['check', path, '--fail-on', 'warning']).status).toBe(1)
})

test.each(['766', 'hashes', 'plain', 'nethernet-http'])("Dragonfly's %s breaks no rule of its transport", (name) => {
  const layers = 'raknet,control,signal,stun,dtls,sctp'
  const found = records(shared(`captures/dragonfly/${name}.pcap`), '--layer', layers).flatMap(
    ({ problems }) => problems,
  )
  expect(found.filter(({ severity }) => severity !== 'note')).toEqual([])
})

test('a pong with an empty version keeps its fields in place', () => {
  const text = readFileSync(shared('cases/paste/pong-empty-version.hex'), 'utf8').trim()
  const [pong] = parseLines(bedshark(['decode', text, '--ndjson']).stdout)
  expect(pong.fields.server).toMatchObject({ name: 'x', protocol: 422, version: '', players: 1, max_players: 69 })
})
