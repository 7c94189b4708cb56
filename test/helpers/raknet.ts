// Scripts RakNet connections with no code of the product's, and runs frames through the product in process.
import type { KeyObject } from 'node:crypto'
import { CaptureReader } from '../../src/input/capture/capture-reader.ts'
import { jsonRecord } from '../../src/records/json-record.ts'
import type { JsonRecord } from '../../src/model/json.ts'
import { adviceFor } from '../../src/protocols/registry.ts'
import { Dissector, type DissectorOptions } from '../../src/protocols/stack.ts'
import { pcapFile, udpFrame, type TestFrame } from './frames.ts'
import { hex, join, noise, split } from './nethernet-wire.ts'
import * as wire from './raknet-wire.ts'

export type Direction = 'c2s' | 's2c'

export const CLIENT = '192.0.2.11:50000'
export const SERVER = '192.0.2.10:19132'
export const DIRECTIONS = ['c2s', 's2c'] as const
export const reverse = (direction: Direction): Direction => (direction === 'c2s' ? 's2c' : 'c2s')

const DEFAULTS = {
  client: CLIENT,
  server: SERVER,
  /** Decides the framing and the cipher. 766 is 1.21.50. */
  protocol: 766,
  compression: 'deflate' as wire.Compression,
  /** Null for a server that does not encrypt. */
  key: noise('key', 32) as Buffer | null,
  /** By default, the protocol's. */
  cipher: null as 'ctr' | 'cfb8' | null,
  cookie: undefined as number | undefined,
  pieceSize: 1200,
  /** Where the datagram, message and order counters start. */
  firstNumber: 0,
  firstSplitId: 0,
  /** Seconds since 1970, and from one datagram to the next. */
  time: 1_700_000_000,
  step: 0.01,
}
export type ConversationOptions = Partial<typeof DEFAULTS>

/** What Login and the server's handshake carry. */
export interface Exchange {
  clientKey?: KeyObject
  serverKey?: KeyObject
  salt?: Buffer
  clientData?: object
}

/** Each step adds timed Ethernet frames to `frames`, for `pcapFile` or `dissect`. */
export class Conversation {
  readonly frames: { bytes: Buffer; time: number }[] = []
  readonly options: typeof DEFAULTS
  /** Every game packet that was put in a batch, in hex. */
  readonly packets: Record<Direction, string[]> = { c2s: [], s2c: [] }
  /** The next value of each counter. */
  readonly next: Record<Direction, { sequence: number; message: number; order: number; split: number }>
  time: number
  private readonly sealers: Partial<Record<Direction, wire.Sealer>> = {}

  constructor(options: ConversationOptions = {}) {
    const { firstNumber, firstSplitId, time } = (this.options = { ...DEFAULTS, ...options })
    const counters = { sequence: firstNumber, message: firstNumber, order: firstNumber, split: firstSplitId }
    this.next = { c2s: { ...counters }, s2c: { ...counters } }
    this.time = time
  }

  get keyLog(): string {
    const { client, key } = this.options
    return key === null ? '' : `BEDROCK_KEY ${client} ${key.toString('hex')}\n`
  }

  /** All that comes before play. */
  open(exchange: Exchange = {}): this {
    return this.handshake().connect().negotiate().logIn(exchange).secure(exchange)
  }

  handshake(raknetVersion = this.options.protocol < 554 ? 10 : 11): this {
    const { client, server, cookie } = this.options
    this.datagram('c2s', wire.request1(raknetVersion)).datagram('s2c', wire.reply1(cookie))
    return this.datagram('c2s', wire.request2(server, cookie)).datagram('s2c', wire.reply2(client))
  }

  connect(): this {
    const { client, server } = this.options
    const time = Math.round(this.time * 1000)
    this.post('c2s', wire.connectionRequest(time), 2)
    return this.post('s2c', wire.requestAccepted(client, undefined, time)).post('c2s', wire.newIncoming(server))
  }

  negotiate(): this {
    const { protocol, compression } = this.options
    if (protocol < 554) return this
    const settings = wire.networkSettings({ deflate: 0, zlib: 0, snappy: 1, none: 0xffff }[compression])
    this.post('c2s', this.batch('c2s', [wire.settingsRequest(protocol)], 'none', false))
    return this.post('s2c', this.batch('s2c', [settings], 'none', false))
  }

  logIn({ clientKey, clientData }: Exchange = {}): this {
    return this.send('c2s', wire.login(this.options.protocol, clientKey, clientData))
  }

  /** Both ends' handshakes, if there is a key, and the server's word that the login succeeded. */
  secure({ serverKey, salt }: Exchange = {}): this {
    if (this.options.key !== null) {
      this.send('s2c', wire.serverHandshake(serverKey, salt)).encrypt().send('c2s', wire.gamePacket(4))
    }
    return this.send('s2c', wire.gamePacket(2, hex('00000000')))
  }

  /** Later batches are encrypted, if there is a key. */
  encrypt(): this {
    const { key, protocol, cipher } = this.options
    const mode = cipher ?? (protocol <= 428 ? 'cfb8' : 'ctr')
    if (key !== null) for (const direction of DIRECTIONS) this.sealers[direction] = new wire.Sealer(key, mode)
    return this
  }

  /** One batch each way for each round, of a packet that no other is like. */
  play(rounds: number): this {
    for (let round = 0; round < rounds; round++) {
      for (const direction of DIRECTIONS) this.send(direction, this.nextPacket(direction))
    }
    return this
  }

  /** A new packet whose text takes about `size` bytes when compressed. */
  nextPacket(direction: Direction, size = 24): Buffer {
    return wire.textPacket(direction, noise(`${direction} ${this.packets[direction].length}`, size).toString('base64'))
  }

  close(direction: Direction = 'c2s'): this {
    return this.post(direction, hex('15'))
  }

  /** One batch, sent and acknowledged. */
  send(direction: Direction, ...packets: Buffer[]): this {
    return this.post(direction, this.batch(direction, packets))
  }

  /** One message, a frame to a datagram, and its acknowledgement. */
  post(direction: Direction, message: Buffer, reliability = 3): this {
    const first = this.next[direction].sequence
    for (const frame of this.framesOf(direction, message, reliability)) this.transmit(direction, frame)
    return this.acknowledge(direction, first)
  }

  /** A batch with its 0xfe. It takes its place in the cipher stream, whether or not it is then sent. */
  batch(
    direction: Direction,
    packets: Buffer[],
    compression = this.options.protocol < 407 ? 'zlib' : this.options.compression,
    hasMarker = this.options.protocol >= 649,
  ): Buffer {
    for (const packet of packets) this.packets[direction].push(packet.toString('hex'))
    return this.wrap(direction, wire.batchPayload(packets, compression, hasMarker))
  }

  /** Any bytes as a batch's payload, with a right checksum if the connection is encrypted. */
  wrap(direction: Direction, payload: Buffer): Buffer {
    return join(hex('fe'), this.sealers[direction]?.seal(payload) ?? payload)
  }

  /** Numbers a message's frames, and leaves it to the caller to transmit them. The reliability is 2 or 3. */
  framesOf(direction: Direction, message: Buffer, reliability = 3): Buffer[] {
    const next = this.next[direction]
    const pieces = split(message, this.options.pieceSize)
    const orderIndex = reliability === 3 ? next.order++ : 0
    const id = pieces.length > 1 ? next.split++ : null
    return pieces.map((piece, index) => {
      const header = { reliability, messageIndex: next.message++, orderIndex }
      return wire.frame(piece, id === null ? header : { ...header, split: { count: pieces.length, id, index } })
    })
  }

  /** A frame set with the next number. */
  transmit(direction: Direction, ...frames: Buffer[]): this {
    return this.datagram(direction, wire.frameSet(this.next[direction].sequence++, frames))
  }

  /** The other end acknowledges this direction's datagrams, from `first` up to the latest. */
  acknowledge(direction: Direction, first = this.next[direction].sequence - 1): this {
    const last = this.next[direction].sequence - 1
    const wrap = last - (last % 2 ** 24)
    const ack = first < wrap ? wire.ack([first, wrap - 1], [wrap, last]) : wire.ack([first, last])
    return this.datagram(reverse(direction), ack)
  }

  datagram(direction: Direction, bytes: Buffer): this {
    const { client, server, step } = this.options
    const frame = direction === 'c2s' ? udpFrame(client, server, bytes) : udpFrame(server, client, bytes)
    this.frames.push({ bytes: frame, time: this.time })
    return this.wait(step)
  }

  wait(seconds: number): this {
    this.time += seconds
    return this
  }
}

/** A Conversation plays without finishing the game's join, and with forms of filler, so `dissect` leaves these problems out. */
const NEVER_JOINS = ['session.bad_json', 'session.before_start_game', 'session.stalled_join', 'session.unfinished_join']

export interface DissectOptions extends DissectorOptions {
  /** The text of a key file. */
  keys?: string
  /** Leave the bodies of game packets undecoded, which is much quicker. */
  skim?: boolean
}

export type TestRecord = Omit<JsonRecord, 'fields'> & { fields: any }

/**
 * Runs frames, or a whole capture file, through the product. Every record has `hex`. `codes` are the problem codes
 * that were met below the game layer, and `packets` the game packets of each direction in hex.
 */
export function dissect(capture: TestFrame[] | Buffer, { keys = '', skim = false, ...options }: DissectOptions = {}) {
  const records: TestRecord[] = []
  const dissector = new Dissector((record) => {
    if (record.type.layer === 'udp') return
    const isSkimmed = skim && record.type.layer === 'game'
    const shown = isSkimmed
      ? Object.assign(Object.create(record), {
          fields: () => null,
          content: () => null,
          problems: () => [],
          bytesRead: () => record.length,
        })
      : record
    const json = jsonRecord(shown)
    const problems = json.problems.filter(({ code }) => !NEVER_JOINS.includes(code))
    records.push({ ...json, problems, hex: record.bytes.toString('hex') })
  }, options)
  dissector.keys.addText(keys)
  const reader = new CaptureReader({
    frame(frame) {
      const bytes = Buffer.from(frame.bytes)
      dissector.frame({ ...frame, bytes })
      // The bytes were only lent.
      bytes.fill(0xdd)
    },
    secrets: (text) => dissector.keys.addText(text),
  })
  reader.push(Buffer.isBuffer(capture) ? capture : pcapFile(capture))
  reader.end()
  dissector.end()

  const game = records.filter(({ layer }) => layer === 'game')
  const sent = (way: Direction) => game.filter(({ direction }) => direction === way).map(({ hex }) => hex as string)
  const problems = records.flatMap((record) => (record.layer === 'game' ? [] : record.problems))
  return {
    records,
    game,
    packets: { c2s: sent('c2s'), s2c: sent('s2c') },
    problems,
    codes: [...new Set(problems.map(({ code }) => code))].sort(),
    advice: adviceFor(dissector.problems.all()),
  }
}
