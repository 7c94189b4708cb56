import { expect, test } from 'vitest'
import { udpFrame } from '../helpers/frames.ts'
import { channelData, hex, lanSignal, sdp } from '../helpers/nethernet-wire.ts'
import { CLIENT, Join, SERVER, TcpConnection } from '../helpers/nethernet.ts'
import * as wire from '../helpers/raknet-wire.ts'
import { Conversation, dissect, type TestRecord } from '../helpers/raknet.ts'

/** The names from the last record called `name` up to its root, each with its frame. `dissect` leaves out UDP records. */
function ancestry(records: TestRecord[], name: string): string[] {
  const line: string[] = []
  for (let record = records.findLast((other) => other.name === name); record !== undefined;) {
    const { parent } = record
    line.push(`${record.name} ${record.frame}`)
    record = records.find(({ number }) => number === parent)
    if (record === undefined && parent !== null) line.push('udp')
  }
  return line
}

test('a RakNet message stands on the frame set that released it', () => {
  const talk = new Conversation({ key: null }).open()
  const [batch] = talk.framesOf('c2s', talk.batch('c2s', [talk.nextPacket('c2s')]))
  const [ping] = talk.framesOf('c2s', wire.connectedPing())
  const { records } = dissect(talk.transmit('c2s', ping).transmit('c2s', batch).frames)
  const last = talk.frames.length
  expect(ancestry(records, 'batch')).toEqual([`batch ${last}`, `frame_set ${last}`, 'udp'])
  expect(ancestry(records, 'connected_ping')).toEqual([`connected_ping ${last}`, `frame_set ${last}`, 'udp'])
})

test("a message that the capture's end releases has no parent", () => {
  const talk = new Conversation({ key: null }).open()
  talk.next.c2s.order++
  const { records } = dissect(talk.post('c2s', wire.connectedPing()).frames)
  expect(ancestry(records, 'connected_ping')).toEqual([`connected_ping ${talk.frames.length}`])
})

test('a NetherNet batch stands on its message, last chunk, DTLS record and TURN channel', () => {
  const join = new Join({ chunkSize: 4 }).open()
  const relay = '198.51.100.1:3478'
  join.route = (way, bytes) =>
    udpFrame(...((way === 'c2s' ? [CLIENT, relay] : [relay, CLIENT]) as [string, string]), channelData(0x4001, bytes))
  const { records } = dissect(join.check().send('c2s', hex('06c10100000879')).frames, { keys: join.keyLog })
  const names = ['batch', 'data_channel_message', 'data', 'application_data', 'channel_data']
  expect(ancestry(records, 'batch')).toEqual([...names.map((name) => `${name} ${join.frames.length}`), 'udp'])
})

test('a signal stands on its discovery or HTTP message', () => {
  const offer = sdp('ufrag', 'password')
  const lan = dissect([udpFrame(CLIENT, SERVER, lanSignal(1n, 2n, `CONNECTREQUEST 7 ${offer}`))])
  expect(ancestry(lan.records, 'connect_request')).toEqual(['connect_request 1', 'discovery_message 1', 'udp'])
  const request = `POST /v1/join/1 HTTP/1.1\r\nContent-Length: ${offer.length}\r\n\r\n${offer}`
  const http = dissect(new TcpConnection().write('c2s', request))
  expect(ancestry(http.records, 'connect_request')).toEqual(['connect_request 1', 'http_request 1'])
})
