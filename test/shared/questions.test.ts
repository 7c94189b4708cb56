// The cookbook's five commands, on the captures on which tshark could not answer them.
import { expect, test } from 'vitest'
import { bedshark, shared } from '../helpers/cli.ts'
import { truthOf } from '../helpers/truth.ts'

const capture = (name: string) => shared(`captures/raknet/${name}.pcap`)

test('why was the client kicked?', () => {
  const { fields } = truthOf(capture('c-plain')).find(({ name }) => name === 'disconnect')
  const { stdout } = bedshark([capture('c-plain'), '-Y', 'disconnect || packet_violation_warning', '-V'])
  expect(stdout).toMatch(new RegExp(`^ +472 .* disconnect +"${fields.message}"$`, 'm'))
})

test('which packets use the bandwidth?', () => {
  const bytes = new Map<string, number>()
  for (const { name, length } of truthOf(capture('c-plain'))) bytes.set(name, (bytes.get(name) ?? 0) + length)
  const [name, most] = [...bytes].sort(([, a], [, b]) => b - a)[0]
  const { stdout } = bedshark(['stats', capture('c-plain')])
  expect(stdout).toMatch(new RegExp(`On wire.*\\n +${name} .* ${most.toLocaleString('en')} `))
})

test('what changed between two runs?', () => {
  const { status, stdout } = bedshark(['diff', capture('p-diff-base'), capture('p-diff-changed')])
  expect(status).toBe(1)
  expect(stdout).toMatch(/position\.y.*65\.62.*70\.5/)
  expect(stdout).toContain('/gamemode creative')
})

test('which packet is malformed, and where?', () => {
  const { stdout } = bedshark(['check', capture('o-jsprismarine')])
  expect(stdout).toMatch(/resource_packs_info has 4 spare bytes.*\(byte \d+\)/)
  expect(stdout).toMatch(/update_attributes\.attributes\[\d+\]\S+ needs .*\(byte \d+\)/)
})

test('how much loss is there, and what is the round-trip time?', () => {
  const { stdout } = bedshark(['stats', capture('e-loss-server-side')])
  expect(stdout).toMatch(/Resends.*RTT\n +client +\d+ +[\d,]+ +23 .* ms\n +server +\d+ +[\d,]+ +52 .* ms\n/)
})
