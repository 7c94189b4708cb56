// Finds out on which transports the server answers, to explain why a client cannot join.
import { once } from 'node:events'
import type { Endpoint } from '../model/address.ts'
import type { LinkTransport } from './link.ts'
import { ask, connectTo, JOIN_PATH } from './nethernet/http-client.ts'
import { socketTo } from './ports.ts'
import { unconnectedPing } from './raknet/handshake.ts'

const TIMEOUT_MS = 2000
const PING_EVERY_MS = 400

/** With `isOneEnough`, it returns as soon as either transport has answered. */
export async function answeringTransports(server: Endpoint, isOneEnough: boolean = false): Promise<LinkTransport[]> {
  const timeout = new AbortController()
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS)
  const found: LinkTransport[] = []
  const attempt = async (transport: LinkTransport, probe: typeof ping): Promise<void> => {
    await probe(server, timeout.signal)
    found.push(transport)
    if (isOneEnough) timeout.abort()
  }
  await Promise.allSettled([attempt('raknet', ping), attempt('nethernet', askToJoin)])
  clearTimeout(timer)
  return found
}

/**
 * The message for a user whose client needs the transport `wanted`, where null means any. Returns null if the server
 * answers on that transport.
 */
export function whyUnanswered(
  server: Endpoint,
  found: readonly LinkTransport[],
  wanted: LinkTransport | null,
): string | null {
  if (found.length === 0) {
    return `nothing answers at ${server.text}, on RakNet (UDP) or NetherNet (TCP): start the server, or give record its address and its server-port`
  }
  if (wanted === null || found.includes(wanted)) return null
  return wanted === 'raknet'
    ? `${server.text} answers only on NetherNet, not on RakNet: join with a client that speaks NetherNet, and without --forward`
    : `${server.text} answers only on RakNet, not on NetherNet: a client that has both goes on to RakNet, and for any other set transport=nethernet in server.properties`
}

async function ping(server: Endpoint, signal: AbortSignal): Promise<void> {
  const socket = await socketTo(server)
  const timer = setInterval(() => socket.send(unconnectedPing()), PING_EVERY_MS)
  try {
    socket.send(unconnectedPing())
    await once(socket, 'message', { signal })
  } finally {
    clearInterval(timer)
    socket.close()
  }
}

async function askToJoin(server: Endpoint, signal: AbortSignal): Promise<void> {
  const { status } = await ask(await connectTo(server, signal), server, JOIN_PATH)
  if (status >= 300) throw new Error('another kind of web server answers')
}
