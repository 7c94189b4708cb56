// The server's address and --listen, as users type them.
import { isIP } from 'node:net'
import { isOwnAddress, isWildcard, resolve } from '../../endpoint/addresses.ts'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { SERVER_PORTS } from '../../model/bedrock.ts'
import { Trouble } from '../../support/trouble.ts'

/** This is not the game's own port, which a server on the same machine is likely to be using. */
export const DEFAULT_LISTEN_PORT = 19140
const LOOPBACK = ['127.0.0.1', '::1']

export interface Listening {
  readonly addresses: readonly string[]
  readonly port: number
}

export interface NamedServer extends Endpoint {
  /** HOST:PORT, with the host as it was given. */
  readonly name: string
}

export async function serverAt(text: string): Promise<NamedServer> {
  const { host, port = SERVER_PORTS[0] } = hostAndPort(text) ?? {}
  if (!host || port === 0)
    throw new Trouble(`name the server as HOST or HOST:PORT, with a port from 1 to 65535; not "${text}"`)
  // Servers print the wildcard as their address.
  const named = isWildcard(host) ? LOOPBACK[Number(host === '::')] : host
  return { ...(await resolve(named, port)), name: endpoint(named, port).text }
}

export async function listeningAt(text: string = String(DEFAULT_LISTEN_PORT)): Promise<Listening> {
  const place = hostAndPort(/^\s*\d+\s*$/.test(text) ? `:${text.trim()}` : text)
  if (place === null) throw new Trouble(`--listen takes PORT or ADDRESS:PORT, with a port up to 65535; not "${text}"`)
  const { host, port = DEFAULT_LISTEN_PORT } = place
  if (host === '' || host.toLowerCase() === 'localhost') return { addresses: LOOPBACK, port }
  const { address } = await resolve(host, port)
  return { addresses: address === '::' ? ['::', '0.0.0.0'] : [address], port }
}

/** A proxy that is its own server would open sockets without end. */
export function refuseLoop(server: Endpoint, { addresses, port }: Listening): void {
  if (port === server.port && isListeningAt(addresses, server.address)) {
    throw new Trouble(
      `record cannot listen at the server's own address ${server.text}; choose another port with --listen PORT`,
    )
  }
}

export function isListeningAt(bound: readonly string[], address: string): boolean {
  return bound.some((each) => each === address || (isWildcard(each) && isOwnAddress(address)))
}

function hostAndPort(typed: string): { host: string; port?: number } | null {
  const text = typed.trim()
  if (isIP(text) === 6) return { host: text }
  const match = /^(?:\[([^\]]+)\]|([^\s:/[\]]*))(?::(\d{1,5}))?$/.exec(text)
  if (match === null || Number(match[3]) > 0xffff) return null
  return { host: match[1] ?? match[2], ...(match[3] !== undefined && { port: Number(match[3]) }) }
}
