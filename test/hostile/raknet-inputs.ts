// Against the tables of IP and RakNet, and the search for keys.
import { fragment } from '../protocols/net/links.ts'
import { ethernetFrame, udpFrame } from '../helpers/frames.ts'
import { hex, noise } from '../helpers/nethernet-wire.ts'
import * as wire from '../helpers/raknet-wire.ts'
import { CLIENT, Conversation, SERVER } from '../helpers/raknet.ts'
import { drain, stranger, times, type HostileInput } from './hostile-input.ts'

const PIECE = Buffer.alloc(1200, 0xfe)
const SMALL_BATCH = hex('fe ff 01 04')

const fromStrangers = (payload: Buffer) => (size: number) =>
  times(size, (at) => udpFrame(stranger(at), SERVER, payload))

/** One open connection, whose client goes on with these datagrams. `next` holds its first unused numbers. */
function* afterOpening(size: number, datagram: (at: number, next: Conversation['next']['c2s']) => Buffer) {
  const talk = new Conversation({ key: null }).open()
  yield* drain(talk)
  yield* times(size, (at) => udpFrame(CLIENT, SERVER, datagram(at, talk.next.c2s)))
}

const framesAfterOpening = (content: Buffer, header: (at: number) => wire.FrameHeader) => (size: number) =>
  afterOpening(size, (at, next) =>
    wire.frameSet(next.sequence + at, [wire.frame(content, { messageIndex: next.message + at, ...header(at) })]),
  )

const tightlyPacked = (batch: Buffer) => (size: number) =>
  afterOpening(size, (at, next) => {
    const header = (place: number) => ({
      messageIndex: next.message + 100 * at + place,
      orderIndex: next.order + 100 * at + place,
    })
    return wire.frameSet(next.sequence + at, [...times(100, (place) => wire.frame(batch, header(place)))])
  })

const unfinishedSplit = (at: number) => ({ orderIndex: 3 + at, split: { count: 2, id: at, index: 0 } })
const keyOf = (at: number) => noise(`key ${at}`, 32)
const keyLines = (size: number) => [...times(size, (at) => `${keyOf(at).toString('hex')}\n`)].join('')

export const RAKNET_INPUTS: Record<string, HostileInput> = {
  'ping flood': { size: 100_000, testSize: 20_000, codes: [], frames: fromStrangers(wire.ping()) },
  'handshake flood': { size: 30_000, testSize: 20_000, codes: [], frames: fromStrangers(wire.request2(SERVER)) },
  'frame set flood': {
    size: 30_000,
    testSize: 20_000,
    codes: ['batch.gap'],
    frames: fromStrangers(wire.frameSet(0, [wire.frame(SMALL_BATCH, unfinishedSplit(0))])),
  },
  'connection flood': {
    size: 5000,
    testSize: 17_000,
    codes: ['limit.state'],
    frames: (size) =>
      times(size, (at) =>
        [0, 1].map((turn) => {
          const frame = wire.frame(SMALL_BATCH, { messageIndex: turn, orderIndex: turn })
          return udpFrame(stranger(at), SERVER, wire.frameSet(turn, [frame]))
        }),
      ),
  },
  'unfinished IP fragments': {
    size: 10_000,
    testSize: 5000,
    codes: ['limit.state'],
    frames: (size) => times(size, (at) => ethernetFrame(fragment(6, at, PIECE, 0, 1000))),
  },
  'tiny IP fragments, last first': {
    size: 20_000,
    testSize: 9000,
    codes: ['net.fragments'],
    frames(size) {
      const whole = Buffer.alloc(65_000)
      const start = (at: number) => 8 * (8000 - (at % 8000))
      return times(size, (at) => ethernetFrame(fragment(4, Math.floor(at / 8000), whole, start(at), start(at) + 8)))
    },
  },
  'unfinished splits': {
    size: 10_000,
    testSize: 500,
    codes: ['batch.gap'],
    frames: framesAfterOpening(PIECE, unfinishedSplit),
  },
  'a split of 2^31 pieces': {
    size: 10_000,
    testSize: 30_000,
    codes: ['limit.state'],
    frames: framesAfterOpening(PIECE, (index) => ({ orderIndex: 3, split: { count: 2 ** 31, id: 1, index } })),
  },
  'an order index that never arrives': {
    size: 20_000,
    testSize: 34_000,
    codes: ['limit.state'],
    frames: framesAfterOpening(SMALL_BATCH, (at) => ({ orderIndex: 4 + at })),
  },
  'order indexes that fall': {
    size: 20_000,
    testSize: 20_000,
    codes: ['batch.gap'],
    frames: framesAfterOpening(SMALL_BATCH, (at) => ({ orderIndex: 500_000 - at })),
  },
  'a hole in every order channel': {
    size: 20_000,
    testSize: 20_000,
    codes: ['batch.gap'],
    frames: framesAfterOpening(SMALL_BATCH, (at) => ({ channel: at % 32, orderIndex: 9 + 2 * (at >> 5) })),
  },
  'tiny batches, tightly packed': {
    size: 300,
    testSize: 200,
    codes: ['session.over_mtu'],
    frames: tightlyPacked(SMALL_BATCH),
  },
  'broken batches, tightly packed': {
    size: 300,
    testSize: 100,
    codes: ['batch.invalid'],
    frames: tightlyPacked(hex('fe 00 07')),
  },
  'tiny waiting messages among large passing ones': {
    size: 12_000,
    testSize: 4000,
    codes: ['batch.gap'],
    *frames(size) {
      const passing = new Conversation({ key: null }).open()
      const large = passing.batch('s2c', [wire.textPacket('s2c', 'a'.repeat(4000))])
      const waiting = (at: number) =>
        wire.frameSet(at >> 3, [wire.frame(SMALL_BATCH, { messageIndex: at >> 3, orderIndex: 2 * (at >> 3) })])
      for (let at = 0; at < size; at++) {
        yield* drain(passing.post('s2c', large))
        yield udpFrame(stranger(at % 8), SERVER, waiting(at))
      }
    },
  },
  'ACK ranges of 2^24': {
    size: 1000,
    testSize: 1000,
    codes: ['raknet.missing'],
    frames(size) {
      const ack = wire.ack(...Array(190).fill([0, 2 ** 24 - 1]))
      return afterOpening(size, () => ack)
    },
  },
  'scattered ACKs': {
    size: 1000,
    testSize: 1000,
    codes: ['raknet.missing'],
    frames: (size) =>
      afterOpening(size, (at) => wire.ack(...times(340, (place) => ((at * 340 + place) * 7919 * 2) % 2 ** 22))),
  },
  'gaps in an encrypted stream': {
    size: 2000,
    testSize: 300,
    codes: ['batch.gap'],
    keys: () => new Conversation().keyLog,
    *frames(size) {
      const talk = new Conversation().open()
      for (let at = 0; at < size; at++) {
        yield* drain(talk.send('s2c', talk.nextPacket('s2c', 200)))
        yield drain(talk.send('s2c', talk.nextPacket('s2c', 200))).at(-1)!
      }
    },
  },
  'gaps in a stream of noise': {
    size: 2000,
    testSize: 100,
    codes: ['batch.gap', 'batch.no_keystream'],
    keys: () => new Conversation().keyLog,
    *frames(size) {
      const talk = new Conversation().open()
      for (let at = 0; at < size; at++) {
        talk.next.s2c.order += 100
        talk.next.s2c.message += 100
        yield* drain(talk.post('s2c', Buffer.concat([hex('fe'), noise(`${at}`, 400)])))
      }
    },
  },
  'many keys, many connections': {
    size: 500,
    testSize: 200,
    codes: [],
    keys: keyLines,
    frames: (size) =>
      times(size, (at) => drain(new Conversation({ client: stranger(at), key: keyOf((at * 7) % size) }).open())),
  },
  'many keys, all wrong': {
    size: 500,
    testSize: 100,
    codes: ['batch.wrong_key'],
    keys: keyLines,
    frames: (size) => times(size, (at) => drain(new Conversation({ client: stranger(at) }).open())),
  },
}
