// Builds captures of NetherNet joins that carry any batches, with no code of the product's.
import { pcapFile, tcpFrame, udpFrame } from './frames.ts'
import { DtlsEnd } from './nethernet-dtls.ts'
import {
  chunk,
  dcepOpen,
  iceCheck,
  init,
  join,
  sack,
  sctpPacket,
  split,
  stun,
  uint,
  xorAddress,
} from './nethernet-wire.ts'

export type Direction = 'c2s' | 's2c'
export type Channel = 'reliable' | 'unreliable'

export const CLIENT = '192.0.2.11:50000'
export const SERVER = '192.0.2.10:40000'
export const STREAMS = { reliable: 1, unreliable: 3 }

const DEFAULTS = {
  client: CLIENT,
  server: SERVER,
  /** Decides the randoms and secrets. */
  name: 'join',
  /** The client's, then the server's. */
  ufrags: ['cli1', 'srv1'],
  suite: 0xc02b,
  /** I-DATA instead of DATA. */
  interleaved: false,
  chunkSize: 1160,
  fragmentSize: 262_143,
  firstTsn: 1000,
  labels: ['ReliableDataChannel', 'UnreliableDataChannel'],
}
export type JoinOptions = Partial<typeof DEFAULTS>

const reverse = (direction: Direction): Direction => (direction === 'c2s' ? 's2c' : 'c2s')

/** Each step adds Ethernet frames to `frames`. As in the game, the server is the DTLS client. */
export class Join {
  readonly frames: Buffer[] = []
  readonly options: typeof DEFAULTS
  readonly dtls: Record<Direction, DtlsEnd>
  readonly nextTsn: Record<Direction, number>
  /** Makes a datagram's frame. Replace it to go through a relay. */
  route = (direction: Direction, bytes: Buffer): Buffer => udpFrame(...this.ends(direction), bytes)
  private readonly messagesSent = new Map<string, number>()

  constructor(options: JoinOptions = {}) {
    const { name, suite, firstTsn } = (this.options = { ...DEFAULTS, ...options })
    this.dtls = { c2s: new DtlsEnd(name, false, suite), s2c: new DtlsEnd(name, true, suite) }
    this.nextTsn = { c2s: firstTsn, s2c: firstTsn }
  }

  get keyLog(): string {
    return this.dtls.s2c.keyLog + this.dtls.c2s.keyLog
  }

  pcap(): Buffer {
    return pcapFile(this.frames)
  }

  /** All that comes before the first batch. */
  open(): this {
    return this.check().handshake().associate().openChannels()
  }

  check(): this {
    const [client, server] = this.options.ufrags
    for (const direction of ['c2s', 's2c'] as const) {
      this.datagram(direction, direction === 'c2s' ? iceCheck(client, server, true) : iceCheck(server, client, false))
      this.datagram(reverse(direction), stun(0x0101, [0x0020, xorAddress(this.ends(direction)[0])]))
    }
    return this
  }

  handshake(): this {
    return this.datagram('s2c', this.dtls.s2c.hello()).datagram('c2s', this.dtls.c2s.hello())
  }

  associate(): this {
    return this.transmit('c2s', init(1, this.nextTsn.c2s)).transmit('s2c', init(2, this.nextTsn.s2c))
  }

  openChannels(): this {
    const opens = this.options.labels.map((label, index) => [1 + 2 * index, dcepOpen(label, index * 0x81)] as const)
    this.transmit('c2s', ...opens.flatMap(([stream, open]) => this.message('c2s', stream, open, 50)))
    return this.transmit('s2c', ...opens.flatMap(([stream]) => this.message('s2c', stream, Buffer.of(2), 50)))
  }

  /** A datagram for each chunk of the batch. */
  send(direction: Direction, batch: Buffer, channel: Channel = 'reliable'): this {
    for (const data of this.chunks(direction, batch, channel)) this.transmit(direction, data)
    return this
  }

  /** The other end acknowledges all that was made for this direction, whether it was transmitted or not. */
  acknowledge(direction: Direction): this {
    return this.transmit(reverse(direction), sack(this.nextTsn[direction] - 1))
  }

  /** Numbers the batch's chunks, and leaves it to the caller to transmit them. */
  chunks(direction: Direction, batch: Buffer, channel: Channel = 'reliable'): Buffer[] {
    const fragments = channel === 'reliable' ? split(batch, this.options.fragmentSize) : [batch]
    return fragments.flatMap((fragment, index) => {
      const bytes = join(Buffer.of(fragments.length - 1 - index), fragment)
      return this.message(direction, STREAMS[channel], bytes, 53, channel === 'unreliable')
    })
  }

  /** The chunks of one data channel message. */
  message(direction: Direction, stream: number, bytes: Buffer, ppid = 53, unordered = false): Buffer[] {
    const key = `${direction} ${stream} ${unordered}`
    const number = this.messagesSent.get(key) ?? 0
    this.messagesSent.set(key, number + 1)
    return split(bytes, this.options.chunkSize).map((piece, index, { length }) => {
      const flags = (index === length - 1 ? 1 : 0) | (index === 0 ? 2 : 0) | (unordered ? 4 : 0)
      const start = join(uint(4, this.nextTsn[direction]++), uint(2, stream))
      return this.options.interleaved
        ? chunk(64, flags, start, uint(2, 0), uint(4, number), uint(4, index || ppid), piece)
        : chunk(0, flags, start, uint(2, unordered ? index : number), uint(4, ppid), piece)
    })
  }

  /** One SCTP packet in a new DTLS record. */
  transmit(direction: Direction, ...chunks: Buffer[]): this {
    return this.datagram(direction, this.dtls[direction].seal(23, sctpPacket(...chunks)))
  }

  datagram(direction: Direction, bytes: Buffer): this {
    this.frames.push(this.route(direction, bytes))
    return this
  }

  private ends(direction: Direction): [string, string] {
    const { client, server } = this.options
    return direction === 'c2s' ? [client, server] : [server, client]
  }
}

/** A healthy join with these batches, which have no 0xfe. Gives the pcap file and the text of its key log. */
export function netherNetCapture(
  batches: { direction: Direction; bytes: Buffer; channel?: Channel }[],
  options: JoinOptions = {},
): { pcap: Buffer; keyLog: string } {
  const built = new Join(options).open()
  for (const { direction, bytes, channel } of batches) built.send(direction, bytes, channel).acknowledge(direction)
  return { pcap: built.pcap(), keyLog: built.keyLog }
}

/** A TCP connection for HTTP signalling. Each method gives frames. */
export class TcpConnection {
  private readonly next: Record<Direction, number>

  constructor(
    private readonly client = '192.0.2.11:54000',
    private readonly server = '192.0.2.10:19132',
    firstSequence = 5000,
  ) {
    this.next = { c2s: firstSequence, s2c: firstSequence + 300 }
  }

  connect(): Buffer[] {
    return [this.segment('c2s', 0x02), this.segment('s2c', 0x12), this.segment('c2s', 0x10)]
  }

  write(direction: Direction, data: Buffer | string, size = 1448): Buffer[] {
    return split(Buffer.from(data), size).map((piece) => this.segment(direction, 0x18, piece))
  }

  close(direction: Direction): Buffer[] {
    return [this.segment(direction, 0x11)]
  }

  private segment(direction: Direction, flags: number, payload: Buffer = Buffer.alloc(0)): Buffer {
    const header = { sequence: this.next[direction], acknowledged: this.next[reverse(direction)], flags }
    this.next[direction] += payload.length + (flags & 0x03 ? 1 : 0)
    const [source, destination] = direction === 'c2s' ? [this.client, this.server] : [this.server, this.client]
    return tcpFrame(source, destination, header, payload)
  }
}
