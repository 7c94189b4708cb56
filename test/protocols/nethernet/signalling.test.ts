import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../../src/support/limits.ts'
import { udpFrame } from '../../helpers/frames.ts'
import {
  discovery,
  discoveryResponse,
  hex,
  identityLine,
  join as concat,
  lanSignal,
  sdp,
  signInToken,
  uintLe,
} from '../../helpers/nethernet-wire.ts'
import { Join, TcpConnection } from '../../helpers/nethernet.ts'
import { trials } from '../../helpers/scale.ts'
import { dissect } from './dissect.ts'

const PASSWORD = 'Zm9vYmFyYmF6cXV4MTIzNDU2'
const TOKEN = signInToken({ xname: 'Alex', xid: '2535400000000000', groups: [1, null], inner: signInToken({ a: 1 }) })
const CANDIDATE = 'candidate:1 1 udp 2122260223 192.0.2.11 50000 typ srflx raddr 10.0.0.2 rport 9'
const OFFER = sdp('cli1', PASSWORD, identityLine(TOKEN), `a=${CANDIDATE}`, 'a=setup:actpass')
const ANSWER = sdp('srv1', PASSWORD, 'a=setup:active')
/** A piece from inside each credential, as it travels and as it is once unwrapped. */
const SECRETS = [PASSWORD.slice(2, -2), TOKEN.slice(-60, -30), identityLine(TOKEN).slice(400, 430)]

const fromClient = (bytes: Buffer) => udpFrame('192.0.2.11:7551', '192.0.2.10:7551', bytes)
const fromServer = (bytes: Buffer) => udpFrame('192.0.2.10:7551', '192.0.2.11:7551', bytes)
const clientSays = (text: string) => fromClient(lanSignal(11n, 2n ** 64n - 1n, text))
const serverSays = (text: string) => fromServer(lanSignal(2n ** 64n - 1n, 11n, text))

const post = (body: string, headers = '') =>
  `POST /v1/join/11 HTTP/1.1\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`
const reply = (body: string, status = '200 OK') => `HTTP/1.1 ${status}\r\nContent-Length: ${body.length}\r\n\r\n${body}`

function exchange(request: string, response: string): Buffer[] {
  const tcp = new TcpConnection()
  return [...tcp.connect(), ...tcp.write('c2s', request), ...tcp.write('s2c', response), ...tcp.close('s2c')]
}

const story = (frames: Parameters<typeof dissect>[0]) =>
  dissect(frames).records.map(({ name, direction, problems }) =>
    [direction, name, ...problems.map(({ code }) => code)].filter(Boolean).join(' '),
  )

describe('LAN discovery', () => {
  const NAMES = concat(hex('01'), 'S', hex('01'), 'L')
  const COMMON = { server_name: 'S', level_name: 'L', game_type: 'creative', players: 2, max_players: 10 }
  const MODES = { ...COMMON, editor_world: false, hardcore: true }
  const AUTH = { ...MODES, accepts_online_auth: true, accepts_self_signed_auth: false }
  const ROUTE = { transport_layer: 'nethernet', connection_type: 'lan_signalling' }

  test.each([
    [3, concat(NAMES, hex('01000000 02000000 0a000000 00 01 02000000')), { ...MODES, transport_layer: 'nethernet' }],
    [4, concat(NAMES, hex('02 02000000 0a000000 00 01 04 08')), { ...MODES, ...ROUTE }],
    [4, concat(NAMES, hex('02 02000000 0a000000 00 01')), MODES],
    [5, concat(NAMES, hex('02 02000000 0a000000 00 01 01 00 04 08')), { ...AUTH, ...ROUTE }],
    [6, concat(NAMES, hex('02 02000000 0a000000 00 01 01 00 016e 04 08')), { ...AUTH, nonce: 'n', ...ROUTE }],
    [
      7,
      hex('0153 f221 0131 014c 04 14 02 00 01 01 00 016e 08'),
      { ...AUTH, protocol: 2169, game_version: '1', nonce: 'n', connection_type: 'lan_signalling' },
    ],
    [9, hex('abcd'), { unknown_bytes: 'abcd' }],
  ])('reads server data of version %i', (version, data, fields) => {
    const { records, codes } = dissect([fromServer(discoveryResponse(10n, concat(Buffer.of(version), data)))])
    expect([records[0].fields.server_data, codes]).toEqual([{ version, ...fields }, []])
  })

  test('is found on any port, and a ping is no signal', () => {
    const frames = [udpFrame('10.0.0.1:1', '10.0.0.2:2', discovery(0, 5n)), clientSays('Ping'), clientSays('')]
    expect(story(frames)).toEqual(['discovery_request', 'discovery_message', 'discovery_message'])
  })

  test('reports a wrong HMAC, and server data that is short or not hex', () => {
    const forged = lanSignal(1n, 2n, 'CONNECTERROR 1 2')
    forged[0] ^= 1
    const notHex = discovery(1, 10n, concat(uintLe(4, 2), 'zz'))
    expect(story([forged, notHex, discoveryResponse(10n, hex('0605'))].map(fromServer))).toEqual([
      'discovery_message discovery.bad_hmac',
      'discovery_response discovery.malformed',
      'discovery_response discovery.malformed',
    ])
  })

  test('ties its signals, one longer than it declares, to the connection that follows', () => {
    const offer = `${OFFER}a=x:${'y'.repeat(500)}\r\na=sctp-port:5000\r\n`
    const signals = [clientSays(`CONNECTREQUEST 77 ${offer}`), serverSays(`CONNECTRESPONSE 77 ${ANSWER}`)]
    const frames = [...signals, clientSays(`CANDIDATEADD 77 ${CANDIDATE}`), ...new Join().open().frames]
    const { records, connections, named } = dissect(frames)
    expect(records.every(({ connection, direction }) => connection === 1 && direction !== null)).toBe(true)
    expect(connections).toMatchObject([{ transport: 'nethernet', sides: [{ endpoint: { port: 50000 } }, {}] }])
    const candidate = { foundation: '1', component: 1, transport: 'udp', priority: 2122260223, address: '192.0.2.11' }
    const rest = { port: 50000, type: 'srflx', related_address: '10.0.0.2', related_port: 9 }
    expect(named('candidate_add')[0].fields).toEqual({ connection_id: '77', ...candidate, ...rest })
    expect(named('connect_request')[0].fields).toMatchObject({
      ice_ufrag: 'cli1',
      ice_pwd: '[masked]',
      sctp_port: 5000,
      identity: { token: '[masked]', claims: { xname: 'Alex', groups: [1, null], inner: '[masked]' } },
      candidates: [{ ...candidate, ...rest }],
    })
  })

  test('reads the whole lines of a signal that the capture cut', () => {
    const bytes = clientSays(`CONNECTREQUEST 77 ${OFFER}`)
    const { codes, named } = dissect([{ bytes: bytes.subarray(0, 220), wireLength: bytes.length }])
    expect([codes, named('connect_request')[0].fields.ice_ufrag]).toEqual([['capture.cut'], 'cli1'])
  })

  test('names the error of a join that is refused', () => {
    const { named } = dissect([clientSays(`CONNECTREQUEST 77 ${OFFER}`), serverSays('CONNECTERROR 77 37')])
    expect(named('connect_error')).toMatchObject([
      { connection: 1, direction: 's2c', fields: { error: 'identity_refused' } },
    ])
  })

  test.each(['nonsense', 'CONNECTERROR 1 x', 'CANDIDATEADD 1 x', 'CONNECTREQUEST 1 v=0'])('reports "%s"', (text) => {
    expect(dissect([clientSays(text)]).codes).toEqual(['signal.malformed'])
  })
})

describe('HTTP signalling', () => {
  const JOIN = ['c2s http_request', 'c2s connect_request', 's2c http_response', 's2c connect_response']

  test('gives the same signals however TCP splits, repeats and reorders them', () => {
    const chunked = [ANSWER.slice(0, 30), ANSWER.slice(30), ''].map(
      (part) => `${part.length.toString(16)}\r\n${part}\r\n`,
    )
    const responses = [
      reply(ANSWER),
      `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${chunked.join('')}`,
      `HTTP/1.0 200 OK\r\n\r\n${ANSWER}`,
    ]
    const size = fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 1448 }))
    const delays = fc.infiniteStream(fc.array(fc.nat(10), { minLength: 1, maxLength: 2 }))
    const property = fc.property(
      size,
      delays,
      fc.constantFrom(...responses),
      fc.constantFrom(0, 2 ** 32 - 400),
      (bytes, delay, response, start) => {
        const tcp = new TcpConnection(undefined, undefined, start)
        const shaken = (frames: Buffer[]) =>
          frames
            .flatMap((frame, index) => delay.next().value.map((by: number) => ({ frame, time: index + by })))
            .sort((a, b) => a.time - b.time)
            .map(({ frame }) => frame)
        const frames = [...tcp.connect(), ...shaken(tcp.write('c2s', post(OFFER), bytes))]
        frames.push(...shaken([...tcp.write('s2c', response, bytes), ...tcp.close('s2c')]))
        const { records, codes } = dissect(frames, '', { reveal: true })
        expect([records.map(({ fields }) => fields.sdp), codes]).toEqual([[undefined, OFFER, undefined, ANSWER], []])
      },
    )
    fc.assert(property, { seed: 19132, numRuns: trials(60) })
  })

  test('is read without its SYN, after a GET and an interim response, and ties the ICE checks that follow', () => {
    const tcp = new TcpConnection()
    const { records, connections, named } = dissect([
      ...tcp.write('c2s', 'GET /v1/join HTTP/1.1\r\n\r\n'),
      ...tcp.write('s2c', reply('{"name":"S","maxPlayers":8}')),
      ...tcp.write('c2s', post(OFFER)),
      ...tcp.write('s2c', `HTTP/1.1 100 Continue\r\n\r\n${reply(ANSWER)}`),
      ...new Join().check().frames,
    ])
    expect(named('http_response')[0].fields.server_data).toEqual({ server_name: 'S', max_players: 8 })
    expect([connections.length, named('connect_response').length]).toEqual([1, 1])
    expect(records.slice(2).every(({ connection }) => connection === 1)).toBe(true)
  })

  test('shows a refusal on the side of the server', () => {
    expect(dissect(exchange(post(OFFER), reply('16'))).records.at(-1)).toMatchObject({
      direction: 's2c',
      fields: { error: 'incoming_connection_ignored' },
    })
    expect(dissect(exchange(post(OFFER), reply('server is full', '503 Busy'))).records.at(-1)).toMatchObject({
      direction: 's2c',
      fields: { status: 503, body: 'server is full' },
    })
  })

  test('says so when the capture lacks a segment, and still reads the answer', () => {
    const tcp = new TcpConnection()
    const frames = [
      ...tcp.connect(),
      ...tcp.write('c2s', post(OFFER), 300).toSpliced(1, 1),
      ...tcp.write('s2c', reply(ANSWER)),
    ]
    expect(story(frames)).toEqual(JOIN.with(0, 'c2s http_request signal.incomplete'))
  })

  test('calls a cut segment cut', () => {
    const frames = exchange(post(OFFER), reply(ANSWER)).map((bytes) => ({
      bytes: bytes.subarray(0, 300),
      wireLength: bytes.length,
    }))
    expect(story(frames)).toEqual(JOIN.with(0, 'c2s http_request capture.cut'))
  })

  test.each(['Content-Length: -5\r\n\r\nabc', 'Transfer-Encoding: chunked\r\n\r\n-fffffffff\r\nabc\r\n', 'a\rb\r\n'])(
    'reports a request that goes on with %j',
    (rest) => {
      expect(story(exchange(`POST /v1/join/1 HTTP/1.1\r\n${rest}`, ''))).toEqual(['c2s http_request signal.malformed'])
    },
  )

  test('gives up a message at its limit', () => {
    expect(dissect(exchange(post('x'.repeat(2 * LIMITS.signalBytes)), '')).codes).toEqual(['limit.state'])
  })

  test('leaves other TCP alone', () => {
    expect(story(exchange('GET /v1/other HTTP/1.1\r\n\r\n', reply('16')))).toEqual([])
  })
})

describe('credentials', () => {
  const leaks = (frames: Buffer[], reveal = false) => {
    const shown = JSON.stringify(dissect(frames, '', { reveal }).records)
    return SECRETS.filter((secret) => shown.includes(secret) || shown.includes(Buffer.from(secret).toString('hex')))
  }

  test.each([
    ['an offer', [clientSays(`CONNECTREQUEST 1 ${OFFER}`)]],
    ['an unknown signal', [clientSays(`RENEGOTIATE 1 ${OFFER}`)]],
    ['a broken signal', [clientSays(OFFER)]],
    ['an error', [clientSays(`CONNECTERROR 1 ${OFFER}`)]],
    ['a candidate', [clientSays(`CANDIDATEADD 1 ${CANDIDATE} password ${PASSWORD}`)]],
    ['an unknown discovery packet', [fromClient(discovery(9, 1n, Buffer.from(OFFER)))]],
    ['a header', exchange(post('', `Authorization: Bearer ${TOKEN}\r\nUser-Agent: ${PASSWORD}\r\n`), '')],
    ['a path', exchange(`GET /v1/join?token=${TOKEN} HTTP/1.1\r\n\r\n`, '')],
    ['an echo', exchange('GET /v1/join HTTP/1.1\r\n\r\n', reply(OFFER, `400 ${PASSWORD}`))],
    ['a head that never ends', exchange(`POST /v1/join/1 HTTP/1.1\r\n${OFFER}`, '')],
  ])('in %s are shown only on request', (_, frames) => {
    expect(leaks(frames)).toEqual([])
    expect(leaks(frames, true)).not.toEqual([])
  })

  test('stay masked whichever line ending or separator of an offer is damaged', () => {
    const request = post(`${OFFER}a=ice-pwd:${PASSWORD}\r\n`)
    for (const { index, 0: found } of request.matchAll(/\r\n|[\n:= ]/g)) {
      for (const put of ['', ' ', 'x']) {
        const damaged = request.slice(0, index) + put.repeat(found.length) + request.slice(index + found.length)
        expect(leaks([...exchange(damaged, ''), clientSays(`CONNECTREQUEST 1 ${damaged}`)])).toEqual([])
      }
    }
  })
})

test('a candidate with its prefix twice, as go-nethernet sends it, is read', () => {
  const offer = sdp('cli1', 'password', `a=candidate:${CANDIDATE}`)
  const { named, codes } = dissect([
    udpFrame('192.0.2.11:7551', '192.0.2.10:7551', lanSignal(1n, 2n, `CONNECTREQUEST 7 ${offer}`)),
  ])
  expect(named('connect_request')[0].fields.candidates.at(-1)).toMatchObject({ foundation: '1', port: 50000 })
  expect(codes).toEqual([])
})
