import { endpoint, ipv4Text, ipv6Text } from '../../model/address.ts'
import type { Payload } from '../../model/origin.ts'
import { LIMITS } from '../../support/limits.ts'
import { u16 } from './ether-type.ts'
import { UDP, type IpPacket } from './ip.ts'

type FlowEnds = Pick<Payload, 'source' | 'destination' | 'flow'>

/** Caches the endpoints of recent flows, so that a packet of a known flow formats no address. */
export class Flows {
  private readonly known = new Map<string, FlowEnds>()
  private readonly udpStreams = new Map<string, number>()

  /** The payload must start with two ports, as UDP and TCP do. */
  endsOf(packet: IpPacket): FlowEnds {
    const { header, addressesAt, addressBytes, bytes, start } = packet
    const words = [u16(bytes, start), u16(bytes, start + 2)]
    for (let at = 0; at < 2 * addressBytes; at += 2) words.push(u16(header, addressesAt + at))
    const key = String.fromCharCode(...words, packet.protocol)
    let ends = this.known.get(key)
    if (ends !== undefined) return ends
    const [source, destination] = addressesOf(packet).map((address, index) => endpoint(address, words[index]))
    if (this.known.size >= LIMITS.candidateFlows) this.known.clear()
    const flow = [source.text, destination.text].sort().join(' ')
    const udpStream = packet.protocol === UDP ? this.numberOf(flow) : undefined
    this.known.set(key, (ends = { source: { ...source, udpStream }, destination: { ...destination, udpStream }, flow }))
    return ends
  }

  private numberOf(flow: string): number | undefined {
    const { udpStreams } = this
    if (!udpStreams.has(flow) && udpStreams.size < LIMITS.udpStreams) udpStreams.set(flow, udpStreams.size)
    return udpStreams.get(flow)
  }
}

export function addressesOf({ header, addressesAt, addressBytes }: IpPacket): [source: string, destination: string] {
  const text = addressBytes === 4 ? ipv4Text : ipv6Text
  return [text(header, addressesAt), text(header, addressesAt + addressBytes)]
}
