import { CLEAR_BYTES } from '../../model/bedrock.ts'
import type { Cursor } from '../../model/cursor.ts'
import { field, group, list, type Fields } from '../../model/field.ts'
import type { Datagram, Stamp } from '../../model/origin.ts'
import { faultsAs, type ProblemKind } from '../../model/problem.ts'
import type { RecordBuilder, Recorder } from '../../records/recorder.ts'
import { recordType, type RecordType } from '../../model/record.ts'
import { listed } from '../../support/text.ts'
import type { UnreadableLog } from '../flows/loss.ts'
import { u16 } from './ether-type.ts'
import type { Flows } from './flows.ts'
import type { IpPacket } from './ip.ts'
import { NET_PROBLEMS } from './problems.ts'
import { readProxyHeader } from './proxy-header.ts'

/** Source port (2), destination port (2), length (2), checksum (2). */
export const UDP_HEADER = 8

const SOURCE_PORT = field('source_port', 'integer', { type: 'u16' })
const DESTINATION_PORT = field('destination_port', 'integer', { type: 'u16' })
const CHECKSUM = field('checksum', 'integer', { type: 'u16' })
const TTL = field('ttl', 'integer', { type: 'u8' })
const FRAME_NUMBER = field('', 'integer')
const FRAGMENT_FRAMES = list('fragment_frames', FRAME_NUMBER)
const PROXY_SOURCE = field('source', 'text', { type: 'address' })
const PROXY_DESTINATION = field('destination', 'text', { type: 'address' })
const PROXY = group('proxy', [PROXY_SOURCE, PROXY_DESTINATION])

const DATAGRAM: RecordType = {
  ...recordType('udp', 'datagram', [SOURCE_PORT, DESTINATION_PORT, CHECKSUM, TTL, FRAGMENT_FRAMES, PROXY], describe),
  hiddenSpans: ({ bytes }) => [{ start: CLEAR_BYTES, end: bytes.length }],
}
export const NET_TYPES: readonly RecordType[] = [DATAGRAM]

const FAULTS = faultsAs(NET_PROBLEMS.length)

/** Emits a record for each datagram. Its bytes are the UDP payload, so the header's fields cover none of them. */
export class UdpDissector {
  constructor(
    private readonly recorder: Recorder,
    private readonly flows: Flows,
    private readonly unreadable: UnreadableLog,
  ) {}

  /** The packet must hold a whole UDP header. */
  datagram(packet: IpPacket, stamp: Stamp): Datagram {
    const { bytes, start } = packet
    const stated = u16(bytes, start + 4)
    const onWire = bytes.length + packet.cutOff - start
    const fitsPacket = stated >= UDP_HEADER && stated <= packet.length
    const length = (fitsPacket ? stated : Math.min(packet.length, onWire)) - UDP_HEADER
    const payload = bytes.subarray(start + UDP_HEADER, start + UDP_HEADER + length)
    const missing = length - payload.length
    const proxy = readProxyHeader(payload)
    const { source, destination, flow } = this.flows.endsOf(packet)
    const record = this.recorder.begin(
      DATAGRAM,
      { stamp, source, destination, carrier: 'udp', parent: null },
      null,
      payload,
      missing,
    )
    if (stated !== packet.length) checkLengths(record, stated, packet.length, onWire)
    const parent = emit(record, packet)
    const carried = proxy === null ? payload : payload.subarray(proxy.length)
    if (missing > 0) this.unreadable.add(stamp.number, [source.text, destination.text], carried[0])
    const proxiedFor = proxy?.route?.source ?? null
    return { stamp, source, destination, carrier: 'udp', parent, flow, bytes: carried, missing, proxiedFor }
  }

  /** Emits a record for a datagram whose IP fragments are incomplete. The packet holds its first bytes. */
  unfinished(packet: IpPacket, stamp: Stamp, kind: ProblemKind, message: string): void {
    const { source, destination } = this.flows.endsOf(packet)
    const payload = packet.bytes.subarray(packet.start + UDP_HEADER)
    const record = this.recorder.begin(
      DATAGRAM,
      { stamp, source, destination, carrier: 'udp', parent: null },
      null,
      payload,
    )
    record.length = Math.max(payload.length, u16(packet.bytes, packet.start + 4) - UDP_HEADER)
    record.report(kind, message, payload.length)
    this.unreadable.add(packet.frames?.at(-1) ?? stamp.number, [source.text, destination.text], payload[0])
    emit(record, packet)
  }
}

/** Reports a UDP length that contradicts the IP header's. If they agree, a shorter frame was cut by the capture. */
function checkLengths(record: RecordBuilder, udp: number, ip: number, onWire: number): void {
  const isJumbogram = udp === 0 && ip > 0xffff
  if ((udp < UDP_HEADER && !isJumbogram) || udp > ip) {
    record.report(NET_PROBLEMS.length, `the UDP length is ${udp}, but the IP packet carries ${ip} bytes`)
  } else if (ip > onWire) {
    record.report(NET_PROBLEMS.length, `the IP header claims a payload of ${ip} bytes, but the frame carries ${onWire}`)
  }
}

/** Returns the record's number. */
function emit(record: RecordBuilder, packet: IpPacket): number | null {
  if (packet.frames !== null) record.frames = packet.frames
  record.defer((deferred) => deferred.read(FAULTS, (cursor) => readFields(cursor, packet)))
  return record.emit().parent
}

function readFields(cursor: Cursor, { bytes, start, ttl, frames }: IpPacket): void {
  cursor.derived(SOURCE_PORT, u16(bytes, start))
  cursor.derived(DESTINATION_PORT, u16(bytes, start + 2))
  cursor.derived(CHECKSUM, u16(bytes, start + 6))
  cursor.derived(TTL, ttl)
  if (frames !== null) {
    cursor.open(FRAGMENT_FRAMES)
    for (const frame of frames) cursor.derived(FRAME_NUMBER, frame)
    cursor.close()
  }
  const proxy = readProxyHeader(cursor.bytes)
  if (proxy?.route) {
    cursor.open(PROXY)
    cursor.take(proxy.length)
    cursor.tape.addText(PROXY_SOURCE, 0, proxy.length, proxy.route.source.text)
    cursor.tape.addText(PROXY_DESTINATION, 0, proxy.length, proxy.route.destination.text)
    cursor.close()
  }
  cursor.take(cursor.left)
}

function describe(fields: Fields): string {
  const fragments = fields.childCount(fields.child(FRAGMENT_FRAMES.name))
  const client = fields.textOf(PROXY_SOURCE.name, fields.child(PROXY.name))
  return listed(
    `${fields.textOf(SOURCE_PORT.name)} → ${fields.textOf(DESTINATION_PORT.name)}`,
    fragments > 1 && `${fragments} IP fragments`,
    client && `proxied for ${client}`,
  )
}
