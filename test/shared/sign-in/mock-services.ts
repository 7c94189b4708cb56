// A stand-in for Microsoft's sign-in and for a name server: mock-services.ts FOLDER. Run it only inside a network namespace.
// It checks the shape of each request, and prints a line of JSON for each name, request, issued secret and misshapen request.
// FOLDER has its certificate, and `scenario.json`, which is read at each request.
import assert from 'node:assert/strict'
import crypto from 'node:crypto'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Key } from '../../endpoint/mock-game.ts'
import { ACCOUNT, ISSUER, USER_CODE, type Scenario } from './account.ts'

const CLIENT_ID = '00000000441cc96b'
const SCOPE = 'service::user.auth.xboxlive.com::MBI_SSL'
const PARTIES = { playFab: 'https://b980a380.minecraft.playfabapi.com/', chain: 'https://multiplayer.minecraft.net/' }
const USER_HASH = '1234567890'

const read = (name: string) => readFileSync(join(process.argv[2], name), 'utf8')
const log = (event: object) => console.log(JSON.stringify(event))
const now = () => Math.floor(Date.now() / 1000)
const tomorrow = () => new Date(Date.now() + 86_400_000).toISOString()
const [root, intermediate] = [new Key(), new Key()]
const rsa = crypto.generateKeyPairSync('rsa', { modulusLength: 2048 })

const kinds = new Map<string, string>()
function issue(kind: string, secret = crypto.randomBytes(24).toString('hex')): string {
  kinds.set(secret, kind)
  log({ secret })
  return secret
}
const expectIssued = (kind: string, secret: string, prefix = '') =>
  assert(secret.startsWith(prefix) && kinds.get(secret.slice(prefix.length)) === kind, `not a ${kind}`)
const expectXsts = (party: string, header: string) => expectIssued(party, header, `XBL3.0 x=${USER_HASH};`)

function expectPublicKey(spki: string) {
  const key = crypto.createPublicKey({ key: Buffer.from(spki, 'base64'), format: 'der', type: 'spki' })
  assert.equal(key.asymmetricKeyDetails!.namedCurve, 'secp384r1')
}

/** Xbox's `Signature` header: a version, a time, and a signature of those and the request by the proof key. */
function expectSigned({ path, body, headers }, proofKey) {
  const header = Buffer.from(headers.signature, 'base64')
  const parts = [header.subarray(0, 4), header.subarray(4, 12), 'POST', path, '', body]
  const signed = Buffer.concat(parts.flatMap((part) => [Buffer.from(part), Buffer.of(0)]))
  const key = { key: proofKey, format: 'jwk', dsaEncoding: 'ieee-p1363' } as const
  assert(crypto.verify('sha256', signed, key, header.subarray(12)), 'the signature is wrong')
}

const xboxToken = (kind: string) => ({
  Token: issue(kind),
  NotAfter: tomorrow(),
  DisplayClaims: { xui: [{ uhs: USER_HASH }] },
})
const accountTokens = () => ({ access_token: issue('access'), refresh_token: issue('refresh'), expires_in: 86_400 })
let polls = 0
let deviceKey: object

const ROUTES: Record<string, (request: any, scenario: Scenario) => object> = {
  'login.live.com/oauth20_connect.srf'({ form }, { codeSeconds = 900 }) {
    assert.deepEqual(form, { scope: SCOPE, client_id: CLIENT_ID, response_type: 'device_code' })
    polls = 0
    const codes = { user_code: USER_CODE, device_code: issue('device code') }
    return { ...codes, verification_uri: 'https://www.microsoft.com/link', interval: 0.05, expires_in: codeSeconds }
  },
  'login.live.com/oauth20_token.srf'({ form }, { user = 'accepts', isRefreshExpired }) {
    assert.equal(form.client_id, CLIENT_ID)
    if (form.grant_type === 'refresh_token') {
      assert.equal(form.scope, SCOPE)
      expectIssued('refresh', form.refresh_token)
      kinds.delete(form.refresh_token)
      return isRefreshExpired ? { error: 'invalid_grant', error_description: form.refresh_token } : accountTokens()
    }
    assert.equal(form.grant_type, 'urn:ietf:params:oauth:grant-type:device_code')
    expectIssued('device code', form.device_code)
    if (++polls === 1 || user === 'is away') return { error: 'authorization_pending' }
    return user === 'declines' ? { error: 'authorization_declined' } : accountTokens()
  },
  'user.auth.xboxlive.com/user/authenticate'({ json }) {
    assert.deepEqual([json.RelyingParty, json.Properties.AuthMethod], ['http://auth.xboxlive.com', 'RPS'])
    expectIssued('access', json.Properties.RpsTicket, 't=')
    return xboxToken('user')
  },
  'device.auth.xboxlive.com/device/authenticate'(request) {
    const { DeviceType, ProofKey } = request.json.Properties
    assert.equal(DeviceType, 'Nintendo')
    expectSigned(request, (deviceKey = ProofKey))
    return xboxToken('device')
  },
  'title.auth.xboxlive.com/title/authenticate'(request) {
    expectIssued('access', request.json.Properties.RpsTicket, 't=')
    expectIssued('device', request.json.Properties.DeviceToken)
    expectSigned(request, deviceKey)
    return xboxToken('title')
  },
  'xsts.auth.xboxlive.com/xsts/authorize'(request) {
    const { RelyingParty, Properties } = request.json
    assert(Object.values(PARTIES).includes(RelyingParty))
    expectIssued('user', Properties.UserTokens[0])
    expectIssued('device', Properties.DeviceToken)
    expectIssued('title', Properties.TitleToken)
    expectSigned(request, deviceKey)
    return xboxToken(RelyingParty)
  },
  '20ca2.playfabapi.com/Client/LoginWithXbox'({ json }) {
    assert.equal(json.TitleId, '20CA2')
    expectXsts(PARTIES.playFab, json.XboxToken)
    return { data: { SessionTicket: issue('ticket'), EntityToken: { TokenExpiration: tomorrow() } } }
  },
  'authorization.franchise.minecraft-services.net/api/v1.0/session/start'({ json }) {
    expectIssued('ticket', json.user.token)
    // The library's default is 1.20.62.
    assert.match(json.device.gameVersion, /^1\.(2[6-9]|[3-9]\d)\.\d+$/)
    return { result: { authorizationHeader: `MCToken ${issue('session')}`, validUntil: tomorrow() } }
  },
  'authorization.franchise.minecraft-services.net/api/v1.0/multiplayer/session/start'(
    { json, headers },
    { tokenSeconds = 14_400 },
  ) {
    expectIssued('session', headers.authorization, 'MCToken ')
    expectPublicKey(json.publicKey)
    const player = { cpk: json.publicKey, xid: ACCOUNT.XUID, xname: ACCOUNT.displayName }
    const validity = { iss: ISSUER, aud: 'api://auth-minecraft-services/multiplayer', exp: now() + tokenSeconds }
    const signed = [
      { alg: 'RS256', kid: 'mock' },
      { ...player, ...validity },
    ]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.')
    const signature = crypto.sign('sha256', Buffer.from(signed), rsa.privateKey).toString('base64url')
    return { result: { signedToken: issue('token', `${signed}.${signature}`) } }
  },
  'multiplayer.minecraft.net/authentication'({ json: { identityPublicKey }, headers }) {
    expectXsts(PARTIES.chain, headers.authorization)
    expectPublicKey(identityPublicKey)
    const validity = { iss: 'Mojang', nbf: now() - 60, exp: now() + 86_400 }
    const chain = [
      root.sign({ ...validity, certificateAuthority: true, identityPublicKey: intermediate.spki }),
      intermediate.sign({ ...validity, identityPublicKey, extraData: ACCOUNT }),
    ]
    return { chain: chain.map((link) => issue('link', link)) }
  },

  // Servers find the key of the tokens through these three.
  'client.discovery.minecraft-services.net/api/v1.0/discovery/': () => ({
    result: { serviceEnvironments: { auth: { prod: { issuer: ISSUER, serviceUri: ISSUER } } } },
  }),
  'authorization.franchise.minecraft-services.net/.well-known/openid-configuration': () => ({
    issuer: ISSUER,
    jwks_uri: `${ISSUER}.well-known/keys`,
    id_token_signing_alg_values_supported: ['RS256'],
  }),
  'authorization.franchise.minecraft-services.net/.well-known/keys': () => ({
    keys: [{ ...rsa.publicKey.export({ format: 'jwk' }), use: 'sig', kid: 'mock' }],
  }),
}

const https = createServer({ key: read('key.pem'), cert: read('certificate.pem') }, async (request, response) => {
  const { headers, method } = request
  const [path, body] = [request.url!.split('?')[0], await text(request)]
  const scenario: Scenario = JSON.parse(read('scenario.json'))
  const place = headers.host + path
  log({ request: place })
  const { at, status = 200, reply, location } = scenario.fault ?? {}
  if (at !== undefined && place.includes(at)) {
    // A real service's error can quote the request, and so a token.
    const quoting = typeof reply === 'string' ? reply + body : JSON.stringify({ ...reply, Message: body })
    if (reply === undefined) log({ hanging: place })
    else response.writeHead(status, location ? { location } : {}).end(quoting)
    return
  }
  try {
    const isForm = headers['content-type'] === 'application/x-www-form-urlencoded'
    const json = method === 'POST' && !isForm ? JSON.parse(body) : null
    const form = isForm ? Object.fromEntries(new URLSearchParams(body)) : null
    const route = Object.keys(ROUTES).find((start) => place.startsWith(start))!
    const answer = ROUTES[route]({ path, body, headers, json, form }, scenario)
    response
      .writeHead('error' in answer ? 400 : 200, { 'content-type': 'application/json' })
      .end(JSON.stringify(answer))
  } catch (error) {
    log({ misshapen: `${place}: ${error}` })
    response.writeHead(400).end()
  }
})

/** Every name is 127.0.0.1. */
const dns = createSocket('udp4').on('message', (query, { port, address }) => {
  const labels: string[] = []
  let at = 12
  for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]))
  log({ name: labels.join('.') })
  const answers = query.readUInt16BE(at + 1) === 1 ? ['c00c000100010000003c00047f000001'] : []
  const header = Buffer.from(`81800001000${answers.length}00000000`, 'hex')
  const parts = [query.subarray(0, 2), header, query.subarray(12, at + 5), Buffer.from(answers.join(''), 'hex')]
  dns.send(Buffer.concat(parts), port, address)
})

await Promise.all([once(https.listen(443, '127.0.0.1'), 'listening'), once(dns.bind(53, '127.0.0.1'), 'listening')])
console.error(`listening with the root key ${root.spki}`)
