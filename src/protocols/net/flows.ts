import { endpoint, ipv4Text, ipv6Text, type Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { u16 } from './ether-type.ts'
import type { IpPacket } from './ip.ts'

/** One direction of a flow. */
interface Route {
  readonly source: Endpoint
  readonly destination: Endpoint
  readonly flow: string
}

interface KnownRoute extends Route {
  /** The addresses and the ports, as the headers have them. */
  readonly words: readonly number[]
}

/** Remembers the texts of recent flows, so that a packet of a known one builds no string. */
export class Flows {
  private readonly routesByHash = new Map<number, KnownRoute>()

  /** The payload must start with two ports, as UDP and TCP do. */
  routeOf(packet: IpPacket): Route {
    const wordCount = packet.addressBytes / 2 + 1
    let hash = 0
    for (let index = 0; index < wordCount; index++) {
      hash = Math.imul(hash ^ wordOf(packet, index), 0x9e3779b1)
      hash ^= hash >>> 15
    }
    // A key of 30 bits is never boxed.
    hash >>>= 2
    const known = this.routesByHash.get(hash)
    if (known?.words.length === wordCount && isSame(known.words, packet)) return known
    if (this.routesByHash.size >= LIMITS.candidateFlows) this.routesByHash.clear()
    const route = newRoute(packet, wordCount)
    this.routesByHash.set(hash, route)
    return route
  }
}

export function addressesOf({ header, addressesAt, addressBytes }: IpPacket): [source: string, destination: string] {
  const text = addressBytes === 4 ? ipv4Text : ipv6Text
  return [text(header, addressesAt), text(header, addressesAt + addressBytes)]
}

function wordOf(packet: IpPacket, index: number): number {
  if (index === 0) return i32(packet.bytes, packet.start)
  return i32(packet.header, packet.addressesAt + 4 * (index - 1))
}

function i32(bytes: Buffer, at: number): number {
  return (u16(bytes, at) << 16) | u16(bytes, at + 2)
}

function isSame(words: readonly number[], packet: IpPacket): boolean {
  for (let index = 0; index < words.length; index++) if (words[index] !== wordOf(packet, index)) return false
  return true
}

function newRoute(packet: IpPacket, wordCount: number): KnownRoute {
  const words: number[] = []
  for (let index = 0; index < wordCount; index++) words.push(wordOf(packet, index))
  const [from, to] = addressesOf(packet)
  const source = endpoint(from, words[0] >>> 16)
  const destination = endpoint(to, words[0] & 0xffff)
  const flow =
    source.text < destination.text ? `${source.text} ${destination.text}` : `${destination.text} ${source.text}`
  return { source, destination, flow, words }
}
