import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { describe, test } from 'vitest'
import { records } from '../../helpers/cli.ts'
import { readPage } from '../../helpers/doc-commands.ts'
import { CLIENT_DATA, PLAYER } from '../../endpoint/mock-game.ts'
import { portOf, type Started } from '../../endpoint/recorder.ts'
import { logsIn } from '../record/joins.ts'
import { ACCOUNT, ISSUER, USER_CODE, type Scenario } from './account.ts'
import { HOSTS, world } from './world.ts'

type World = Awaited<ReturnType<typeof world>>

const CHAIN = { version: '1.21.50', protocol: 766 }
const TOKEN = { version: '1.26.45', protocol: 2169 }
const SIGN_IN = ['record', '127.0.0.1', '--sign-in', '--listen', '0']
const SIGNED_IN = `signed in as ${ACCOUNT.displayName}`

/** A run that signs in and stops. */
const signIn = ({ bedshark }: World) => bedshark(...SIGN_IN, '--', 'true').exit
const lastLine = (text: string) => text.trimEnd().split('\n').at(-1)
const codesAskedFor = ({ logged }: World) => logged('request').filter((place) => place.includes('connect')).length

async function serve({ peer }: World, ...ends: object[]) {
  const server = peer('server', { ends })
  await server.prints(/listening/)
  return server
}

/** What the client logged of each join. */
async function join({ peer }: World, ...ends: { recorder: Started; transport: string; protocol: number }[]) {
  const ports = await Promise.all(ends.map(({ recorder }) => portOf(recorder)))
  const joins = ends.map(({ transport, protocol }, index) => ({ transport, protocol, port: ports[index] }))
  return logsIn((await peer('client', { ends: joins }).exit).stdout)
}

// Most of these wait for a process or a deadline. Each also checks, as it ends, that no token has leaked.
describe.concurrent('record --sign-in', () => {
  test('a service that hangs is given up, and Ctrl-C ends the wait for it or for the code', async (context) => {
    const { expect } = context
    const place = await world(context, { user: 'is away' })
    const waiting = place.bedshark(...SIGN_IN)
    await waiting.prints(/enter the code/)
    // The mock has logged it by now, but its pipe may be read after the other.
    await place.mock.prints(/"name":"login.live.com"/, 'stdout')
    expect(place.logged('name')).toContain('login.live.com')
    expect((await place.start('ss', '-Hlntu').exit).stdout.match(/:\d+ /g)!.sort()).toEqual([':443 ', ':53 '])
    await waiting.stop()

    place.play({ fault: { at: 'playfab' } })
    const interrupted = place.bedshark(...SIGN_IN)
    await place.mock.prints(/"hanging"/, 'stdout')
    await interrupted.stop()
    expect([waiting.child.signalCode, interrupted.child.signalCode]).toEqual(['SIGINT', 'SIGINT'])
    const { status, stderr } = await signIn(place)
    expect([status, lastLine(stderr)]).toEqual([
      2,
      'bedshark: could not sign in: 20ca2.playfabapi.com has not answered in 15 seconds',
    ])
  })

  test("bedrock-protocol's server admits the account, on both transports, by the chain and by the token", async (context) => {
    const { expect } = context
    const place = await world(context)
    const ends = ['raknet', 'nethernet']
      .flatMap((transport) => [CHAIN, TOKEN].map((release) => ({ transport, ...release })))
      .map((end, index) => ({ ...end, port: 19_200 + index }))
    const server = await serve(place, ...ends)
    for (const [index, end] of ends.entries()) {
      const { port, transport } = end
      const flags = ['--sign-in', '--listen', '0', '-w', `${port}.pcapng`, '--ndjson', '--reveal']
      const recorder = place.bedshark('record', `play.example:${port}`, ...flags)
      const joins = await join(place, { ...end, recorder })
      const { status, stdout } = await recorder.stop()
      expect({ status, joins }, server.printed.stdout.slice(-200)).toMatchObject({
        status: 0,
        joins: [{ isAdmitted: true }],
      })
      expect(logsIn(server.printed.stdout)[index]).toMatchObject({
        port,
        authenticated: true,
        method: end.protocol === CHAIN.protocol ? 'legacy' : 'oidc',
        name: ACCOUNT.displayName,
        xuid: ACCOUNT.XUID,
        ...(transport === 'nethernet' && { domain: ISSUER, hasOneKey: true }),
        clientData: CLIENT_DATA.replace(PLAYER.displayName, ACCOUNT.displayName).replace(
          /}$/,
          `,"DeviceOS": 12,"ServerAddress": "play.example:${port}"}`,
        ),
      })
      // Every line is JSON, although the library prints. The Login is the client's own.
      const listed = stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
      expect(JSON.stringify(listed.find(({ name }) => name === 'login'))).toContain(PLAYER.XUID)
      expect(records(place.file(`${port}.pcapng`), '-Y', 'disconnect')).toHaveLength(1)
    }
    expect(codesAskedFor(place)).toBe(1)
  })

  test('without the flag it looks up no name and suggests the flag; with it, a refusal quotes no token', async (context) => {
    const { expect } = context
    const place = await world(context)
    const ends = ['raknet', 'nethernet'].map((transport, index) => ({ transport, ...CHAIN, port: 19_200 + index }))
    await serve(place, ...ends, { ...ends[0], port: 19_202, quotesLogin: true })
    for (const end of ends) {
      const recorder = place.bedshark('record', `127.0.0.1:${end.port}`, '--listen', '0', '--follow')
      expect(await join(place, { ...end, recorder })).toMatchObject([{ isAdmitted: false }])
      expect((await recorder.stop()).stderr).toMatch(
        /refused it with .* requires sign-in, so record with --sign-in, or /,
      )
    }
    expect([place.logged('name'), place.logged('request')]).toEqual([[], []])

    const recorder = place.bedshark('record', '127.0.0.1:19202', '--sign-in', '--listen', '0', '-w', 'quoted.pcapng')
    const [{ last }] = await join(place, { ...ends[0], recorder })
    expect(last).toMatch(/Not allowed: .*\.\*{100,}\.\*{128}"/)
    expect((await recorder.stop()).stderr).not.toContain('record with --sign-in')
  })

  test("the manual's command follows a transfer, and renews a token that is about to expire", async (context) => {
    const { expect } = context
    const place = await world(context, { tokenSeconds: 200 })
    const end = { transport: 'nethernet', ...TOKEN }
    const transfer = { server_address: 'games.example', port: 19_133 }
    const server = await serve(place, { ...end, port: 19_132, transfer }, { ...end, port: 19_133 })
    const [signInCommand, signOutCommand] = [...readPage('docs/sign-in.md').matchAll(/^ *bedshark (.*)$/gm)]
    const recorder = place.bedshark(...signInCommand[1].split(' '))
    await portOf(recorder)
    place.play({})
    expect(await join(place, { ...end, recorder })).toMatchObject([{ isAdmitted: true }, { isAdmitted: true }])
    const { stderr } = await recorder.stop()
    expect(stderr).toContain('transferred it to "games.example:19133", so record follows it to 127.0.0.1:19133')
    expect(stderr).not.toMatch(/left the recording|wider than loopback/)
    const [, second] = logsIn(server.printed.stdout)
    expect(second).toMatchObject({ port: 19_133, authenticated: true, name: ACCOUNT.displayName })
    expect(JSON.parse(second.clientData).ServerAddress).toBe('games.example:19133')
    expect(records(place.file('join.pcapng'), '-Y', 'login')).toHaveLength(2)
    expect(place.logged('request').filter((each) => each.includes('multiplayer/session'))).toHaveLength(2)
    expect(codesAskedFor(place)).toBe(1)
    expect((await place.bedshark(signOutCommand[1]).exit).stdout).toBe(`Signed out: removed ${place.tokenFile}\n`)
  })

  test('it names its hosts, and asks for a code only when it has no token that is accepted', async (context) => {
    const { expect } = context
    const place = await world(context)
    const first = await signIn(place)
    expect(first).toMatchObject({ status: 0, stdout: '' })
    expect(first.stderr.split('\n').slice(0, 3)).toEqual([
      `bedshark: to sign in, bedshark will ask these hosts of Microsoft's: ${HOSTS.join(', ')}`,
      `bedshark: open https://www.microsoft.com/link in a browser, and enter the code ${USER_CODE}`,
      `bedshark: ${SIGNED_IN}; the server will see every client as this account`,
    ])
    expect([...new Set(place.logged('name'))]).toEqual(HOSTS)
    expect(place.logged('secret')).toContain(JSON.parse(readFileSync(place.tokenFile, 'utf8')).refresh_token)

    const asksForCode = async () => {
      const { stderr } = await signIn(place)
      expect(stderr).toContain(SIGNED_IN)
      expect(statSync(place.tokenFile).mode & 0o777).toBe(0o600)
      return stderr.includes(USER_CODE)
    }
    chmodSync(place.tokenFile, 0o644)
    expect(await asksForCode()).toBe(false)
    place.play({ isRefreshExpired: true })
    expect(await asksForCode()).toBe(true)
    place.play({})
    writeFileSync(place.tokenFile, '{"refresh_to')
    expect(await asksForCode()).toBe(true)

    const wide = place.bedshark('record', '127.0.0.1', '--sign-in', '--listen', '0.0.0.0:0')
    await wide.prints(/whoever can reach that address can join 127.0.0.1:19132 as your Microsoft account/)
    await wide.stop()
    expect(await place.bedshark('sign-out').exit).toMatchObject({ status: 0 })
    expect(existsSync(place.tokenFile)).toBe(false)
    mkdirSync(place.tokenFile)
    expect((await signIn(place)).stderr).toMatch(
      /sign-in.json: .*; so the next run will ask for a code again\n.*signed in/,
    )
  })

  test('a renewal that fails ends only that join, and one that hangs does not hold Ctrl-C up', async (context) => {
    const { expect } = context
    const place = await world(context, { tokenSeconds: 0 })
    const recorder = place.bedshark(...SIGN_IN)
    const ends = [{ transport: 'raknet', ...TOKEN, port: await portOf(recorder) }]
    place.play({ isRefreshExpired: true })
    place.peer('client', { ends })
    await recorder.prints(/the join failed at sign-in: .* start record again/)
    place.play({ fault: { at: 'oauth20_token' } })
    place.peer('client', { ends })
    await place.mock.prints(/"hanging"/, 'stdout')
    const { status, stderr } = await recorder.stop()
    expect([status, stderr.match(/enter the code/g)!.length]).toEqual([0, 1])
    expect(stderr).not.toContain('has not answered')
  })

  test('flags that do not go with it are refused before any request', async (context) => {
    const place = await world(context)
    for (const flags of [['--forward'], ['--drop', 'text'], ['--set', 'text.message=x'], ['--pace', '10']]) {
      const { status, stderr } = await place.bedshark(...SIGN_IN, ...flags).exit
      context
        .expect([status, stderr])
        .toEqual([2, context.expect.stringMatching(/^bedshark: .* does not go with .*\n$/)])
    }
    context.expect(place.logged('name')).toEqual([])
  })

  test('each failure ends with a sentence and status 2, before any file is made', async (context) => {
    const { expect } = context
    const place = await world(context)
    const faultAt = (at: string, status: number, reply: object | string = {}) => ({ fault: { at, status, reply } })
    const failures: [Scenario, string][] = [
      [{ user: 'declines' }, 'the code was declined in the browser'],
      [{ user: 'is away', codeSeconds: 0.2 }, 'the code expired before it was entered'],
      [faultAt('oauth20_token', 400, { error: 'expired_token' }), 'the code expired before it was entered'],
      [
        faultAt('oauth20_connect', 400, { error: 'invalid_client' }),
        'login.live.com refused with HTTP 400, invalid_client',
      ],
      [faultAt('xsts', 401, { XErr: 2148916233 }), 'the account has no Xbox profile; create one'],
      [faultAt('oauth20_token', 503), 'login.live.com refused with HTTP 503; try again later'],
      [faultAt('playfab', 403), '20ca2.playfabapi.com refused with HTTP 403'],
      [faultAt('playfab', 200), '20ca2.playfabapi.com gave an answer that cannot be used'],
      [faultAt('user.auth', 200, '<html>'), 'user.auth.xboxlive.com gave an answer that cannot be used'],
      [faultAt('multiplayer/session', 200), 'minecraft-services.net gave an answer that cannot be used'],
      [{ fault: { at: 'user.auth', status: 307, reply: {}, location: 'https://other.example/' } }, 'HTTP 307'],
    ]
    for (const [scenario, sentence] of failures) {
      place.play(scenario)
      const { status, stdout, stderr } = await place.bedshark(...SIGN_IN, '-w', 'none.pcapng').exit
      expect({ status, stdout, line: lastLine(stderr) }).toEqual({
        status: 2,
        stdout: '',
        line: expect.stringContaining(sentence),
      })
    }
    expect(codesAskedFor(place)).toBe(5)
    expect(existsSync(place.file('none.pcapng'))).toBe(false)
    expect(HOSTS).toEqual(expect.arrayContaining(place.logged('name')))

    // Current servers need no chain.
    place.play(faultAt('multiplayer.minecraft.net', 429))
    expect((await signIn(place)).stderr).toMatch(
      /it has no chain: .* HTTP 429; there were too many sign-ins.*\n.*signed in as/,
    )
    await place.mock.stop('SIGKILL')
    expect(lastLine((await signIn(place)).stderr)).toMatch(
      /could not sign in: login.live.com cannot be reached \(E\w+\)$/,
    )
  })
})
