import type { Socket } from 'node:dgram'
import type { Endpoint } from '../../model/address.ts'
import { ABSENT } from '../../model/field.ts'
import { IS_ACK } from '../../protocols/raknet/acknowledgement.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { tooManyPlayers } from '../listener.ts'
import { socketTo, type ClientPath } from '../ports.ts'
import { readOffline } from '../raknet/handshake.ts'
import { isConnectedDatagram } from '../raknet/wire.ts'

const UNANSWERED_MS = 2000

/** One client address, and its own socket towards the server. */
interface ForwardedClient {
  readonly key: string
  readonly socket: Promise<Socket | undefined>
  readonly idle: NodeJS.Timeout
  readonly unanswered: NodeJS.Timeout
  hasServerAccepted: boolean
}

/** Passes datagrams between clients and the server as they are: pings and queries, or with --forward all of RakNet. */
export class Forwarder {
  /** Clients that the server has not accepted yet. They have their own table, so they never evict a player. */
  private readonly pending = new RecentTable<string, ForwardedClient>()
  private readonly players = new Map<string, ForwardedClient>()

  constructor(
    private readonly server: Endpoint,
    private readonly say: (message: string) => void,
    private readonly onUnanswered: () => void,
  ) {}

  forward(datagram: Buffer, path: ClientPath): void {
    const key = path.client.text
    const client = this.players.get(key) ?? this.pending.get(key) ?? this.add(path)
    client.idle.refresh()
    void client.socket.then((socket) => socket?.send(datagram))
    if (this.players.has(key) || !client.hasServerAccepted || !(datagram[0] & IS_ACK)) return
    if (this.players.size >= LIMITS.proxiedPlayers) return this.turnAway(client)
    this.pending.delete(key)
    this.players.set(key, client)
  }

  stop(): void {
    for (const client of [...this.pending.values(), ...this.players.values()]) this.remove(client)
  }

  private add({ client: { text: key }, local, send }: ClientPath): ForwardedClient {
    const fromServer = (datagram: Buffer): void => {
      clearTimeout(client.unanswered)
      client.hasServerAccepted ||= isConnectedDatagram(datagram)
      send(withPongPort(datagram, local.port))
    }
    const client: ForwardedClient = {
      key,
      socket: socketTo(this.server).then(
        (socket) => socket.on('message', fromServer),
        () => void this.onUnanswered(),
      ),
      idle: setTimeout(() => this.remove(client), LIMITS.proxySilenceSeconds * 1000),
      unanswered: setTimeout(this.onUnanswered, UNANSWERED_MS),
      hasServerAccepted: false,
    }
    this.pending.set(key, client)
    this.pending.trim(LIMITS.pendingClients, (evicted) => this.remove(evicted))
    return client
  }

  private turnAway(client: ForwardedClient): void {
    this.say(tooManyPlayers())
    this.remove(client)
  }

  private remove({ key, socket, idle, unanswered }: ForwardedClient): void {
    for (const timer of [idle, unanswered]) clearTimeout(timer)
    for (const table of [this.pending, this.players]) table.delete(key)
    void socket.then((opened) => opened?.close())
  }
}

/**
 * Puts the proxy's port into a pong. A client joins the port that the pong names, and would otherwise bypass the proxy.
 */
function withPongPort(datagram: Buffer, port: number): Buffer {
  const message = readOffline(datagram)
  const server = message?.fields.child('server') ?? ABSENT
  if (message === null || server === ABSENT) return datagram
  const { fields } = message
  let text = datagram.toString('latin1')
  for (const row of ['port_v6', 'port_v4'].map((name) => fields.child(name, server))) {
    if (row !== ABSENT) text = text.slice(0, fields.start(row)) + port + text.slice(fields.end(row))
  }
  const pong = Buffer.from(text, 'latin1')
  const lengthAt = fields.start(fields.child('status'))
  pong.writeUInt16BE((datagram.readUInt16BE(lengthAt) + pong.length - datagram.length) & 0xffff, lengthAt)
  return pong
}
