import { describe, expect, test } from 'vitest'
import { udpFrame } from '../../helpers/frames.ts'
import { chunk, hex, iceCheck, init, join, lanSignal, sdp, uint, uintLe } from '../../helpers/nethernet-wire.ts'
import { Join, TcpConnection } from '../../helpers/nethernet.ts'
import * as wire from '../../helpers/raknet-wire.ts'
import { CLIENT, Conversation, SERVER } from '../../helpers/raknet.ts'
import { connectionOf, goingOn, reportOf } from './report.ts'

const sized = (text: string) => join(wire.varint(Buffer.byteLength(text)), text)
/** In 1.21.50: the reason (55 is `kicked`, as a zigzag), whether to hide the screen, and two texts. */
const disconnect = (message: string, header = 5) => wire.gamePacket(header, hex('6e 00'), sized(message), sized(''))
const refusal = (id: number) => join(Buffer.of(id), wire.MAGIC, uint(8, wire.SERVER_GUID))
const incompatible = join(hex('19 0a'), wire.MAGIC, uint(8, wire.SERVER_GUID))
const playing = () => new Conversation().open().play(2)

function callInVain(talk: Conversation, direction: 'c2s' | 's2c') {
  const ping = wire.frame(wire.connectedPing(), { reliability: 0 })
  for (let call = 0; call < 4; call++) talk.wait(2).transmit(direction, ping)
  return talk
}

describe('an end that says why', () => {
  test('a Disconnect says more than the close that follows it', () => {
    const talk = playing().send('s2c', disconnect('Bye'))
    const frame = talk.frames.length - 1
    expect(connectionOf(talk.close('c2s'))).toMatchObject({
      ended: 'the server sent Disconnect (kicked): "Bye"',
      ending: { kind: 'disconnect', by: 'server', frame, reason: 'kicked', message: 'Bye' },
      notes: [],
    })
  })

  test("the client's Disconnect does not replace the kick that it answers", () => {
    const talk = playing().send('s2c', disconnect('Bye')).send('c2s', disconnect(''))
    expect(connectionOf(talk).ending).toMatchObject({ kind: 'disconnect', by: 'server', message: 'Bye' })
  })

  test('without the key, the close is what shows', () => {
    const { frames } = playing().send('s2c', disconnect('Bye')).close('s2c').close('c2s')
    expect(connectionOf({ frames })).toMatchObject({
      handshake: 'got as far as the encryption handshake; what follows is encrypted',
      ended: "the server closed the connection (RakNet's Disconnection Notification)",
      player: 'Steve',
      protocol: 766,
      mtu: 1400,
      encrypted: true,
    })
  })

  test('a Disconnect to a second player, or one after which play goes on, ends nothing', () => {
    expect(connectionOf(playing().send('s2c', disconnect('Bye', 5 | (1 << 12)))).ending.kind).toBe('open')
    expect(connectionOf(playing().send('s2c', disconnect('Bye')).wait(6).play(1)).ending.kind).toBe('open')
  })

  test('a Transfer', () => {
    const transfer = wire.gamePacket(85, sized('lobby.test'), uintLe(2, 19134), hex('00'))
    expect(connectionOf(playing().send('s2c', transfer).close()).ended).toBe(
      'the server transferred the player to "lobby.test", port 19134',
    )
  })

  test('a failing play_status', () => {
    const talk = new Conversation({ key: null }).handshake().connect().negotiate().logIn()
    expect(connectionOf(talk.send('s2c', wire.gamePacket(2, uint(4, 1))).close('s2c')).ended).toBe(
      "the server refused the login (play_status failed_client): the client's version is too old",
    )
  })

  test.each([
    [0x11, 'the attempt failed'],
    [0x12, 'it already has a connection with this client'],
    [0x14, 'it is full'],
    [0x17, 'the client is banned'],
    [0x1a, 'this address connected too recently'],
  ])('the refusal %i', (id, why) => {
    const talk = new Conversation().datagram('c2s', wire.request1()).datagram('s2c', refusal(id))
    expect(connectionOf(goingOn(talk, 30))).toMatchObject({
      ended: `the server refused the connection: ${why}`,
      notes: [],
    })
  })

  test('a wrong RakNet version names both, and a second try may succeed', () => {
    const talk = new Conversation().datagram('c2s', wire.request1(11)).datagram('s2c', incompatible)
    expect(connectionOf(talk).ended).toBe(
      'the server refused the connection: it speaks RakNet version 10, and the client version 11',
    )
    expect(connectionOf(talk.handshake(10).connect().close()).ending).toMatchObject({ kind: 'closed', by: 'client' })
  })
})

describe('an end that says nothing', () => {
  test('Request 1 is never answered', () => {
    const talk = new Conversation({ step: 0.5 })
    for (const mtu of [1492, 1200, 576]) talk.datagram('c2s', wire.request1(11, mtu))
    expect(connectionOf(talk)).toMatchObject({
      reached: 'open_connection_request_1',
      ended: 'the server never answered Open Connection Request 1, sent 3 times',
      ending: { kind: 'unanswered', by: 'server', frame: 1 },
      notes: [],
    })
  })

  test.each([
    [2, 'the client never answered Open Connection Reply 1'],
    [3, 'the server never answered Open Connection Request 2'],
    [4, 'the client never answered Open Connection Reply 2'],
    [6, 'the server never answered Connection Request'],
    [8, 'the client never answered Connection Request Accepted'],
  ])('a handshake that stops after %i frames', (count, sentence) => {
    const frames = playing().frames.slice(0, count)
    expect(connectionOf(goingOn({ frames }, 2)).ended).toBe(sentence)
    expect(connectionOf({ frames }).ended).toMatch(/^the capture stops just after /)
  })

  test('a step of the game that gets no answer is a note', () => {
    const notesAfter = (talk: Conversation) => connectionOf(talk.wait(8).close()).notes
    const negotiated = () => new Conversation().handshake().connect().negotiate()
    expect(notesAfter(negotiated())).toEqual(['the client never sent Login'])
    expect(notesAfter(negotiated().logIn())).toEqual(['the server never answered Login'])
    expect(notesAfter(negotiated().logIn().send('s2c', wire.serverHandshake()))).toEqual([
      'the client never answered the encryption handshake',
    ])
  })

  test('one end falls silent while the other keeps calling', () => {
    const talk = playing()
    const frame = talk.frames.length - 1
    expect(connectionOf(callInVain(talk, 'c2s'))).toMatchObject({
      ended: 'the server fell silent, and the client sent 5 more datagrams in 8.1 s',
      ending: { kind: 'silent', by: 'server', frame },
    })
  })

  test('a close after such a silence is a timeout', () => {
    const talk = playing()
    const frame = talk.frames.length
    callInVain(talk, 's2c').transmit('s2c', ...talk.framesOf('s2c', hex('15')))
    expect(connectionOf(talk)).toMatchObject({
      ending: { kind: 'closed', by: 'server' },
      notes: [
        `before that, after frame ${frame}, the client fell silent, and the server sent 5 more datagrams in 8.1 s`,
      ],
    })
  })

  test('silence is told from a capture that simply ends, and from a wild timestamp', () => {
    expect(connectionOf(goingOn(playing(), 40)).ended).toBe('both ends fell silent, and the capture goes on for 40 s')
    for (const seconds of [0, 4, 1e8]) {
      expect(connectionOf(goingOn(playing(), seconds)).ended).toBe('no end was seen before the capture stopped')
    }
  })

  test('a new connection takes the place of the old', () => {
    const first = playing()
    const second = new Conversation({ time: first.time + 3, key: null }).open()
    expect(connectionOf({ frames: [...first.frames, ...second.frames] }).ended).toBe(
      'connection 2 took its place between the same endpoints',
    )
  })

  test('a capture of one direction blames nobody', () => {
    const fromClient = udpFrame(CLIENT, SERVER, hex('')).subarray(26, 38)
    const frames = playing().frames.filter(({ bytes }) => bytes.includes(fromClient))
    const { ended, notes } = connectionOf(goingOn({ frames }, 30))
    expect(ended).toBe('the traffic stopped, and the capture goes on for 30 s')
    expect(notes).toContain('the capture holds nothing from the server, so it may have recorded only one direction')
    expect(String(notes)).not.toContain('never')
  })

  test('records that a filter hides are no silence', () => {
    const talk = playing().wait(4).play(3).wait(4).play(3)
    const report = reportOf(talk, ({ side }) => side?.direction === 'c2s')
    expect(report.connections[0]).toMatchObject({
      ending: { kind: 'open' },
      notes: [],
      s2c: { datagrams: 0, missing: 0 },
    })
    expect(report.connections[0].c2s).toEqual(connectionOf(talk).c2s)
  })
})

describe('NetherNet', () => {
  const signal = (direction: 'c2s' | 's2c', text: string) =>
    direction === 'c2s'
      ? udpFrame('192.0.2.11:7551', '192.0.2.10:7551', lanSignal(1n, 2n, text))
      : udpFrame('192.0.2.10:7551', '192.0.2.11:7551', lanSignal(2n, 1n, text))
  const offer = signal('c2s', `CONNECTREQUEST 7 ${sdp('cli1', 'password')}`)
  const answer = signal('s2c', `CONNECTRESPONSE 7 ${sdp('srv1', 'password')}`)
  const after = (built: Join) => [offer, answer, ...built.frames]
  const finishing = (built: Join, direction: 'c2s' | 's2c') =>
    built.datagram(direction, built.dtls[direction].seal(22, hex('14000000 0001 000000 000000')))

  test.each([
    ['the server never answered the offer', [offer]],
    ['signalling was completed, but no ICE check followed: the server offered no candidate', [offer, answer]],
    [
      'no ICE check succeeded, so no path between the two ends was found: the client sent 1 check to 192.0.2.10:40000 and got no answer',
      after(new Join().datagram('c2s', iceCheck('cli1', 'srv1', true))),
    ],
    ['ICE found a path, but no DTLS handshake followed', after(new Join().check())],
    ['the client never answered the DTLS Client Hello', after(new Join().check().handshake()).slice(0, -1)],
    ['the DTLS handshake was never finished', after(new Join().check().handshake())],
    ['the DTLS handshake was never finished', after(finishing(new Join().check().handshake(), 's2c'))],
    [
      'no end was seen before the capture stopped',
      after(finishing(finishing(new Join().check().handshake(), 's2c'), 'c2s')),
    ],
    ['the server signalled a connect error: identity_refused', [offer, signal('s2c', 'CONNECTERROR 7 37')]],
  ])('with no key: %s', (ended, frames) => {
    expect(connectionOf(goingOn({ frames }, 5))).toMatchObject({ transport: 'nethernet', bedrock: true, ended })
  })

  test.each([
    ['172.17.0.2', /offered only 172.17.0.2, which is private, although it was reached at 192.0.2.10: behind Docker/],
    ['2001:db8::1', /offered only 2001:db8::1 and the client only 192.0.2.11, so they have no IP version in common$/],
    ['192.0.2.10', /no ICE check followed$/],
  ])('a server whose one candidate is %s is blamed only if that is the cause', (address, ended) => {
    const candidate = (at: string) => `CANDIDATEADD 7 candidate:1 1 udp 2122260223 ${at} 40000 typ host`
    const frames = [offer, answer, signal('c2s', candidate('192.0.2.11')), signal('s2c', candidate(address))]
    const ending = { by: address === '192.0.2.10' ? null : 'server' }
    expect(connectionOf(goingOn({ frames }, 5))).toMatchObject({ ended: expect.stringMatching(ended), ending })
  })

  test('an offer that HTTP refuses', () => {
    const tcp = new TcpConnection()
    const body = sdp('cli1', 'password')
    const frames = [
      ...tcp.connect(),
      ...tcp.write('c2s', `POST /v1/join/1 HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n${body}`),
      ...tcp.write('s2c', 'HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n'),
    ]
    expect(connectionOf({ frames }).ended).toBe(
      'the server refused the connection: it answered the offer with HTTP status 403',
    )
  })

  test('alerts', () => {
    const failed = new Join().check().handshake()
    failed.datagram('c2s', failed.dtls.c2s.clear(21, hex('02 2a')))
    expect(connectionOf(failed).ended).toBe('the client sent a fatal DTLS alert: bad_certificate')
    const closed = new Join().open()
    closed.datagram('s2c', closed.dtls.s2c.seal(21, hex('01 00')))
    expect(connectionOf(closed).ended).toBe('the server closed the connection (DTLS close_notify)')
    expect(connectionOf({ frames: closed.frames }).ended).toBe(
      'the server closed the connection (an encrypted DTLS alert)',
    )
  })

  test('SCTP', () => {
    const endedBy = (last: Buffer) => connectionOf(new Join().open().transmit('c2s', last)).ended
    expect(endedBy(chunk(6, 0, hex('000c 0007'), Buffer.from('bye')))).toBe(
      'the client closed the connection (SCTP ABORT, "bye")',
    )
    expect(endedBy(chunk(7, 0, uint(4, 1001)))).toBe('the client closed the connection (SCTP SHUTDOWN)')
    const unassociated = new Join().check().handshake().transmit('c2s', init(1, 5))
    expect(connectionOf(goingOn(unassociated, 5)).ended).toBe('the server never answered the SCTP INIT')
    const unopened = new Join().open()
    unopened.frames.pop()
    expect(connectionOf(goingOn(unopened, 5)).ended).toBe('the server never answered the opening of a data channel')
  })
})
