import { BlockList, isIP } from 'node:net'
import { memoised } from '../support/memoised.ts'

const REMEMBERED_ADDRESSES = 1024

/** `10.0.0.1` of `10.0.0.1:19132`, and `fd00::2` of `[fd00::2]:19133`. An address without a port stays as it is. */
function hostOf(endpoint: string): string {
  if (endpoint.startsWith('[')) return endpoint.slice(1, endpoint.indexOf(']'))
  const colon = endpoint.indexOf(':')
  return colon !== -1 && colon === endpoint.lastIndexOf(':') ? endpoint.slice(0, colon) : endpoint
}

/** An address, or a CIDR block. */
interface Network {
  readonly version: number
  /** 0 for an endpoint inside, -1 below, 1 above, and NaN for one of the other IP version. */
  place(endpoint: string): number
}

export function parseNetwork(text: string): Network | null {
  const [, address = '', prefix] = /^([^/%]+)(?:\/(\d+))?$/.exec(text) ?? []
  const version = isIP(address)
  const [family, bits, lowest] = version === 4 ? (['ipv4', 32, '0.0.0.0'] as const) : (['ipv6', 128, '::'] as const)
  if (version === 0 || Number(prefix) > bits) return null
  const [inside, below] = [new BlockList(), new BlockList()]
  inside.addSubnet(address, Number(prefix ?? bits), family)
  below.addRange(lowest, address, family)
  const find = (host: string): number =>
    isIP(host) !== version ? NaN : inside.check(host, family) ? 0 : below.check(host, family) ? -1 : 1

  // A check takes microseconds, and the same few endpoints come again and again.
  return { version, place: memoised(REMEMBERED_ADDRESSES, (endpoint: string) => find(hostOf(endpoint))) }
}
