// The same kinds against ICE, DTLS, SCTP and TCP.
import { tcpFrame, udpFrame } from '../helpers/frames.ts'
import { DtlsEnd } from '../helpers/nethernet-dtls.ts'
import { chunk, hex, iceCheck, lanSignal, sack, sdp, uint } from '../helpers/nethernet-wire.ts'
import { Join, SERVER, STREAMS, TcpConnection } from '../helpers/nethernet.ts'
import { drain, stranger, times, type HostileInput } from './hostile-input.ts'

const PIECE = Buffer.alloc(1100, 1)
const SMALL_MESSAGE = hex('00 ff 01 04')
const FLAGS = { middle: 0, first: 2, whole: 3 }
const OPEN_REQUEST = 'POST /v1/join/7 HTTP/1.1\r\nContent-Length: 2000000000\r\n\r\n'

const data = (flags: number, tsn: number, number: number, bytes: Buffer, stream = STREAMS.reliable) =>
  chunk(0, flags, uint(4, tsn), uint(2, stream), uint(2, number), uint(4, 53), bytes)

/** One open association, whose client goes on with these chunks. `tsn` is its first unused TSN. */
function inAssociation(
  size: number,
  testSize: number,
  codes: string[],
  make: (at: number, tsn: number) => Buffer,
): HostileInput {
  function* frames(count: number) {
    const link = new Join().open()
    for (let at = 0; at < count; at++) yield* drain(link.transmit('c2s', make(at, link.nextTsn.c2s)))
  }
  return { size, testSize, codes, frames, keys: () => new Join().keyLog }
}

const joinOf = (at: number) => new Join({ client: stranger(at), name: `join ${at}`, ufrags: [`c${at}`, `s${at}`] })

export const NETHERNET_INPUTS: Record<string, HostileInput> = {
  'ICE check flood': {
    size: 20_000,
    testSize: 20_000,
    codes: ['limit.state'],
    frames: (size) => times(size, (at) => udpFrame(stranger(at), SERVER, iceCheck(`c${at}`, `s${at}`, true))),
  },
  'DTLS hello flood': {
    size: 10_000,
    testSize: 20_000,
    codes: ['limit.state'],
    frames: (size) => times(size, (at) => udpFrame(stranger(at), SERVER, new DtlsEnd(`${at}`, true, 0xc02b).hello())),
  },
  'LAN offer flood': {
    size: 5000,
    testSize: 2000,
    codes: [],
    frames: (size) =>
      times(size, (at) => {
        const offer = lanSignal(BigInt(at), 1n, `CONNECTREQUEST ${at} ${sdp(`c${at}`, 'password')}`)
        return udpFrame(stranger(at), '192.0.2.10:7551', offer)
      }),
  },
  'many secrets, many associations': {
    size: 300,
    testSize: 100,
    codes: [],
    keys: (size) => [...times(size, (at) => joinOf(at).keyLog)].join(''),
    frames: (size) => times(size, (at) => drain(joinOf(at).open())),
  },
  'unfinished SCTP messages': inAssociation(5000, 300, ['batch.gap'], (at, tsn) =>
    data(FLAGS.first, tsn + 2 * at, 1 + at, PIECE),
  ),
  'an SCTP message without end': inAssociation(5000, 32_000, ['limit.state'], (at, tsn) =>
    data(at === 0 ? FLAGS.first : FLAGS.middle, tsn + at, 1, PIECE),
  ),
  'a TSN that never arrives': inAssociation(10_000, 34_000, ['limit.state'], (at, tsn) =>
    data(FLAGS.whole, tsn + 1 + at, 2 + at, SMALL_MESSAGE),
  ),
  'TSNs that fall': inAssociation(10_000, 10_000, ['batch.gap'], (at, tsn) =>
    data(FLAGS.middle, tsn + 500_000 - at, 1, SMALL_MESSAGE),
  ),
  'every SCTP stream': inAssociation(10_000, 100, ['limit.state'], (at, tsn) =>
    data(FLAGS.first, tsn + at, 0, SMALL_MESSAGE, at),
  ),
  'SACKs of 2^31': inAssociation(1000, 1000, ['sctp.missing'], (at) =>
    sack(1000 + (at + 1) * (2 ** 31 - 70_000), ...times<any>(280, (place) => [[2 + 200 * place, 100 + 200 * place]])),
  ),
  'SYN flood': {
    size: 30_000,
    testSize: 20_000,
    codes: [],
    frames: (size) =>
      times(size, (at) => tcpFrame(stranger(at), SERVER, { sequence: at, acknowledged: 0, flags: 2 }, hex(''))),
  },
  'unfinished HTTP requests': {
    size: 10_000,
    testSize: 17_000,
    codes: ['limit.state'],
    frames: (size) => times(size, (at) => new TcpConnection(stranger(at)).write('c2s', OPEN_REQUEST)),
  },
  'HTTP headers without end, a byte at a time': {
    size: 20_000,
    testSize: 2000,
    codes: ['signal.incomplete'],
    *frames(size) {
      const tcp = new TcpConnection()
      yield* tcp.write('c2s', 'POST /v1/join/7 HTTP/1.1\r\nName: ')
      yield* times(size, () => tcp.write('c2s', 'a'))
    },
  },
  'a TCP segment that never arrives': {
    size: 20_000,
    testSize: 34_000,
    codes: ['limit.state'],
    *frames(size) {
      const segment = (client: string, sequence: number, text: string) =>
        tcpFrame(client, SERVER, { sequence, acknowledged: 0, flags: 0x18 }, Buffer.from(text))
      for (let at = 0; at < size; at++) {
        // Another connection takes over whenever one has reached its limit.
        const client = stranger(Math.floor(at / 33_000))
        yield at % 33_000 === 0 ? segment(client, 0, OPEN_REQUEST) : segment(client, 1_000_000 - 2 * (at % 33_000), 'a')
      }
    },
  },
}
