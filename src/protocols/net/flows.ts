import { endpoint, ipv4Text, ipv6Text } from '../../model/address.ts'
import type { IpPayload } from '../../model/origin.ts'
import { LIMITS } from '../../support/limits.ts'
import { u16 } from './ether-type.ts'
import { UDP, type IpPacket } from './ip.ts'

type FlowEnds = Pick<IpPayload, 'source' | 'destination' | 'flow'>

const HASH_FACTOR = 0x01000193

interface KnownFlow {
  readonly key: readonly number[]
  readonly ends: FlowEnds
}

/** Caches the endpoints of recent flows, so that a packet of a known flow formats no address. */
export class Flows {
  /** Recent flows, indexed by a hash of their key. If two flows have the same hash, the later replaces the earlier. */
  private readonly known = new Map<number, KnownFlow>()
  private readonly udpStreams = new Map<string, number>()

  /** The payload must start with two ports, as UDP and TCP do. */
  endsOf(packet: IpPacket): FlowEnds {
    const words = 3 + packet.addressBytes
    let hash = 0
    for (let at = 0; at < words; at++) hash = (Math.imul(hash, HASH_FACTOR) + keyWord(packet, at)) | 0
    const known = this.known.get(hash)
    let same = 0
    while (same < words && known?.key[same] === keyWord(packet, same)) same++
    if (same === known?.key.length && same === words) return known.ends
    const key = Array.from({ length: words }, (_, at) => keyWord(packet, at))
    const ends = this.newEnds(packet)
    if (this.known.size >= LIMITS.candidateFlows) this.known.clear()
    this.known.set(hash, { key, ends })
    return ends
  }

  private newEnds(packet: IpPacket): FlowEnds {
    const [source, destination] = addressesOf(packet).map((address, at) => endpoint(address, keyWord(packet, at)))
    const flow = [source.text, destination.text].sort().join(' ')
    const udpStream = packet.protocol === UDP ? this.numberOf(flow) : undefined
    return { source: { ...source, udpStream }, destination: { ...destination, udpStream }, flow }
  }

  private numberOf(flow: string): number | undefined {
    const { udpStreams } = this
    if (!udpStreams.has(flow) && udpStreams.size < LIMITS.udpStreams) udpStreams.set(flow, udpStreams.size)
    return udpStreams.get(flow)
  }
}

/** What tells flows apart, in 16-bit words: the two ports, the protocol, and then the addresses. */
function keyWord({ header, addressesAt, bytes, start, protocol }: IpPacket, index: number): number {
  return index < 2 ? u16(bytes, start + 2 * index) : index === 2 ? protocol : u16(header, addressesAt + 2 * (index - 3))
}

export function addressesOf({ header, addressesAt, addressBytes }: IpPacket): [source: string, destination: string] {
  const text = addressBytes === 4 ? ipv4Text : ipv6Text
  return [text(header, addressesAt), text(header, addressesAt + addressBytes)]
}
