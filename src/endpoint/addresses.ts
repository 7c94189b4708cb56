import { lookup } from 'node:dns/promises'
import { networkInterfaces, type NetworkInterfaceInfo } from 'node:os'
import ipaddr from 'ipaddr.js'
import { endpoint, type Endpoint } from '../model/address.ts'
import { Trouble } from '../support/trouble.ts'

export const isIPv6 = (address: string): boolean => address.includes(':')
export const isLoopback = (address: string): boolean => ipaddr.process(address).range() === 'loopback'
export const isWildcard = (address: string): boolean => address === '0.0.0.0' || address === '::'

function interfaces(): NetworkInterfaceInfo[] {
  return Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? [])
}

export function isOwnAddress(address: string): boolean {
  return isLoopback(address) || interfaces().some((own) => own.address === address)
}

/** Every address of this machine, except link-local ones, which would need a zone. */
export function ownAddresses(): string[] {
  return [...reachableAddresses('0.0.0.0'), ...reachableAddresses('::')]
}

/** The addresses at which other machines can reach a socket that is bound to `bound`. */
export function reachableAddresses(bound: string): string[] {
  if (!isWildcard(bound)) return [bound]
  const usable = interfaces().filter(({ address, scopeid }) => isIPv6(address) === isIPv6(bound) && !scopeid)
  return usable.sort((a, b) => Number(a.internal) - Number(b.internal)).map(({ address }) => address)
}

/**
 * The local address to which a peer sent. Node does not report it for a wildcard socket, so there it is taken from the
 * interface on the peer's subnet.
 */
export function addressSeenBy(peer: string, bound: string): string {
  if (!isWildcard(bound)) return bound
  const parsed = ipaddr.parse(peer)
  const shared = interfaces().find(
    ({ address, cidr }) => cidr !== null && isIPv6(address) === isIPv6(peer) && parsed.match(ipaddr.parseCIDR(cidr)),
  )
  return shared?.address ?? reachableAddresses(bound)[0] ?? bound
}

/** IPv4 wins if a name has both, because Bedrock's servers take IPv6 on another port. */
export async function resolve(host: string, port: number): Promise<Endpoint> {
  const found = await lookup(host, { all: true }).catch(() => [])
  const { address } = found.find(({ family }) => family === 4) ?? found[0] ?? {}
  if (address === undefined) throw new Trouble(`no address was found for the name "${host}"`)
  return endpoint(ipaddr.process(address).toString(), port)
}
