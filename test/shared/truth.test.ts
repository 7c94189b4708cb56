import { expect, test } from 'vitest'
import { run } from '../helpers/checkout.ts'
import { ROOT, shared } from '../helpers/cli.ts'

test.each([
  ['raknet', [], 35],
  ['raknet', ['--pem'], 4],
  ['nethernet', [], 12],
  ['nethernet/embedded-secrets.pcapng', ['--no-keys'], 1],
])('%s %j gives the packets and fields that the endpoints logged', async (path, flags, captures) => {
  const { stdout } = await run(shared('tools/check-truth'), ['--fields', ...flags, shared(`captures/${path}`)], ROOT)
  expect(stdout).toContain(`${captures} of ${captures} captures right`)
})
