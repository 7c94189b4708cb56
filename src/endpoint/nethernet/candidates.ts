// An SDP description can name any address, and ICE would send to all of them. These functions limit the candidates, so
// that datagrams go only to the client and the server.
import { isIP } from 'node:net'
import { isOwnAddress, ownAddresses } from '../addresses.ts'

const CANDIDATE_LINE = /^a=candidate:.*\r?\n?/gm
const UDP_CANDIDATE = /^a=candidate:\S+ 1 udp \d+ (\S+) (\d+) typ (?!relay)/gim
const MOST_CANDIDATES = 16

/**
 * For a client's offer. The client's address is learnt from its first ICE check, which proves that it has read the
 * answer.
 */
export function withoutCandidates(sdp: string): string {
  return sdp.replace(CANDIDATE_LINE, '').replace(/^a=end-of-candidates.*\r?\n?/gm, '')
}

/** Whether `address` belongs to the server that the user named. */
export function isServerAddress(address: string, server: string): boolean {
  return address === server || (isIP(address) !== 0 && isOwnAddress(server) && isOwnAddress(address))
}

/**
 * The addresses to offer a peer whose signalling goes through `local`. A peer on this machine gets all of them, since
 * WebRTC stacks leave loopback out, and on Windows cannot send to it from another address.
 */
export function addressesFor(peer: string, local: string): string[] {
  return isOwnAddress(peer) ? [...new Set([...ownAddresses(), local])].slice(-MOST_CANDIDATES) : [local]
}

/**
 * For the server's answer. A server in a container or behind NAT offers candidates at other addresses. Each of those
 * keeps its port, and gets the address that the user named.
 */
export function withServerCandidates(sdp: string, server: string): string {
  const offered = [...sdp.matchAll(UDP_CANDIDATE)].filter(([, , port]) => Number(port) > 0 && Number(port) <= 0xffff)
  const places = offered.map(([, address, port]) => `${isServerAddress(address, server) ? address : server} ${port}`)
  const lines = [...new Set(places)]
    .slice(0, MOST_CANDIDATES)
    .map((place, index) => `a=candidate:${index + 1} 1 udp ${2 ** 30 - index} ${place} typ host\r\n`)
  return `${withoutCandidates(sdp).trimEnd()}\r\n${lines.join('')}`
}
