// Capture files, each damaged at one layer. Inner layers are wrapped and encrypted anew, so that the damage is reached.
import type { Frame } from '../../src/model/origin.ts'
import { pcapng } from '../input/capture/files.ts'
import { fragment, LINKS, ODD_LINKS } from '../protocols/net/links.ts'
import { ethernetFrame, pcapFile, udpDatagram, udpFrame } from '../helpers/frames.ts'
import { SUITES } from '../helpers/nethernet-dtls.ts'
import * as nethernet from '../helpers/nethernet-wire.ts'
import { Join, TcpConnection } from '../helpers/nethernet.ts'
import * as raknet from '../helpers/raknet-wire.ts'
import { CLIENT, Conversation, DIRECTIONS, SERVER } from '../helpers/raknet.ts'
import { PIECES, SAMPLES, TOKENS } from './corpus.ts'
import { corrupt, mutateBytes, mutateOrder, mutateSome, mutateText } from './mutations.ts'
import type { Random } from './random.ts'

const { hex, join, uint } = nethernet

export interface Capture {
  file: Buffer
  keys: string
}

const UDP_PAYLOAD_AT = 42
const COMPRESSIONS = ['none', 'deflate', 'zlib', 'snappy'] as const
const SIGNALS = PIECES.filter(({ layer }) => layer === 'signal').map(({ bytes }) => bytes.toString())
const DATAGRAMS = PIECES.filter(({ layer }) => layer === 'raknet' || layer === 'stun').map(({ bytes }) => bytes)
const SDP_WORDS = ['\r\na=ice-pwd:', '\r\na=candidate:', '\r\na=identity:', ' typ ', ' raddr ', '\r\n\r\n', '0\r\n']
/** What the samples lack: queries, a PROXY header, a cookie, and TURN. */
const OTHER_DATAGRAMS = [
  hex('fefd 09 00000001'),
  hex('fefd 00 00000001 00000007 00000000'),
  join(hex('09 00000001'), '7\0'),
  join(hex('00 00000001'), 'splitnum\0', hex('8000'), 'hostname\0A\0numplayers\x001\0\0\x01player_\0\0Steve\0\0'),
  join(hex('0d0a0d0a000d0a515549540a 21 12 000c 0a000001 0a000002 1388 4abc'), raknet.ping()),
  raknet.pong('MCPE;A;766;1.21.50;1;10;7;B;Survival;1;19132;19133;'),
  raknet.reply1(7),
  raknet.request2('[fd00::1]:19133', 7),
  raknet.nack(1, [3, 9]),
  nethernet.stun(0x0009, [0x000c, hex('40000000')], [0x0012, nethernet.xorAddress(SERVER)]),
  nethernet.stun(0x0016, [0x0012, nethernet.xorAddress(SERVER)], [0x0013, nethernet.iceCheck('a', 'b', true)]),
  nethernet.stun(0x0113, [0x0009, join(hex('00000401'), 'Unauthorized')], [0x0014, 'realm']),
  nethernet.channelData(0x4000, nethernet.iceCheck('a', 'b', true)),
]

const timed = ({ bytes, stamp }: Frame) => ({ bytes, time: stamp.seconds! + stamp.nanoseconds / 1e9 })

/** The opening of a sample, or a stretch from the middle. */
function excerpt(random: Random) {
  const { frames, keys } = random.pick(SAMPLES)
  const chosen = random.oneIn(2) ? frames.slice(0, 1 + random.small(frames.length)) : random.run(frames, 60)
  return { frames: chosen.map(timed), linkType: frames[0].linkType, keys }
}

function fileBytes(random: Random): Capture {
  const { file, keys } = random.pick(SAMPLES)
  const start = file.subarray(0, 200 + random.small(file.length))
  return { file: random.oneIn(3) ? corrupt(random, start, 0.002) : mutateBytes(random, start), keys }
}

function pcapngBlocks(random: Random): Capture {
  const { frames, linkType, keys } = excerpt(random)
  const write = pcapng(random.pick(['LE', 'BE']))
  const clock = { resolution: random.pick([6, 9, 0, random.below(256)]), offset: random.pick([0, -(2 ** 40), 2 ** 62]) }
  const packets = frames.slice(0, 8).map(({ bytes, time }) => {
    const ticks = BigInt(Math.round(time * 1e6))
    return random.pick([write.enhanced(0, ticks, bytes), write.obsolete(0, ticks, bytes), write.simple(bytes)])
  })
  const opening = [write.section(), write.interface(linkType, clock), write.secrets(0x544c534b, keys), write.custom()]
  return {
    file: Buffer.concat(mutateSome(random, [...opening, ...packets], (block) => mutateBytes(random, block))),
    keys: '',
  }
}

function linkAndIp(random: Random): Capture {
  const [, linkType, frame] = random.pick([...LINKS, ...ODD_LINKS])
  const frames = Array.from({ length: 10 }, () => mutateBytes(random, frame))
  return {
    file: pcapFile(
      frames.map((bytes) => ({ bytes, wireLength: bytes.length + random.small(9) })),
      linkType,
    ),
    keys: '',
  }
}

function ipFragments(random: Random): Capture {
  const frames = random.run(DATAGRAMS, 4).flatMap((payload) => {
    const datagram = udpDatagram(CLIENT, SERVER, payload)
    const [version, id, size] = [random.pick([4, 6] as const), random.below(2), 8 * (1 + (payload.length >> 6))]
    const packets = nethernet
      .split(datagram, size)
      .map((_, at) => fragment(version, id, datagram, at * size, (at + 1) * size))
    return packets.map(ethernetFrame)
  })
  return damagedFrames(random, frames, '', 14)
}

function udpPayloads(random: Random): Capture {
  const { frames, linkType, keys } = excerpt(random)
  const damaged = mutateSome(random, frames, (frame) => {
    const bytes = withLengthsMended(mutateBytes(random, frame.bytes, UDP_PAYLOAD_AT))
    return { ...frame, bytes }
  })
  return { file: pcapFile(damaged, linkType), keys }
}

function loneDatagrams(random: Random): Capture {
  const payloads = [...random.run(DATAGRAMS, 6), ...random.run(OTHER_DATAGRAMS, 6)]
  const frames = mutateSome(random, payloads, (payload) => mutateBytes(random, payload)).map((payload) =>
    random.oneIn(2) ? udpFrame(CLIENT, SERVER, payload) : udpFrame(SERVER, CLIENT, payload),
  )
  return { file: pcapFile(frames), keys: '' }
}

function frameOrder(random: Random): Capture {
  const { frames, linkType, keys } = excerpt(random)
  const reordered = mutateSome<any>(random, mutateOrder(random, frames), (frame) =>
    random.oneIn(2)
      ? { ...frame, time: frame.time + random.small(10_000) }
      : { ...frame, bytes: frame.bytes.subarray(0, random.small(200)), wireLength: frame.bytes.length },
  )
  return { file: pcapFile(reordered, linkType), keys }
}

function raknetBatches(random: Random): Capture {
  const sample = random.pick(SAMPLES)
  const protocol = random.pick([sample.protocol, sample.protocol, 388, 422, 503, 560, 9999])
  const compression = random.pick(['deflate', 'snappy', 'none'] as const)
  const pieceSize = random.pick([100, 1200])
  const talk = new Conversation({ protocol, compression, pieceSize, ...(random.oneIn(3) && { key: null }) }).open()
  for (const { direction, bytes } of random.run(sample.packets, 12)) {
    const framing = random.oneIn(4) ? random.pick(COMPRESSIONS) : compression
    const payload = raknet.batchPayload(
      [bytes, talk.nextPacket(direction)],
      framing,
      protocol >= 649 !== random.oneIn(10),
    )
    const message = talk.wrap(direction, random.oneIn(2) ? mutateBytes(random, payload) : payload)
    talk.post(direction, random.oneIn(10) ? mutateBytes(random, message) : message)
  }
  const frames = talk.close().frames.map(({ bytes }) => bytes)
  return damagedFrames(random, frames.slice(random.oneIn(4) ? random.below(frames.length) : 0), talk.keyLog)
}

function dtlsContents(random: Random): Capture {
  const link = new Join({
    suite: random.pick(SUITES),
    interleaved: random.oneIn(3),
    chunkSize: random.pick([100, 1160]),
    fragmentSize: random.pick([200, 262_143]),
    firstTsn: random.pick([1000, 2 ** 32 - 5]),
  })
  const rarity = 2 + random.small(40)
  link.transmit = (direction, ...chunks) => {
    const packet = nethernet.sctpPacket(...chunks)
    const content = random.oneIn(rarity) ? mutateBytes(random, packet, random.oneIn(10) ? 0 : 12) : packet
    return link.datagram(direction, link.dtls[direction].seal(random.oneIn(60) ? 20 + random.below(8) : 23, content))
  }
  link.open()
  for (const { direction, bytes } of random.run(random.pick(SAMPLES).packets, 12)) {
    const batch = raknet.batchPayload([bytes], random.pick(COMPRESSIONS), true)
    link.send(direction, batch, random.oneIn(5) ? 'unreliable' : 'reliable').acknowledge(direction)
    if (random.oneIn(3)) link.transmit(direction, otherChunk(random, link.nextTsn[direction]))
  }
  return damagedFrames(random, link.frames, link.keyLog)
}

/** The chunks that a healthy join does not send. */
function otherChunk(random: Random, tsn: number): Buffer {
  const type = random.pick([3, 4, 5, 6, 7, 8, 9, 14, 130, 192, 194])
  const parameter = join(uint(2, random.below(20)), uint(2, 16), uint(4, 1), uint(4, 1), uint(4, tsn))
  const body = random.oneIn(2) ? join(uint(4, tsn + random.small(9) - 2), hex('0001 0003 00000002')) : parameter
  return nethernet.chunk(type, 0, body)
}

function signalling(random: Random): Capture {
  const texts = [...random.run(SIGNALS, 3), `${SIGNALS[0]}${nethernet.identityLine(TOKENS[0])}\r\n`]
  const frames = mutateSome(random, texts, (text) => mutateText(random, text, SDP_WORDS)).map((text) =>
    udpFrame('192.0.2.11:7551', '192.0.2.10:7551', nethernet.lanSignal(1n, 2n, text.slice(0, 20_000))),
  )
  const lan = random.pick(PIECES.filter(({ name }) => name === 'discovery_response')).bytes
  const forms = [
    nethernet.discoveryResponse(2n, mutateBytes(random, lan)),
    nethernet.discovery(random.below(4), 2n, lan),
  ]
  return { file: pcapFile([...frames, udpFrame('192.0.2.10:7551', CLIENT, random.pick(forms))]), keys: '' }
}

function httpSignalling(random: Random): Capture {
  const tcp = new TcpConnection(undefined, undefined, random.pick([5000, 2 ** 32 - 100]))
  const offer = nethernet.sdp('cli1', 'password', nethernet.identityLine(TOKENS[0]))
  const messages = [
    `GET /v1/join HTTP/1.1\r\nHost: a\r\n\r\n`,
    `HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 26\r\n\r\n{"name":"A","players":[1]}`,
    `POST /v1/join/7 HTTP/1.1\r\nContent-Type: application/sdp\r\nContent-Length: ${offer.length}\r\n\r\n${offer}`,
    `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${offer.length.toString(16)}\r\n${offer}\r\n0\r\n\r\n`,
  ]
  const opening = tcp.connect()
  const segments = mutateSome(random, messages, (text) => mutateText(random, text, SDP_WORDS)).flatMap((text, at) =>
    tcp.write(DIRECTIONS[at % 2], text, random.pick([60, 1448])),
  )
  return damagedFrames(random, [...opening, ...segments, ...tcp.close('s2c')], '', 34)
}

/** Sometimes out of order, and sometimes with bytes changed from `from` on. */
function damagedFrames(random: Random, frames: Buffer[], keys: string, from = UDP_PAYLOAD_AT): Capture {
  const ordered = random.oneIn(2) ? mutateOrder(random, frames) : frames
  const change = (frame: Buffer) => withLengthsMended(mutateBytes(random, frame, from))
  return { file: pcapFile(random.oneIn(3) ? mutateSome(random, ordered, change) : ordered), keys }
}

function withLengthsMended(frame: Buffer): Buffer {
  const isPlainIpv4 = frame.length >= UDP_PAYLOAD_AT && frame.readUInt16BE(12) === 0x0800 && frame[14] === 0x45
  if (isPlainIpv4) frame.writeUInt16BE(frame.length - 14, 16)
  if (isPlainIpv4 && frame[23] === 17) frame.writeUInt16BE(frame.length - 34, 38)
  return frame
}

export const CAPTURE_INPUTS = {
  fileBytes,
  pcapngBlocks,
  linkAndIp,
  ipFragments,
  udpPayloads,
  loneDatagrams,
  frameOrder,
  raknetBatches,
  dtlsContents,
  signalling,
  httpSignalling,
}
