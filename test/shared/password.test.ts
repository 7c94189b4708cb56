import { expect, test } from 'vitest'
import { LAYERS } from '../../src/model/json.ts'
import { bedshark, shared } from '../helpers/cli.ts'

const CAPTURE = shared('cases/verdicts/password.pcap')
const PASSWORD = /hunter2|68 ?75 ?6e ?74 ?65 ?72 ?32/

test.each(['-V -x', '--ndjson -x', '-T fields -e command_request.command'])('%s hides a typed password', (flags) => {
  const args = [CAPTURE, '--layer', LAYERS.join(), ...flags.split(' ')]
  const { stdout } = bedshark(args)
  expect(stdout).toContain('/login [masked]')
  expect(stdout).not.toMatch(PASSWORD)
  expect(bedshark([...args, '--reveal']).stdout).toMatch(PASSWORD)
})

test('diff hides it too, also where a baseline holds it', () => {
  const input = bedshark([CAPTURE, '--ndjson', '--reveal']).stdout
  expect(bedshark(['diff', '-', CAPTURE], { input }).status).toBe(0)
  const { stdout } = bedshark(['diff', '-', CAPTURE], { input: input.replace('/login', '/register') })
  expect(stdout).toContain('/register [masked]')
  expect(stdout).not.toMatch(PASSWORD)
})
