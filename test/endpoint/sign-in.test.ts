// What needs no sign-in library. The rest runs in a network of its own, in test/shared/sign-in.
import { expect, test } from 'vitest'
import { Signer } from '../../src/endpoint/login/signer.ts'
import { readLogin } from '../../src/endpoint/login/login-packets.ts'
import { accountIdentity } from '../../src/endpoint/sign-in/identity.ts'
import { describeRefusal } from '../../src/endpoint/sign-in/services.ts'
import { scratch } from '../helpers/cli.ts'
import { Key, login, PLAYER, verified } from './mock-game.ts'
import { BIN, envAt, started } from './recorder.ts'

const bedshark = (...args: string[]) => started([process.execPath, BIN, ...args], { env: envAt(scratch('home')) }).exit

test.each([
  [2148916227, 'banned'],
  [2148916229, 'guardian'],
  [2148916233, 'no Xbox profile'],
  [2148916234, 'terms'],
  [2148916235, 'region'],
  [2148916236, 'proof of age'],
  [2148916237, 'playing time'],
  [2148916238, 'family'],
  [2148916999, 'HTTP 401, XErr 2148916999'],
])('XErr %i gets a sentence with "%s"', (XErr, words) => {
  expect(describeRefusal('xsts.auth.xboxlive.com', 401, { XErr })).toContain(words)
})

test.each([
  ['127.0.0.1:19140', 'play.example:19132'],
  ['https://127.0.0.1:19140:19140', 'https://play.example:19132:19132'],
])("the client's data with the address %s changes in three claims only", (given, sent) => {
  const key = new Key()
  const claims = (os: number, address: string, name: string) =>
    `{"Skin": {"DeviceOS": 1}, "DeviceOS" : ${os},\n"Id": 9223372036854775807, "ServerAddress":"${address}", "ThirdPartyName":"${name}"}`
  const credentials = { signer: new Signer(), gamertag: 'Stéve', token: key.sign({}), chain: [] }
  const original = { ...readLogin(login(2169, key))!, client: key.sign(claims(7, given, 'Älex')) }
  const { identity, client } = accountIdentity(credentials, 'play.example:19132', () => {}).signLogin(original)
  verified(client, credentials.signer.spki)
  expect(Buffer.from(client.split('.')[1], 'base64url').toString()).toBe(claims(12, sent, 'Stéve'))
  expect(JSON.parse(identity)).toEqual({ AuthenticationType: 0, Token: credentials.token })
})

test.each([766, 2169])('in protocol %i, only a client of another account gets a warning', (protocol) => {
  const warnings = [PLAYER.XUID, '1'].map((xid) => {
    const said: string[] = []
    const credentials = { signer: new Signer(), gamertag: null, token: new Key().sign({ xid }), chain: [] }
    accountIdentity(credentials, 'a:1', (line) => said.push(line)).signLogin(readLogin(login(protocol, new Key()))!)
    return said
  })
  expect(warnings).toEqual([[], [expect.stringContaining('not signed in to the same account')]])
})

test('sign-out with no token is no failure', async () => {
  expect(await bedshark('sign-out')).toEqual({ status: 0, stdout: 'No account is signed in.\n', stderr: '' })
})
