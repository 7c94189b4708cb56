// A network with no way out, in which Microsoft's names lead to the mock. The product runs in it unchanged: each program
// has a resolv.conf of its own, and trusts the mock's certificate through Node's NODE_EXTRA_CA_CERTS.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TestContext } from 'vitest'
import { BIN, ROOT, scratch } from '../../helpers/cli.ts'
import type { Started } from '../../endpoint/recorder.ts'
import { logsIn } from '../record/joins.ts'
import { namespace } from '../record/namespace.ts'
import type { Scenario } from './account.ts'

/** From the library's Constants.js, in the order of the requests. */
export const HOSTS = [
  'login.live.com',
  ...['user', 'device', 'title', 'xsts'].map((name) => `${name}.auth.xboxlive.com`),
  '20ca2.playfabapi.com',
  'authorization.franchise.minecraft-services.net',
  'multiplayer.minecraft.net',
]
const WITH_RESOLVER = ['unshare', '--mount', 'sh', '-ec', 'mount --bind "$0" /etc/resolv.conf; exec "$@"']
let worlds = 0

/** When the test ends, it fails if a request was misshapen, or if an issued secret is in anything that bedshark wrote. */
export async function world({ expect, onTestFinished }: TestContext, scenario: Scenario = {}) {
  const home = scratch(`world-${++worlds}`)
  const file = (name: string) => join(home, name)
  const play = (next: Scenario) => writeFileSync(file('scenario.json'), JSON.stringify(next))
  mkdirSync(home, { recursive: true })
  play(scenario)
  writeFileSync(file('resolv.conf'), 'nameserver 127.0.0.1\n')
  const names = [...HOSTS, 'client.discovery.minecraft-services.net'].map((host) => `DNS:${host}`).join()
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock -addext subjectAltName=${names} -keyout key.pem -out certificate.pem`
  execFileSync('openssl', request.split(' '), { cwd: home, stdio: 'ignore' })

  const net = await namespace(home)
  const start = (...command: string[]) =>
    net.start([
      ...WITH_RESOLVER,
      file('resolv.conf'),
      'env',
      `NODE_EXTRA_CA_CERTS=${file('certificate.pem')}`,
      ...command,
    ])
  const mock = net.script('shared/sign-in/mock-services.ts', home)
  const logged = (key: string): string[] => logsIn(mock.printed.stdout).flatMap((event) => event[key] ?? [])
  const runs: Started[] = []
  const captures: string[] = []
  /** DEBUG makes the library print the tokens. */
  const bedshark = (...args: string[]) => {
    runs.push(start('env', '-C', home, 'DEBUG=prismarine-auth', process.execPath, BIN, ...args))
    if (args.includes('-w')) captures.push(file(args[args.indexOf('-w') + 1]))
    return runs.at(-1)!
  }

  onTestFinished(async () => {
    await net.close()
    const written = runs.flatMap(({ printed }) => [printed.stdout, printed.stderr])
    for (const capture of captures.filter(existsSync)) {
      const dissected = execFileSync(process.execPath, [BIN, capture, '--ndjson', '--reveal', '-x'], { stdio: 'pipe' })
      written.push(readFileSync(capture, 'latin1'), dissected.toString())
    }
    // A JWT's header is no secret.
    const parts = logged('secret').flatMap((secret) => secret.split('.').slice(-2))
    const forms = parts.flatMap((part) => [part, Buffer.from(part).toString('hex')])
    expect(forms.filter((form) => written.some((text) => text.includes(form)))).toEqual([])
    expect(logged('misshapen')).toEqual([])
  })

  const [, rootKey] = await mock.prints(/root key (\S+)\n/)
  const peer = (role: string, options: object) => {
    const script = join(ROOT, 'test/peers/endpoints/sign-in-peer.ts')
    return start(process.execPath, '--import', 'tsx', script, role, JSON.stringify({ rootKey, ...options }))
  }
  return { file, play, start, mock, logged, bedshark, peer, tokenFile: file('bedshark/sign-in.json') }
}
