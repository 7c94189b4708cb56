import type { Endpoint } from '../../../model/address.ts'
import type { Datagram } from '../../../model/origin.ts'
import type { Recorder } from '../../../records/recorder.ts'
import { FlowTable } from '../../flows/flow-table.ts'
import { startsWithPlainHeader } from '../dtls/framing.ts'
import type { PathDatagram, PathTable } from '../path-table.ts'
import type { StunFacts } from './attributes.ts'
import { CHANNEL_DATA, isStun, MESSAGE, readChannelData } from './records.ts'
import { STUN_FAULTS, type StunDissector } from './stun-dissector.ts'

const CHANNEL_HEADER_BYTES = 4

/** What a relay connects: its client, and a peer on its far side. */
interface RelayedPath {
  readonly client: string
  readonly peer: Endpoint
}

/** Unwraps what a TURN server (RFC 8656) relays over UDP. Each peer behind the server is a flow of its own. */
export class TurnDissector {
  /** A channel is established once it has carried data. */
  private readonly channels = new FlowTable<string, RelayedPath>()

  constructor(
    private readonly recorder: Recorder,
    private readonly stun: StunDissector,
    private readonly paths: PathTable,
    private readonly onRelayed: (packet: PathDatagram) => void,
  ) {}

  dissect(datagram: Datagram): boolean {
    const { bytes } = datagram
    // RFC 8656 ends channel numbers at 0x4fff, but RFC 5766 and the stacks that follow it go on to 0x7fff.
    if (bytes[0] >> 6 === 1) return this.channelData(datagram)
    if (!isStun(bytes)) return false
    const type = bytes.readUInt16BE(0)
    if (type === MESSAGE.channelBind) this.channelBind(datagram)
    else if (type === MESSAGE.send) this.indication(datagram, datagram.source)
    else if (type === MESSAGE.data) this.indication(datagram, datagram.destination)
    else return false
    return true
  }

  private channelBind(datagram: Datagram): void {
    const { channel, peer } = this.stun.dissect(datagram) ?? {}
    if (channel === undefined || peer === undefined) return
    const key = channelFlow(datagram, channel)
    this.channels.advance(datagram.stamp)
    const isRefresh = this.channels.get(key)?.peer.text === peer.text
    if (!isRefresh) this.channels.see(key, { client: datagram.source.text, peer }, 'candidate')
  }

  private indication(datagram: Datagram, client: Endpoint): void {
    const unwrap = ({ peer, data }: StunFacts): PathDatagram | null =>
      peer && data ? relayed(datagram, { client: client.text, peer }, data, 0) : null
    const facts = this.stun.dissect(datagram, (read) => {
      const packet = unwrap(read)
      return packet && this.paths.senderOf(packet)
    })
    const packet = facts && unwrap(facts)
    if (facts !== null && packet !== null) this.onRelayed({ ...packet, parent: facts.parent })
  }

  /** u16 channel, u16 length, the datagram, and perhaps padding to four bytes. */
  private channelData(datagram: Datagram): boolean {
    const { bytes, missing } = datagram
    if (bytes.length < CHANNEL_HEADER_BYTES) return false
    const length = bytes.readUInt16BE(2)
    const padding = bytes.length + missing - CHANNEL_HEADER_BYTES - length
    if (padding < 0 || padding > 3) return false

    const flow = channelFlow(datagram, bytes.readUInt16BE(0))
    this.channels.advance(datagram.stamp)
    const relay = this.channels.get(flow)
    const data = bytes.subarray(CHANNEL_HEADER_BYTES, CHANNEL_HEADER_BYTES + length)
    const packet =
      relay === undefined
        ? { ...datagram, flow, bytes: data, missing: length - data.length }
        : relayed(datagram, relay, data, length - data.length)
    const sender = this.paths.senderOf(packet)
    if (relay === undefined && sender === null && !isStun(data) && !startsWithPlainHeader(data)) return false
    if (relay !== undefined) this.channels.see(flow, relay, 'established')

    const record = this.recorder.begin(CHANNEL_DATA, datagram, sender?.side ?? null, bytes, missing)
    record.read(STUN_FAULTS, readChannelData)
    this.onRelayed({ ...packet, parent: record.emit().parent })
    return true
  }
}

function channelFlow({ flow }: Datagram, channel: number): string {
  return `${flow} channel ${channel}`
}

function relayed(datagram: Datagram, { client, peer }: RelayedPath, bytes: Buffer, missing: number): PathDatagram {
  const { source, destination } = datagram
  const ends = source.text === client ? ([source, peer] as const) : ([peer, destination] as const)
  return { ...datagram, flow: `${datagram.flow} peer ${peer.text}`, bytes, missing, ends }
}
