import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { run } from '../helpers/checkout.ts'
import { ROOT, shared } from '../helpers/cli.ts'
import { MISLOGGED, MISLOGGED_IN_422 } from '../helpers/truth.ts'

const OF_422 = 'raknet/d-1.16.201-cfb8.pcap'
const RAKNET = readdirSync(shared('captures/raknet'))
  .map((name) => `raknet/${name}`)
  .filter((path) => /\.pcap(ng)?$/.test(path) && path !== OF_422)

const except = (paths: string[]) => paths.flatMap((path) => ['--except', path])

test.each([
  ['RakNet', RAKNET, [], 34],
  ['RakNet in protocol 422', [OF_422], except(MISLOGGED_IN_422), 1],
  ['RakNet with private keys', ['raknet'], ['--pem', ...except(MISLOGGED_IN_422)], 4],
  ['NetherNet', ['nethernet'], [], 12],
  ['NetherNet with embedded secrets', ['nethernet/embedded-secrets.pcapng'], ['--no-keys'], 1],
])('%s gives the packets and fields that the endpoints logged', async (_, paths, flags, captures) => {
  const targets = paths.map((path) => shared(`captures/${path}`))
  const { stdout } = await run(
    shared('tools/check-truth'),
    ['--fields', ...except(MISLOGGED), ...flags, ...targets],
    ROOT,
  )
  expect(stdout).toContain(`${captures} of ${captures} captures right`)
})
