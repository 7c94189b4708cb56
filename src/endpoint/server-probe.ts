// Finds out what the server answers on, to say why a client gets nowhere.
import { once } from 'node:events'
import type { Endpoint } from '../model/address.ts'
import type { Transport } from './context.ts'
import { ask, connectTo, JOIN_PATH } from './nethernet/http-client.ts'
import { udpSocket } from './ports.ts'

const PATIENCE_MS = 2000
const PING_EVERY_MS = 400
/** An Unconnected Ping: id, time, magic and GUID. */
const PING = Buffer.from(`01${'00'.repeat(8)}00ffff00fefefefefdfdfdfd12345678${'80'.repeat(8)}`, 'hex')

/** With `isOneEnough`, the answer comes as soon as either transport does. */
export async function answeringTransports(server: Endpoint, isOneEnough: boolean = false): Promise<Transport[]> {
  const patience = new AbortController()
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS)
  const found: Transport[] = []
  const tried = async (transport: Transport, probe: typeof ping): Promise<void> => {
    await probe(server, patience.signal)
    found.push(transport)
    if (isOneEnough) patience.abort()
  }
  await Promise.allSettled([tried('RakNet', ping), tried('NetherNet', askToJoin)])
  clearTimeout(timer)
  return found
}

/** What to tell a user whose client needs `wanted`, or any transport. Null if the server answers on it. */
export function whyUnanswered(server: Endpoint, found: readonly Transport[], wanted: Transport | null): string | null {
  if (found.length === 0) {
    return `nothing answers at ${server.text}, on RakNet (UDP) or NetherNet (TCP): start the server, or give record its address and its server-port`
  }
  if (wanted === null || found.includes(wanted)) return null
  return wanted === 'RakNet'
    ? `${server.text} answers only on NetherNet, not on RakNet: join with a client that speaks NetherNet and without --forward, or set transport=raknet in server.properties`
    : `${server.text} answers only on RakNet, not on NetherNet: a client that has both goes on to RakNet, and for any other set transport=nethernet in server.properties`
}

async function ping({ address, port }: Endpoint, signal: AbortSignal): Promise<void> {
  const socket = udpSocket(address)
  let timer: NodeJS.Timeout | undefined
  try {
    socket.connect(port, address)
    await once(socket, 'connect', { signal })
    socket.send(PING)
    timer = setInterval(() => socket.send(PING), PING_EVERY_MS)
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
